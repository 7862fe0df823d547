title: 模型对比
intro: 各模型在同一批样本上配对比较，比对照各自的置信区间更能发现细小差异。差值按未舍入的数值计算。
settle: 「所需样本」指对尚无定论的差异，大约需要多少带标签样本才能下结论。
holm: 结论已针对 {count:amount} 个候选模型做了 Holm 校正，p 值和置信区间则未校正，因此区间不含 0 时仍可能尚无定论。
of_model: "{model:name}减{baseline:name}"
of_metric: 各模型与{baseline:name}的{metric}之差
lead: 最优模型与次优模型的比较。结论已考虑它是从多个模型中挑选出来的。
difference: 差值
outcome: 结论
scale: ← 更差 · 更好 →
rows_needed: 所需样本
caption: 横线为 {level} 置信区间，竖线表示没有差异。
own_scale: "{metric}使用单独的刻度。"
changes:
  title: 改对与改错的样本
  fixed: 改对
  broken: 改错
  net: 净改对
  weighted: 表中数值为权重之和。
  rate: 负向翻转率是改错的样本占全部样本的比例。
  fixed_of: "{positive_class}中改对"
  broken_of: "{positive_class}中改错"
  note: 「改对」指该模型判对而{baseline:name}判错的样本，「改错」则相反。
