prediction-not-a-class:
  title: 部分回答不属于任何类别
  when: 模型给出了类别之外的回答；超过样本的 5% 时为错误。
  evidence: 有 {share:percent} 的回答不属于任何类别，最常见的是{answers:names}。
  without_answers: 有 {share:percent} 的回答不属于任何类别。
  why: 这些回答一律算作判错，指标里因此既有模型的误判，也有写法问题。
  fix: 若某种回答指的是某个类别，请在模型的 `map` 中注明；若它是样本中没有出现的类别，请列入 `classes`。
score-out-of-range:
  title: 部分分数不是概率
  when: 至少 95% 的分数在 0 到 1 之间，其余只是一到三个整数，如 -1。
  evidence: 概率中混有 {rows:amount} 条分数为{values:names}的样本，已就近按 0 或 1 处理。
  why: 这类取值通常表示打分失败，在这里却被当成了很有把握的判断。
  fix: 为这些样本重新打分，或把该值列入模型的 `ignore`，按没有分数处理。
scores-not-normalised:
  title: 各类别分数之和不为 1
  when: 多分类时，一条样本的各类别分数之和不为 1，且无法用舍入解释。
  evidence: 每条样本的分数之和在 {lowest:metric} 到 {highest:metric} 之间。
  why: 这些分数不是概率，Brier 分数和对数损失因此没有定义；ROC AUC 要跨样本比较分数，也可能失真。
  fix: "若分数是 logit，请为模型设置 `logits: true`；否则请按行归一化，并检查是否漏了某个类别的列。"
positive-label-absent:
  title: 没有正类样本
  when: 评审所用的样本中没有正类。
  evidence: 参与评估且权重不为 0 的样本中，没有一条的标签是{label:name}。
  why: 无从证明模型能识别该类别；什么都不报的模型也会显得完美。
  fix: 检查 `positive_label` 的写法，或改用含有该类别的样本。
placeholder-label:
  title: 有标签疑似表示「未标注」
  when: 某个标签通常用来表示未标注（如从 0 编号的类别之外的 -100 或 -1），且没有模型预测过它。
  evidence: 有 {rows:amount} 条样本的标签为{label:name}，而没有模型预测过它。
  why: 这些样本被当作类别已知来评判，各项指标都会受影响。
  fix: 把它列入 `labels.ignore` 即可剔除；若它确是一个类别，请在 `classes` 中列出全部类别。
