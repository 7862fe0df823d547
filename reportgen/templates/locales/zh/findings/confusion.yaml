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
