title: 交叉验证各折
fold: 折
mean: 均值
pooled: 合并
spread: 按折
sizes: 共 {count:amount} 折，每折 {least:amount} 至 {most:amount} 条样本。
one_size: 共 {count:amount} 折，每折 {most:amount} 条样本。
pooling: 报告其余部分把各折合并计算；本节沿用同一判定规则，逐折计算。
pooled_over: 各项指标由 {count:amount} 折合并计算。
means_lead: 合并各折会使排序指标失真，因此排序指标取各折均值，评审标准和模型对比也以该均值为准。
others_pool: 其余指标和图由 {count:amount} 折合并计算。
ranges: 各折的{metric}在 {low} 至 {high} 之间。
no_retraining: 置信区间只反映样本的抽样误差，不包含重新训练模型带来的波动。
not_an_error: 各折的训练数据相互重叠，因此折间标准差只作描述，不能当作标准误。
figure: 各折的主要指标
caption: 每个圆点代表一折，水平线为均值。
key: 「按折」一列为均值 ± 标准差，其下为最小值和最大值。各折不论大小，权重相同。
left_out: 因{cause}，{total:amount} 折中有 {count:amount} 折未计入{what}。
gate: "{count:amount} 折的均值"
table_title: 各指标在各折上的表现
