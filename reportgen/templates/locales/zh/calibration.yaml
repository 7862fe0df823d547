title: 概率校准
figure: 可靠性图
intro: 校准良好的分数可以当作概率解读：打分为 80% 的样本中，约有 80% 确实如此。
predicted: 预测概率
observed: 实际发生率
perfect: 完美校准
bars: 竖线为 {level} 置信区间。
ideal: 理想值 {value:amount}
histogram: 底部柱形为正类（向上）和负类（向下）的分布。
totals: 正类实际为 {observed:amount}，按概率预期为 {expected:amount}。
totals_weighted: 按权重计，正类实际为 {observed:amount}，按概率预期为 {expected:amount}。
restated: 两类样本已按预期正类占比 {rate:percent} 重新加权。
totals_restated: 此时正类占 {rate:percent}，按概率预期为 {expected:percent}。
slightly_biased: 这一差距可能确实存在（p < 0.05），但尚不足以列为问题。校准误差为 {ece:metric}。
caption:
  smooth: 曲线在对角线下方表示高估了{label:name}的概率。圆圈为十等分的各箱。
  bins@binary: 点在对角线下方表示高估了{label:name}的概率，在上方表示低估。
  bins@multiclass: 按每条样本的最高概率统计。点在对角线下方表示过度自信。
off: 概率存在偏差，既显著，又不可忽略；校准误差为 {ece:metric}。
slightly_off: 校准误差为 {ece:metric}，有迹象表明偏差确实存在（p < 0.05），但尚不足以列为问题。
consistent: 校准误差为 {ece:metric}，在当前样本量下可以用随机波动解释。
beats: Brier 分数为 {brier}，优于始终按类别占比预测的 {constant}。
loses: Brier 分数为 {brier}，并不优于始终按类别占比预测的 {constant}。
table_title: 校准指标与理想值
short_title: 校准曲线
short_caption: 越贴近对角虚线，概率越准。
