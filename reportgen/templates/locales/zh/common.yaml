tag: zh-CN
space: ""
comma: 、
stop: 。
and: "{most}和{last}"
others: 另外 {count:amount} 个
quoted: 「{text}」
labelled: "{label}：{text}"
aside: "{text}（{aside}）"
range: "{low}–{high}"
signed_range: "{low} 至 {high}"
narrow_range: "± <{step}"
undefined: 无定义
empty: （空）
nothing: –
model: 模型
class: 类别
metric: 指标
row_count: 样本数
share: 占比
actual: 实际
predicted: 预测
baseline: 基线
figure: 图
contents: 目录
in_json: 其余内容见 report.json。
on_purpose: 这与所选阈值有关，配置中已写明其规则或理由；若这一取舍符合预期，则无需改动。
averaged: "{metric}（{average}）"
average: {macro: 宏平均, micro: 微平均, weighted: 加权平均}
average_means:
  macro: 各类别的简单平均，小类与大类同等重要。
  micro: 先汇总所有类别再计算，每条样本同等重要，结果由大类主导。
  micro@multilabel: 把所有类别合并后计算，每个真实或预测的类别分量相同，常见类别占主导。
  weighted: 按各类别的样本量加权平均。
better: {higher: 越高越好。, lower: 越低越好。}
part:
  severity: 通常级别
  when: 触发条件
  why: 为何重要
  fix: 如何处理
  acknowledged: 作者说明
  question: 回答的问题
  definition: 定义
  reading: 如何解读
  average: 平均方式
status:
  pass: 通过
  warn: 警告
  fail: 未通过
  acknowledged: 已说明
  not_applicable: 不适用
  not_shown: 证据不足
  info: 提示
  warning: 警告
  error: 错误
  better: 更好
  worse: 更差
  inconclusive: 尚无定论
  alert: 告警
reasons:
  nothing-flagged: 没有样本被预测为该类
  everything-flagged: 所有样本都被判为正类
  no-positives: 该类没有样本
  no-negatives: 没有负类样本
  one-class: 样本只有一个类别
  one-class-or-one-answer: 标签或预测只有一个类别
  no-positives-or-flags: 该类既没有样本，也从未被预测
  no-scores: 模型没有提供分数
  no-finite-fit: 分数全部相同，或已将两类完全分开
  certain-and-wrong: 有恰为 0 或 1 的概率与实际结果相反
  hard-labels: 分数只有 0 和 1
  not-probabilities: 分数不是概率
  too-few-rows: 样本不足 5 条时只列出样本数
  undefined-in-a-group: 有的组算不出该指标，只汇总其余各组会掩盖这一点
  no-labels: 没有带标签的样本
  undefined-for-a-model: 其中一个模型没有该指标
  not-in-previous: 上一份报告中没有对应的数值
  defined-otherwise: 上一份报告对该指标的定义不同
  function-not-recorded: 报告不记录函数内容，无法确认其未被改动
  total-of-other-rows: 该指标是总量，而两次的样本不同
  rows-gone: 文件中已没有该周期的样本
  nothing-answered: 模型对全部样本都拒答
  no-finite-value: 按其定义在这些样本上算不出数值（例如除数为零）
  no-errors: 模型没有判错
  no-interval: 无法计算置信区间
findings: 发现的问题
the_model: 模型
about: 对于{models:names}，{sentence}
undefined_note: 因{cause}，{what}{count:无定义|均无定义}。
only_models: 此处仅展示 {total:amount} 个模型中的 {count:amount} 个，完整结果见 report.json。
only_first: 共 {total:amount} 项，此处列出 {count:amount} 项，其余见 report.json。
