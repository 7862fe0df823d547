threshold-default:
  title: 阈值未经选择
  when: 配置中没有 `threshold`，概率按 0.5 切分。
  evidence: 因未指定阈值，沿用了默认的 {threshold:threshold}。
  why: 只有分数已校准且两类错误代价相同时，0.5 才合适，实际业务很少如此。
  fix: "给出 `costs` 并使用 `threshold: cost`，或使用 `min_recall` 等约束，或指定阈值并写明 `reason`。"
threshold-tuned-on-test:
  title: 阈值是在评估样本上调出来的
  when: 规则选取阈值所用的样本，正是报告所评估的样本。
  evidence: 规则「{rule}」在评估样本上选出了阈值 {threshold:threshold}。
  without_threshold: 规则「{rule}」直接用于评估样本，且未选出阈值。
  without_threshold@multilabel: 规则「{rule}」在报告所用的同一批样本上选定了各类别的阈值。
  why: 阈值拟合了这批样本的噪声，对应的指标往往比新样本上更乐观。
  fix: 用 `tune_on` 在另一批样本上选取，或事先固定阈值。
threshold-without-costs:
  title: 阈值缺少业务依据
  when: 选择阈值时没有给出 `costs`、约束或 `reason`。
  evidence: 阈值 {threshold:threshold}（{rule}）没有代价、约束或理由作为依据。
  without_threshold: 规则「{rule}」没有代价、约束或理由作为依据。
  without_threshold@multilabel: 各类别的阈值（{rule}）没有附带代价、约束或理由。
  why: 单凭公式或一个数字，体现不出漏报和误报各自的业务代价。
  fix: 添加 `costs`，或使用 `min_recall`、`capacity` 等约束，或写明 `reason`。
threshold-off-scale:
  title: 阈值与分数不在同一量纲
  when: 分数为概率而固定阈值不在 0 到 1 之间，或阈值远在分数范围之外；或阈值按概率设定，而分数是评分或 logit。
  evidence: 阈值为 {threshold:threshold}，而分数的范围是 {low:exact} 到 {high:exact}。
  why: 这个阈值多半是为别的分数设定的。该阈值下的指标以及与之的对比，都不能反映模型的实际表现。
  fix: 按分数的量纲给出阈值。各模型量纲不同时，请分别设置 `threshold`。
