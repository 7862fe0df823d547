imbalance:
  title: 类别不平衡
  when: 最大类别是最小类别的 4 倍或以上。达到 10 倍时，报告以 PR 曲线为主。
  evidence: "{largest:name}是{smallest:name}的 {ratio:ratio} 倍（分别有 {largest_rows:amount} 条和 {smallest_rows:amount} 条）。"
  why: 即使少数类识别得很差，准确率和 ROC AUC 仍可能很好看。
  fix: 以少数类的精确率和召回率为准，有分数时再看 PR 曲线；确认后对本条作出说明。
roc-optimistic:
  title: ROC 过于乐观
  when: 多数类达到少数类的 10 倍，ROC AUC 不低于 0.8，而平均精确率低于 0.5。
  evidence: 多数类是少数类的 {ratio:ratio} 倍，ROC AUC 达 {auc:metric}，平均精确率却只有 {ap:metric}。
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
  fix: "改用 `average: macro`，或为该类别设置评审标准。"

accuracy-trap:
  title: 准确率不高于全猜多数类
  when: 准确率不高于始终预测最大类别的结果。若阈值来自代价、约束或 `reason`，则仅作提示。
  evidence: 准确率为 {accuracy:metric}，而全部预测为{label:name}即可达到 {baseline:metric}。
  without_label: 各类别的「有或无」判断正确率为 {accuracy:metric}，而最好的固定回答就能达到 {baseline:metric}。
  why: 此时准确率反映的主要是类别比例，而不是模型能力。
  fix: 以混淆矩阵、精确率和召回率为准，并按业务需要选择阈值。
  fix@multiclass: 以混淆矩阵和各类别的精确率、召回率为准。
class-never-predicted:
  title: 有类别从未被预测
  when: 某类别出现在标签中，却未出现在任何预测中。
  evidence: 没有样本被预测为{classes:names}，仅此一项就错了 {rows:amount} 条。
  several: 共有 {count:amount} 个类别从未被预测。
  why: 无论准确率多高，这些类别的召回率都是 0，精确率无定义。
  fix: 调整阈值，训练时使用类别权重或补充样本，或检查预测结果中类别名的写法。
  fix@multiclass: 训练时使用类别权重或补充样本，或检查预测结果中类别名的写法。
precision-recall-gap:
  title: 精确率与召回率相差悬殊
  when: 两者之一不超过另一者的一半。若阈值来自代价、约束或 `reason`，则仅作提示。
  evidence: "{label:name}的精确率为 {precision:metric}，召回率为 {recall:metric}。"
  several: 共有 {count:amount} 个类别存在这种差距。
  why: 高的一项会掩盖低的一项，F1 也看不出问题所在。精确率低意味着误报多，召回率低意味着漏报多。
  fix: 两项同时汇报，并依据 `costs` 或 `min_recall` 等约束选择阈值。
  fix@multiclass: 两项同时汇报，查看该类与哪些类别混淆，并考虑在训练时使用类别权重。
