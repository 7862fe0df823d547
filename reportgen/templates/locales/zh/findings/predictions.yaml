predictions-inverted:
  title: 预测结果正负颠倒
  when: 二分类任务中，预测列的 MCC 显著低于 0。
  evidence: MCC 为 {mcc:metric}（{low:metric} 至 {high:metric}）：把预测全部反过来，反而与标签更吻合。
  why: 标签和预测对两个类别的编码很可能相反。报告不会自动翻转，所有数字均按原始预测计算。
  fix: 核对两列中各取值的含义；若不一致，请用 `map` 转换预测值。
predictions-permuted:
  title: 预测的类别编号疑似错位
  when: 多分类任务中，预测类别与真实类别换一种对应方式后，吻合度明显更高。
  evidence: 类别{classes:names}大多依次被预测为{answers:names}：调换后平均召回率将从 {before:metric} 升至 {after:metric}。
  why: 类别编号的顺序一旦弄错，好模型也会显得很差，这些类别的指标全部失真。
  fix: 核对模型与标签各自的类别表，并用 `map` 转换预测值。
prediction-contradicts-score:
  title: 预测与分数相互矛盾
  when: 至少 10 条预测与任何阈值（或最高分）都不符，且达到较少一类预测（多分类时为全部样本）的五分之一。
  evidence: 无论{label:name}的分数取什么阈值，都至少有 {rows:amount} 条预测与之矛盾。
  without_label: 有 {rows:amount} 条样本的预测不是分数最高的类别。
  why: 曲线和 AUC 来自分数，混淆矩阵来自预测，两者描述的可能不是同一个模型。
  fix: 确认两者出自同一模型、同一次运行，且逐行对应。若是有意用规则覆盖了分数，请对本条作出说明。
