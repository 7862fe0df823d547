title: 业务价值
gains:
  title: 累计增益
  x: 按排序从前往后的样本占比
  y: "已找出的{positive_class}占比"
  caption: 排名前 10% 的样本覆盖了 {gain:percent} 的{label:name}，相对随机抽取的提升度为 {lift:ratio}。
lift:
  title: 各十分位的增益与提升度
  top: 头部样本占比
  note: "每格上方为累计找出的{positive_class}比例，下方为该档的提升度，即该档{positive_class}占比与整体{positive_class}占比之比。"
benefit:
  title: 决策曲线
  x: 阈值概率
  y: 每条样本的净收益
  table: 每 {rows:amount} 条样本的净收益
  table_restated: 正类占 {rate:percent} 时，每 {rows:amount} 条样本的净收益
  all: 全部判正
  none: 全部判负
  caption: 净收益为命中数减去按阈值几率加权的误报数。曲线同时高于两种简单策略时，模型才值得使用。
prevalence:
  heading: 在预期正类占比下
  title: 指标随正类占比的变化
  x: 正类占比（对数刻度）
  here: 当前 {rate:percent}
  expected: 预期 {rate:percent}
  caption: ROC AUC 与正类占比无关，精确率和平均精确率则随之变化。
  note: 前提是只有类别比例改变，各类别的分数分布不变。
restated_title: 两种正类占比下的指标
