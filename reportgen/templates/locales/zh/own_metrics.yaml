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
