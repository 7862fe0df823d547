training-rows-included:
  title: 评估样本中混有训练样本
  when: 某一列（如 `split`）表明，参与评估的样本中有训练样本。
  evidence: 有 {rows:amount} 条样本（{share:percent}）的{column:name}列为{value:name}。
  why: 模型在训练过的样本上表现更好，指标会高于它在新样本上的实际效果。
  fix: 用 `labels.where` 只保留留出样本，或用 `samples` 将其与训练样本并列展示。
groups-pooled:
  title: 多个模型的结果被混在一起
  when: 某一列（如 `model_id`）表明，文件中含有多个模型的结果。
  evidence: "{column:name}列中有 {count:amount} 个模型，却被当作一个来评估：{values:names}。"
  why: 混合后的指标不代表其中任何一个模型，同一样本还被重复计算。
  fix: 在 `models` 中分别列出各模型并配置各自的 `where`，`labels` 沿用其中一个的 `where`。若各模型处理的是不同样本，请把该列加入 `slices`。
rows-repeated:
  title: 样本之间并不独立
  when: 未配置 `labels.cluster`，而标识样本或个人的列有重复值。
  evidence: "{lines:amount} 条样本中，{column:name}列只有 {units:amount} 个不同的值。"
  why: 每条样本都被当作独立的证据，因此置信区间过窄，p 值过小。
  fix: 将该列配置为 `labels.cluster`；若重复是误操作所致，请去重。
