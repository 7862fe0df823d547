higher: 越高越好。
lower: 越低越好。
payoff:
  question: 平均每条样本的结果价值多少？
  definition: "各样本结果价值的平均值。{stated}。其余结果的价值为 0。"
  total: "合计 {total}"
formula:
  question: "{stated}"
  definition: "{stated}，由混淆矩阵的计数算出，不预设取值范围。"
function:
  question: 团队自定义函数 {stated} 的结果是多少？
  definition: 以标签和模型输出为参数的 Python 函数 {stated}。报告只保存函数名，因此其数值无法重新计算。
partial_auc:
  question: 假正率不超过 {share} 时，排序能力如何？
  definition: 部分 AUC，即假正率不超过 {share} 的 ROC 曲线下面积，经 McClish 标准化，随机排序为 0.5，完美排序为 1。
at_threshold:
  question: "{where}的{metric}"
  definition: "{where}的{metric}。阈值在每个切片、样本集、折和周期内分别确定，同分样本不拆分，置信区间已计入确定阈值带来的不确定性。"
  found: "阈值 {threshold}"
at_fixed_threshold:
  question: "{where}的{metric}"
  definition: "{where}的{metric}，与其他指标所用的阈值无关。"
where:
  fixed: 阈值为 {target:exact} 时
  youden: 召回率 − 假正率最大时
  f_beta: F-beta 最大时
  break_even: 精确率与召回率最接近时
  cost: 错误总代价最低时
  min_recall: 召回率不低于 {share} 时
  min_precision: 精确率不低于 {share} 时
  min_specificity: 特异度不低于 {share} 时
  max_fpr: 假正率不超过 {share} 时
  capacity: 排名前 {target:amount} 条判为正类时
  share: 排名前 {share} 的样本判为正类时
