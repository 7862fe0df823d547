positive-label-assumed:
  title: 正类是推断得来的
  when: 标签为 0/1 或 true/false，且配置中没有 `positive_label`。
  evidence: 配置未指定正类，已按{label:name}处理。
  why: 精确率、召回率和 PR 曲线都针对正类而言。正类选错，这些指标就答非所问。
  fix: 在配置中用 `positive_label` 明确指定。
positive-label-majority:
  title: 正类是多数类
  when: 二分类任务中，正类占比达到 75% 或以上。
  evidence: 正类{label:name}占 {share:percent}，{other:name}才是少数类。
  why: 对多数类而言，模型即使毫无区分能力，精确率和召回率也会很好看。真正需要识别的通常是少数类。
  fix: 核对 `positive_label`。若确实无误，请对本条作出说明，并同时关注特异度。
positive-label-ignored:
  title: 指定的正类没有生效
  when: 配置了 `positive_label`，但任务有两个以上的类别。
  evidence: 虽指定{label:name}为正类，但 {classes:amount} 个类别是同等评估的。
  why: 主要指标是所有类别的平均值，并非针对该类。
  fix: "添加 `task: binary`，将该类与其余类别对比；或删除 `positive_label`。"
scores-inverted:
  title: 分数方向反了
  when: ROC AUC 显著低于 0.5。
  evidence: ROC AUC 为 {auc:metric}（{low:metric}–{high:metric}），低于随机水平：分数本应指向{label:name}，实际却指向{other:name}。
  without_label: ROC AUC 为 {auc:metric}（{low:metric}–{high:metric}），低于随机水平。
  without_other: "{label:name}的 ROC AUC 为 {auc:metric}（{low:metric}–{high:metric}），低于随机水平。"
  why: 这一列很可能是另一类的分数。报告不会自动翻转，所有数字均按原始分数计算。
  fix: 核对 `positive_label` 和分数列。若高分代表另一类，请用 `score_for` 注明。
score-columns-swapped:
  evidence@multilabel: 类别{classes:names}依次与{columns:names}的分数列更吻合：调换后平均的平衡准确率将从 {before:metric} 升至 {after:metric}。
  title: 分数列疑似错位
  when: 多分类任务中，分数列与类别换一种对应方式后，与标签的吻合度明显更高。
  evidence: 类别{classes:names}依次与{columns:names}的分数列更吻合：调换后平均召回率将从 {before:metric} 升至 {after:metric}。
  why: 列顺序一旦弄错，好模型也会显得很差，这些类别的指标全部失真。
  fix: 核对 `scores`；若为向量列，还要核对 `classes` 的顺序。

prediction-not-a-class:
  title: 部分回答无效
  when: 模型的回答为空，或在类别之外；超过样本的 5% 时为错误。
  evidence: 有 {share:percent} 的回答无效，最常见的是{answers:names}。
  without_answers: 有 {share:percent} 的回答无效。
  why: 这些回答一律算作判错，指标里因此既有模型的误判，也有写法问题。
  fix: 若某种回答指的是某个类别，请在模型的 `map` 中注明；若它是样本中没有出现的类别，请列入 `classes`。
score-out-of-range:
  title: 部分分数不是概率
  when: 分数都在 0 到 1 之间，只有一到三个整数（如 -1 或 999）例外，不论其占比多少。
  evidence: 概率中混有 {rows:amount} 条分数为{values:names}的样本，已就近按 0 或 1 处理。
  without_values: 概率中混有 {rows:amount} 条样本的分数是 0 到 1 之外的整数，已就近按 0 或 1 处理。
  why: 这类取值通常表示打分失败，在这里却被当成了很有把握的判断。
  fix: 为这些样本重新打分，或把该值列入模型的 `ignore`，按没有分数处理。
scores-not-normalised:
  title: 各类别分数之和不为 1
  when: 多分类时，一条样本的各类别分数之和不为 1，且无法用舍入解释。
  evidence: 每条样本的分数之和在 {lowest:metric} 到 {highest:metric} 之间。
  why: 这些分数不是概率，Brier 分数和对数损失因此没有定义；ROC AUC 要跨样本比较分数，也可能失真。
  fix: "若分数是 logit，请为模型设置 `logits: true`；否则请按行归一化，并检查是否漏了某个类别的列。"
softmax-on-multilabel:
  title: 一条样本可有多个类别，分数之和却为 1
  when: 多标签模型每条样本的各类别分数之和都是 1。
  evidence: 每条样本的各类别分数之和都是 1，像是经过了 softmax。
  why: 这样各类别会互相挤占：两个真实类别不可能同时超过 0.5，没有类别的样本也总得偏向某一类，好模型也会显得既漏报又误报。
  fix: "请对每个 logit 分别取 sigmoid，或直接给出 logit 并设置 `logits: true`。若每条样本恰有一个类别，请去掉 `task: multilabel`。"
positive-label-absent:
  title: 没有正类样本
  when: 评审所用的样本中没有正类。
  evidence: 参与评估且权重不为 0 的样本中，没有一条的标签是{label:name}。
  why: 无从证明模型能识别该类别；什么都不报的模型也会显得完美。
  fix: 检查 `positive_label` 的写法，或改用含有该类别的样本。
placeholder-label:
  title: 有标签疑似表示「未标注」
  when: 某个标签通常用来表示未标注（如从 0 编号的类别之外的 -100 或 -1），且没有模型预测过它。
  evidence: 有 {rows:amount} 条样本的标签为{label:name}，而没有模型预测过它。
  why: 这些样本被当作类别已知来评判，各项指标都会受影响。
  fix: 把它列入 `labels.ignore` 即可剔除；若它确是一个类别，请在 `classes` 中列出全部类别。

looks-multilabel:
  title: 标签像是多个类别的列表
  when: 任务不是多标签，但 `a|b` 这样的类别其实是其他类别的列表。
  evidence: "{total:amount} 个类别中有 {lists:amount} 个是其他类别的列表，例如{example:name}，像是多标签（multilabel）任务。"
  why: 每种组合都被当作单独的类别，部分判对也算全错，各项平均值因此远低于实际。
  fix: "写明 `task: multilabel`，并用 `labels.split` 指定分隔符。如果每种组合确实是一个类别，请在 `classes` 中列出。"

predictions-inverted:
  title: 预测结果正负颠倒
  when: 二分类任务中，预测列的 MCC 显著低于 0。
  evidence: MCC 为 {mcc:metric}（{low:metric} 至 {high:metric}）：把预测全部反过来，反而与标签更吻合。
  why: 标签和预测对两个类别的编码很可能相反。报告不会自动翻转，所有数字均按原始预测计算。
  fix: 核对两列中各取值的含义；若不一致，请用 `map` 转换预测值。
predictions-permuted:
  evidence@multilabel: 类别{classes:names}依次与{answers:names}的预测更吻合：调换后平均的平衡准确率将从 {before:metric} 升至 {after:metric}。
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
