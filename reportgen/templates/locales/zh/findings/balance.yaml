imbalance:
  title: 类别不平衡
  when: 最大类别是最小类别的 4 倍或以上。达到 10 倍时，报告以 PR 曲线为主。
  evidence: "{largest:name}与{smallest:name}之比为 {ratio:ratio}:1（分别有 {largest_rows:amount} 条和 {smallest_rows:amount} 条）。"
  why: 即使少数类识别得很差，准确率和 ROC AUC 仍可能很好看。
  fix: 以少数类的精确率和召回率为准，有分数时再看 PR 曲线；确认后对本条作出说明。
roc-optimistic:
  title: ROC 过于乐观
  when: 类别比达到 10:1 或以上，ROC AUC 不低于 0.8，而平均精确率低于 0.5。
  evidence: 类别比为 {ratio:ratio}:1，ROC AUC 达 {auc:metric}，平均精确率却只有 {ap:metric}。
  why: 负类很多时，很低的假正率也意味着大量误报。ROC 看不出这一点，精确率可以。
  fix: 以 PR 曲线为准，确认在所需的召回率下精确率可以接受。
roc-pr-disagree:
  title: ROC 与 PR 的结论不一致
  when: ROC AUC 与平均精确率分别支持不同的模型，且差距都不小于 0.01。
  evidence: 按 ROC AUC，{roc_model:name}领先 {auc_gap:metric}；按平均精确率，{pr_model:name}领先 {ap_gap:metric}。
  why: ROC AUC 对整个排序一视同仁，平均精确率则更看重头部，即实际会被判为正类的那部分。
  fix: 以 PR 曲线为准，并在实际使用的召回率下比较模型。
average-unstated:
  title: 未指定平均方式
  when: 类别多于两个，且 `average` 和 `headline` 的第一个指标都没有指明平均方式，因此默认以宏平均为主。
  evidence: 未指定平均方式，默认以宏平均为主。F1 的宏平均为 {macro:metric}，微平均为 {micro:metric}，加权平均为 {weighted:metric}。
  why: 宏平均对各类别一视同仁，微平均和加权平均则由大类主导。只写「F1」无法知道是哪一种。
  fix: "若小类与大类同等重要，请写明 `average: macro`，否则用 `micro` 或 `weighted`。"
average-hides-class:
  title: 平均值掩盖了薄弱类别
  when: 以微平均或加权平均为主，且某类别的 F1 不到该平均值的一半。
  evidence: "{average} F1 为 {f1:metric}，但{label:name}只有 {class_f1:metric}。"
  several: 共有 {count:amount} 个类别不到平均值的一半。
  why: 这种平均方式由大类主导，小类失效也不易察觉。
  fix: "改用 `average: macro`，或为该类别设置门禁。"
