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
too-good-to-be-true:
  title: 效果好得可疑
  when: ROC AUC 或预测列在每一类上的召回率达到 0.9995 或以上，且每类至少有 100 条样本。对预测列而言，总共 200 条样本、其中 100 条不属于最大的类别即可。
  evidence: 在 {rows:amount} 条样本上，ROC AUC 达到 {auc:metric}。
  without_auc: 在 {rows:amount} 条样本上，预测与标签完全或几乎完全一致。
  why: 真实问题很少如此简单。可能是标签泄漏到了特征中，或这些样本参与了训练。
  fix: 排查结果发生后才能获得的特征，以及训练集与测试集之间重复的样本。
