title: 阈值
intro: 阈值决定漏报与误报之间的取舍。下表列出各规则会选出的阈值及其效果。
rules:
  default: {name: 默认值}
  fixed: {name: 固定值}
  prediction: {name: 预测列}
  youden: {name: 约登指数, aim: 召回率 − 假正率最大}
  f_beta: {name: F-beta 最优, aim: "F{beta:exact} 最大"}
  break_even: {name: 平衡点, aim: 精确率与召回率最接近}
  cost: {name: 代价最低, aim: 错误的总代价最低}
  payoff: {name: 收益最优, aim: 各结果的价值合计最优}
  min_recall: {name: 召回率下限, aim: "召回率 ≥ {target:exact} 的最严阈值"}
  min_precision: {name: 精确率下限, aim: "精确率 ≥ {target:exact} 时召回率最高"}
  min_specificity: {name: 特异度下限, aim: "特异度 ≥ {target:exact} 时召回率最高"}
  max_fpr: {name: 假正率上限, aim: "假正率 ≤ {target:exact} 时召回率最高"}
  capacity: {name: 处理量上限, aim: "至多 {target:amount} 条判为正类"}
no_cut:
  flagging-nothing-is-best: 全部判为负类才是最优
  constraint-unmet: 没有阈值能满足约束
  one-class: 样本只有一个类别
how:
  default: 分数 {flags} {value:threshold} 判为正类；这是默认值，未经选择。
  fixed: 分数 {flags} {value:threshold} 判为正类，由配置固定。
  prediction: 直接采用预测列，未使用阈值。
  unless_abstaining: "模型未拒答时，按阈值 {value:threshold} 作答。"
  rule: 分数 {flags} {value:threshold} 判为正类，由规则「{rule}」（{aim}）选出。
  no_cut: 因{cause}，规则「{rule}」（{aim}）未选出阈值，没有样本被判为正类。
  of_difference: 两列分数都不是概率，这里的分数是正类一列减去另一列的差。
  unstated: 配置未指定阈值，且分数不是概率，故默认采用此规则。
  reported-rows: 它是在评估样本上调出来的。
  other-rows: 它是在另一批样本上调出来的，这批样本不参与任何指标的计算。
  in_samples: 它是在{samples:names}上调出来的。主要指标不含这些样本，但样本集对比表用到了它们。
  in_gated_samples: 它是在{samples:names}上调出来的。主要指标不含这些样本，但样本集对比表和 {count:amount} 项评审标准用到了它们。
  reference: 它只在参照期上调过一次。
  interval: 换一批样本，它可能落在 {low:threshold} 至 {high:threshold} 之间（{level} 置信区间）。
  reason: 作者给出的理由：「{reason}」
  highest: 取分数最高的类别作为预测，无需阈值。
implied:
  half: 预测列与按 0.5 切分的结果一致。
  exact: 预测列并非按 0.5 切分，其隐含阈值为 {value:threshold}。
  nearest: 预测列不对应任何单一阈值；最接近的是 {value:threshold}，仍有 {rows:amount} 条不一致。
  none: 预测列不对应分数的任何阈值。
costs: 单次误报的代价为 {false_positive:exact}，单次漏报为 {false_negative:exact}。
table:
  rule: 规则
  cut: 阈值
  flagged: 判正条数
  in_use: 当前采用
  example: 如：{aim}
  none: 无
  no_cut: 因{cause}，「{rule}」未选出阈值，该行为全部判为负类的结果。
  note: 表中阈值经过舍入，完整值见 report.json。
  tuned_apart: 各规则均在调阈值的样本上选取阈值，在评估样本上不一定恰好达到目标。示例的容量上限按评估样本计算。
sweep:
  title: 精确率、召回率和 {f} 随阈值的变化
  caption: 阈值越严，召回率越低，精确率通常越高。
  axis: 阈值
  log_axis: 阈值（对数刻度）
  in_use: 当前阈值
cost:
  title: 总代价随阈值的变化
  caption: 图中各阈值里，{cut:threshold} 的代价最低，为 {cost:amount}。谷底越平，阈值的具体取值越不敏感。
explorer:
  title: 试试其他阈值
  intro: 拖动滑块，或输入阈值、判为正类的样本数；也可以输入两类错误的代价，若尚未手动选择阈值，滑块会移到总代价最低处。滑块只在一组预先算好的阈值间移动，不影响报告的其他内容。
  cheapest: 移到代价最低处
  is_cheapest: 按这组代价，当前阈值在滑块的各阈值中总代价最低。
  not_cheapest: 当前阈值的总代价不是最低的：“{cut}”的总代价为 {cost}，比当前低 {saving}。
  next_cut: 报告未保存该阈值下的计数，现显示与之最接近且更严格的阈值“{cut}”。
  next_rows: 报告中没有恰好得到该数量的阈值，现显示不超过它的最大数量 {rows}。
  bad_rows: 请输入不小于 0 的数字。
  flagged: 判为正类的样本
  flagged_weight: 判为正类的权重
  in_use: 当前采用
  most: 判为正类的最多
  bad_cost: 代价须为不小于 0 的数字。
  huge_cost: 代价过大，无法求和，请改用更大的单位。
  missing_cost: 两项代价都填写后才能算出总代价。
  zero_costs: 至少要有一项代价大于 0。
  tuned_here: 在这里选阈值，等于用本报告评估的同一批样本调参，所得数字往往偏乐观。请在另一批样本上验证。
  cut: 阈值
  false_positive: 单次误报代价
  false_negative: 单次漏报代价
  reset: 重置
  config: 写入配置
  model_config: 写入该模型的配置
  copy: 复制
  copied: 已复制
  nothing: 全部判为负类
rules_title: 各规则下的阈值
