accuracy:
  name: 准确率
  question: 全部样本中有多少判对了？
  definition: (TP + TN) / 样本总数；多分类时为预测正确的比例。
  reading: 应与「全部预测为最大类别」比较，后者无需任何模型。
balanced_accuracy:
  name: 平衡准确率
  question: 各类别同等重要时，准确率是多少？
  definition: 各类别召回率的平均值。
  reading: 无论类别比例如何，恒定预测的得分都是类别数的倒数。
precision:
  name: 精确率
  question: 判为正类的样本中有多少是对的？
  question@binary: 判为正类的样本中有多少是{label:name}？
  question@multiclass: 预测为某类时，有多少是对的？
  question@multilabel: 预测为某类时，有多少是对的？
  definition: TP / (TP + FP)，又称查准率。
  reading: 类别越稀少，精确率越低。收紧阈值可以提高精确率，代价是召回率下降。
recall:
  name: 召回率
  question: 正类样本中有多少被找出？
  question@binary: "{label:name}样本中有多少被找出？"
  question@multiclass: 某类样本中有多少被找出？
  question@multilabel: 某类样本中有多少被找出？
  definition: TP / (TP + FN)，又称查全率、灵敏度或真正率。
  reading: 全部判为正类即可得到 1，因此要结合精确率来看。
specificity:
  name: 特异度
  question: 负类样本中有多少被正确排除？
  definition: TN / (TN + FP)。
  reading: 全部判为负类即可得到 1，因此要结合召回率来看。
fpr:
  name: 假正率
  question: 负类样本中有多少被误报？
  definition: FP / (FP + TN)，即 1 − 特异度。
  reading: 负类很多时，很低的假正率也意味着大量误报。
fnr:
  name: 假负率
  question: 正类样本中有多少被漏掉？
  question@binary: "{label:name}样本中有多少被漏掉？"
  definition: FN / (TP + FN)，即 1 − 召回率，又称漏报率。
  reading: 全部判为正类即可得到 0，因此要结合假正率来看。
selection_rate:
  name: 选中率
  question: 全部样本中有多少被判为正类？
  definition: 被判为正类的样本数除以模型给出结果的全部样本数，不论有无标签。
  reading: 它反映处理量或入选比例，与判得对不对无关。
npv:
  name: 阴性预测值
  question: 判为负类的样本中有多少是对的？
  definition: TN / (TN + FN)，简称 NPV。
  reading: 正类稀少时，任何模型的这一指标都很高。
f1:
  name: F1
  question: 精确率和召回率是否都高？
  definition: 2TP / (2TP + FP + FN)，即精确率与召回率的调和平均。
  reading: 它不考虑真负例，且把漏报和误报同等看待。
f_beta:
  name: F-beta
  question: 召回率按 β 倍看重时，两者是否都高？
  definition: (1 + β²)TP / ((1 + β²)TP + FP + β²FN)。
  reading: 漏报代价更大时把 `beta` 设为大于 1，误报代价更大时设为小于 1。
mcc:
  name: MCC
  question: 预测与标签的相关性有多强？
  definition: 马修斯相关系数，由混淆矩阵的全部单元格算出。
  reading: 取值为 −1 到 1；无论类别比例如何，随机猜测都得 0。
subset_accuracy:
  name: 子集准确率
  question: 一条样本的全部类别都判对的比例有多高？
  definition: 既无漏报、也无误报类别的样本所占的比例。
  reading: 该指标很严格：错一个类别整条样本就算错，类别越多，取值越低。
hamming_loss:
  name: 汉明损失
  question: 各类别的「有或无」判断中，错了多少？
  definition: 漏报与误报的类别数，除以样本数与类别数之积。
  reading: 类别稀少时，即使模型什么都不预测，取值也很低。
f1_samples:
  name: F1（按样本平均）
  question: 一般来说，一条样本的预测类别与真实类别有多吻合？
  definition: 先算每条样本的 F1，再对各样本取平均。既无真实类别也无预测类别的样本记为 1。
  reading: 无论一条样本有多少类别，每条样本的分量都相同。
kappa:
  name: Kappa 系数
  question: 一致程度比随机高多少？
  definition: (准确率 − 随机一致率) / (1 − 随机一致率)。
  reading: 随机猜测为 0，完美模型为 1。
invalid_rate:
  name: 无效回答率
  question: 有多少回答不属于任何类别？
  definition: 预测不属于任何类别的样本占比；这些样本在其他指标中一律算作判错。
  reading: 应为 0。若只是类别的写法不同，可用模型的 `map` 对应过去。
roc_auc:
  name: ROC AUC
  question: 正类排在负类之前的概率有多大？
  question@binary: "{label:name}排在其他样本之前的概率有多大？"
  question@multiclass: 某类排在其余类别之前的概率有多大？
  question@multilabel: 某类排在其余类别之前的概率有多大？
  definition: 随机抽取一条正类和一条负类样本，前者排名更靠前的概率，并列计一半。多分类时按一对其余计算。
  reading: 0.5 为随机水平，1 为完美排序。
  rules_of_thumb: 仅作经验参考：营销场景约 0.7 即可用，信用风控达到 0.8 算良好。
gini:
  name: Gini
  question: 排序的区分能力比随机强多少？
  definition: 2 × ROC AUC − 1，即基尼系数，又称准确比率（AR）或 Somers’ D。
  reading: 随机排序为 0，完美排序为 1；小于 0 说明分数方向反了。
average_precision:
  name: 平均精确率
  question: 综合所有阈值，排序有多精确？
  definition: PR 曲线下面积（AP），按阶梯求和，不做插值。
  reading: 随机水平是正类占比，而不是 0.5。正类稀少时，它比 ROC AUC 更有参考价值。
break_even:
  name: 平衡点
  question: 精确率与召回率相等时是多少？
  definition: 排名前 P 条样本的精确率，P 为正类样本数；切分处的并列样本按比例计入。
  reading: 随机水平是正类占比。
ks:
  name: KS
  question: 两类样本的分数分得有多开？
  definition: Kolmogorov–Smirnov 统计量，即所有阈值下 |TPR − FPR| 的最大值。
  reading: 两类分布相同时为 0，能被某个阈值完全分开时为 1；它不区分方向。
brier:
  name: Brier 分数
  question: 概率与实际结果相差多远？
  definition: 预测概率的均方误差；多分类时对各类别求和。
  reading: 应与「始终按类别占比预测」比较。
log_loss:
  name: 对数损失
  question: 实际结果有多出乎模型意料？
  definition: −ln(真实类别的预测概率) 的平均值。
  reading: 少数几条高置信度的错误就可能主导结果。
ece:
  name: 校准误差
  question: 预测 80% 的事，是否真有 80% 发生？
  definition: 期望校准误差（ECE）：按等权重分成至多 10 箱，预测概率与实际发生率之差的平均值。
  reading: 样本较少时，即使模型已校准，该值也大于 0。
observed_expected:
  name: 实际/预期比
  question: 正类的实际数量与概率的预期相符吗？
  definition: 正类实际数除以预测概率之和，即 O/E。
  reading: 理想值为 1。大于 1 说明概率整体偏低，小于 1 说明整体偏高。
calibration_slope:
  name: 校准斜率
  question: 概率是过于极端，还是过于保守？
  definition: 以预测概率的对数几率为自变量，对标签做逻辑回归所得的斜率。
  reading: 理想值为 1。小于 1 说明概率过于极端，常见于过拟合；大于 1 说明过于保守。
calibration_intercept:
  name: 校准截距
  question: 对数几率需要整体平移多少？
  definition: 将斜率固定为 1，以对数几率对标签做逻辑回归所得的截距。
  reading: 理想值为 0。大于 0 说明概率整体偏低，小于 0 说明整体偏高。
cost:
  name: 总代价
  question: 所有错误合计代价多少？
  definition: FP × 单次误报代价 + FN × 单次漏报代价。
  reading: 它随样本量增长，只能在同一批样本上比较。
coverage:
  name: 覆盖率
  question: 模型回答了多少样本？
  definition: 模型没有拒答的样本所占的比例。
  reading: 它与作答准确率此消彼长，应放在一起看。
selective_accuracy:
  name: 作答准确率
  question: 模型作答时，有多少判对？
  definition: 模型没有拒答的样本上的准确率，也称选择性准确率。
  reading: 两个模型回答的样本可能不同，应在覆盖率相近时比较。
top_k_accuracy:
  name: Top-{k} 准确率
  question: 真实类别是否在分数最高的 {k} 个之中？
  definition: 真实类别位于分数最高的 {k} 个类别之中的样本比例。分界处分数并列时按比例计入。
  reading: 适用于给出若干候选供人挑选的模型。
kappa_quadratic:
  name: 二次加权 kappa
  question: 等级上的一致程度比随机高多少？
  definition: 1 − 等级差的均方 / 随机情况下等级差的均方。
  reading: 随机猜测为 0；相差两级的错误，分量是相差一级的四倍。
mae:
  name: 平均绝对误差
  question: 回答平均相差几个等级？
  definition: 回答与标签相差等级数的平均值。不属于任何类别的回答按最远的等级计入。
  reading: 它假定相邻等级之间的间距都相同。
distant_error_share:
  name: 跨级错误占比
  question: 有多少错误相差不止一级？
  definition: 相差两级及以上的错误占全部错误的比例。
  reading: 只纠正了相邻等级的错误时它也会上升，应与平均绝对误差一起看。
negative_flip_rate:
  name: 负向翻转率
  question: 有多少样本是基线判对而它判错的？
  definition: 基线判对而该模型判错的样本占全部样本的比例，两个模型各用自己的阈值。
  reading: 准确率更高的模型仍可能改错不少样本，而用户恰恰会注意到这些。
