hard-labels-as-scores:
  title: 把预测标签当成了分数
  when: 分数只有 0 和 1 两种取值。
  evidence: 分数列只有 0 和 1，因此 ROC AUC 和平均精确率无定义。
  why: 标签无法给样本排序，用它算出的「AUC」只是单个阈值下的平衡准确率。
  fix: 导出概率（用 `predict_proba` 而非 `predict`），或把该列配置为 `prediction`。
no-scores:
  title: 没有分数
  when: 模型只提供了预测类别。
  evidence: 只提供了预测类别，因此没有曲线和 AUC。
  why: 没有分数，就无法评估换一个阈值的效果。
  fix: 若模型能输出概率，请通过 `score` 或 `scores` 提供。
score-is-confidence:
  title: 分数疑似置信度
  when: 分数从不低于 0.5，且两种预测结果下都很高。
  evidence: 分数最低也有 {lowest:metric}，且无论预测为哪一类都很高。
  why: 它像是所预测类别的概率，而非正类的概率，据此得到的曲线和 AUC 没有意义。
  fix: 把该列配置为 `confidence`，并同时提供 `prediction`。
no-better-than-chance:
  title: 排序能力可能与随机无异
  when: ROC AUC 的置信区间包含 0.5。
  evidence: ROC AUC 为 {auc:metric}，其置信区间（{low:metric}–{high:metric}）包含 0.5。
  why: 凭现有样本，无法把模型与随机排序区分开。
  fix: 检查标签与分数是否正确对齐；若无误，请补充标注样本或改进模型。
pooling-distorts:
  with_group: 涉及的组为{group:name}。
  title: 合并各折使排序指标失真
  when: 各折样本合并后的 ROC AUC 或 AP 超出各折取值范围 0.01 以上；或每折只含一个类别，例如留一法。
  evidence: 各折样本合并后 {area} 为 {pooled:metric}，而各折内为 {low:metric} 至 {high:metric}，均值 {mean:metric}。
  without_area: 共 {folds:amount} 折，每折只有一条样本或一个类别，无法在折内衡量排序能力。
  why: 每一折由不同的模型打分，合并后参与排序的分数并不在同一尺度上。留一法下，毫无区分能力的模型也可能得到 0 的 AUC，这并不说明分数方向反了。
  fix: 让每一折都包含所有类别，在折内计算排序指标并报告其均值。若各折必须共用一个阈值，请先分别校准各折的模型。
too-good-to-be-true:
  title: 效果好得可疑
  when: ROC AUC 或预测列在每一类上的召回率达到 0.9995 或以上，且每类至少有 100 条样本。对预测列而言，总共 200 条样本、其中 100 条不属于最大的类别即可。
  evidence: 在 {rows:amount} 条样本上，ROC AUC 达到 {auc:metric}。
  without_auc: 在 {rows:amount} 条样本上，预测与标签完全或几乎完全一致。
  why: 真实问题很少如此简单。可能是标签泄漏到了特征中，或这些样本参与了训练。
  fix: 排查结果发生后才能获得的特征，以及训练集与测试集之间重复的样本。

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
  fix: 按分数的量纲给出阈值（概率 0.5 对应的 logit 是 0）。各模型量纲不同时，请分别设置 `threshold`。
