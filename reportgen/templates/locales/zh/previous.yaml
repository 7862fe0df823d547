title: 与上一版本相比
intro: "本节将{model:name}与上一份报告（{report}）首页的模型{earlier:name}比较。"
verdict:
  pass: 该报告的结论为通过。
  fail: 该报告的结论为不通过，请确认其模型确实已经上线。
  none: 该报告未给出结论。
source: "上一份报告为{path:name}，由 reportgen {version} 生成，SHA-256 为 {sha256}。"
line:
  heading: 较上一版
  loosened: 有 {count:amount} 项评审标准被删除或放宽。
  better: "{metric}从 {then} 改善至 {now}，变化 {change}。"
  worse: "{metric}从 {then} 退步至 {now}，变化 {change}。"
  inconclusive: "{metric}从 {then} 变为 {now}，变化 {change}，可能只是随机波动。"
  unchanged: "{metric}仍为 {now}。"
  other_column: "标签列从{then:name}变为{now:name}，请确认两者含义相同。"
  untested: "{metric}从 {then} 变为 {now}。"
  not_compared: 因{cause}，{metric}未作比较。
  others_worse: 比上一版差的指标：{metrics}。
  same: 测试集相同。
  alike: 测试集可能相同。
  other: 测试集不同。
  failed: 上一份报告未通过。
metrics: 指标对比
then: 上一版
now: 本版
not_compared: 未比较
intervals: 差值的 {level} 置信区间由两份报告各自的区间合成，未针对指标个数做校正。
other_rows: 两次的样本不同，变化也可能来自样本而非模型。
same_rows: 两次的样本按相互独立处理，样本相同时这样做偏保守。如需配对检验，请加入旧模型的输出并设为 `baseline`。
changed: 其他变化
what:
  heading: 项目
  rows: 样本数
  positive_rate: "{positive_class}占比"
  threshold: 阈值
  column: 标签列
  where: "`where` 保留的样本"
  ignore: 忽略的标签
  sample: 作为依据的样本集
  weight: 权重
  cluster: 簇
  acknowledge: 已确认的问题
  fail_on: 导致不通过的问题级别（`fail_on`）
test_set:
  same: 测试集相同：标签取自哈希值相同的文件中的同一批样本。
  alike: 测试集可能相同：各类别的样本数与上次一致，但文件或筛选条件不同。
  other: 测试集不同：各类别的样本数与上次不一致。
gates:
  title: 被删除或放宽的评审标准
  kept: 其评审标准均已保留，且没有放宽。
  change: 变化
  how:
    dropped: 已删除
    limit: 限值放宽
    amber: 降为仅警告
    min_cases: 所需样本减少
    bound: 对随机波动的要求降低
    other_rows: 检验的样本改变
    other_models: 检验的模型改变
    other_reference: 参照改变
    redefined: 指标定义改变
index:
  title: 历次发布
  both: 监控中的模型与历次发布
  of_class: 识别{label:name}
  of_classes: "{classes:names}"
  release: 版本
  date: 日期
  ticket: 工单
  verdict: 结论
  no_verdict: 无结论
  loosened: 评审标准已放宽
  note: 按时间先后排列，每行为该报告首页的模型，数值下方是该报告给出的置信区间。各次的测试集可能不同。
  redefined: 短横线表示该报告没有此指标，或其定义与最新一版不同。
  trend: 各版本的主要指标
  caption: 版本序号与表中一致，竖线为置信区间。
  unread: 以下文件夹没有 report.json 或 report.pdf，未予列出：{folders:names}。
