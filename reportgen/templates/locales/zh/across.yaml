title: 跨组汇总
intro:
  random_effects: 将{column:name}的 {count:amount} 个组视为同类组的一个样本，用随机效应 Meta 分析加以汇总。
  mean: "{column:name}共 {count:amount} 个组，每组按自身的类别单独计算，再不论大小等权平均。"
leads: 首页、评审标准和模型对比均以汇总值为准；其余各节把全部样本合在一起计算。
same_rows: 各组似乎是同一批样本，因此按抽样误差完全相关处理。在 `labels.cluster` 中指明样本标识，即可实际估计相关程度。
figure: 按{column:name}分组的{metric}
part: "{title}（第 {part:amount} 部分，共 {parts:amount} 部分）"
caption: 横线为 {level} 置信区间，竖线为汇总值。
caption_new: 粗条为预测区间，即新的一组的真实值可能落入的范围。
pooled: 汇总
new_group: 新的一组
all_rows: 全部样本合并
no_value: 因{cause}，{groups} 未列出数值。
table: 各项指标的汇总值
of_groups: "{total:amount} 组中的 {count:amount} 组"
key: 「新的一组」为预测区间，至少需要三个组。I² 是组间差异中无法用随机误差解释的比例。
small_groups: 部分指标在小样本上有偏，汇总并不能消除偏差。「去偏后」为扣除大致最大偏差后的数值，区间和评审标准同时考虑这两个值。
unbiased: 去偏后 {value}
by_fold: 各组的排序类指标取其各折的均值。
cost: 成本按每条样本汇总，再折算为全部样本的总额。
note:
  random_effects: 以上数值由{column:name}的 {count:amount} 个组按随机效应模型汇总。
  mean: 以上数值为{column:name}的 {count:amount} 个组的均值。
rests_on: 其中只有 {count:amount} 组能算出首要指标。
predicted: 新的一组的{metric}预计为 {interval}。
ranges: 各组的{metric}为 {interval}。
others: 计数和图按全部样本合并计算。
metrics: 本节数值按全部样本合并计算，因此与首页的汇总值不同。
comparison: 差值按组汇总，领先幅度须明显大于它在各组间的波动才算成立。
gate: 汇总 {count:amount} 组
gate_unsettled: 汇总值的置信区间过宽，增加组数可使其收窄。
