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
  title: 分数列疑似错位
  when: 多分类任务中，分数列与类别换一种对应方式后，与标签的吻合度明显更高。
  evidence: 类别{classes:names}依次与{columns:names}的分数列更吻合：调换后平均召回率将从 {before:metric} 升至 {after:metric}。
  why: 列顺序一旦弄错，好模型也会显得很差，这些类别的指标全部失真。
  fix: 核对 `scores`；若为向量列，还要核对 `classes` 的顺序。
