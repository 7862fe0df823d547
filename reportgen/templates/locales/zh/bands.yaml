title: 分数分箱
range: 分数区间
grade: 等级
all: 合计
columns:
  rows: 样本数
  weight: 权重
  positives: "{positive_class}"
  negatives: "{negative_class}"
  rate: "{positive_class}率"
  mean_probability: 平均概率
  cumulative_recall: "累计{positive_class}"
  cumulative_fpr: "累计{negative_class}"
  ks: KS
  lift: Lift
  cumulative_lift: 累计 Lift
  p_value: p 值
note: 正类率是箱内{label:name}的占比，Lift（提升度）是它与整体正类率之比，KS 是两类累计占比之差。
weighted: "{positive_class}、{negative_class}两列为权重之和。"
jeffreys: p 值来自单侧 Jeffreys 检验，值小说明预测概率偏低；即使概率准确，每 20 箱也约有 1 箱小于 0.05。
restated: p 值按预期正类占比 {rate:percent} 计算，其余各列为样本原值。
edges_off_scale: 所有样本都落在同一箱，分箱边界与该模型的分数可能不是同一量纲。
in_order: "各箱{positive_class}率单调，没有倒挂。"
reversed: "以下分箱的{positive_class}率倒挂（↑），且超出随机波动：{bands}。"
reversed_by_chance: "以下分箱的{positive_class}率倒挂（↑），但可能只是随机波动：{bands}。"
too_low: "以下分箱的预测概率可能偏低（p < 0.05）：{bands}。"
ks:
  title: KS 曲线
  y: 各类的累计占比
  caption: KS 是两条曲线的最大间距，约出现在排序前 {depth:percent} 处。
