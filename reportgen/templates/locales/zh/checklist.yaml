title: 提交前检查清单
of_monitor: 待处理的检查项
all_items: 全部 {count:amount} 项
none_open: 均无待处理问题，未通过的原因不在此。
accepted: 作者已作说明的有：{items}。
numbers_of: 如无特别说明，数字均指{model:name}
item: 检查项
evidence: 依据
more: （另有 {count:amount} 条）
no_labels: 尚无带标签的样本。
distorted_by: 这些数字受“{title}”这一问题影响而失真，请先解决该问题。
only_echoes: 这些数字受另一个问题影响而失真，请先解决该问题。
on_purpose: 这与所选阈值有关。
positive_label:
  name: 正类
  cleared@binary: 已指定{label:name}为正类，占 {share:percent}。
  cleared@multiclass: "{classes:amount} 个类别均按一对其余评估。"
  cleared@multilabel: 对 {classes:amount} 个类别中的每一个，「有该类别」即为正例。
confusion_matrix:
  name: 混淆矩阵
  accuracy: 准确率为 {accuracy:metric}，全部预测为{label:name}则为 {baseline:metric}。
  hamming_loss: 汉明损失为 {loss:metric}；最好的固定回答为 {baseline:metric}。
precision_recall:
  name: 精确率与召回率
  cleared: 精确率为 {precision}，召回率为 {recall}（{average}）。
  cleared@binary: 精确率为 {precision}，召回率为 {recall}。
scores:
  name: AUC 来自分数
  none: 只提供了预测类别，因此没有 AUC。
  given: "{metric}为 {value}，由分数算出。"
  lacking: 有 {count:amount} 个模型没有提供分数。
imbalance:
  name: 类别不平衡
  one_class: 样本只有一个类别。
  ratio: 最大类别是最小类别的 {ratio:ratio} 倍。
average:
  name: 平均方式
  binary: 只有两个类别。
  stated: 按配置以{average}为主。
threshold:
  name: 阈值
