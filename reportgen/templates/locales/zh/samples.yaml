title: 样本集对比
sample: 样本集
positives: "{positive_class}"
rate: 及占比
change: 变化
roles: {judged: 验证样本, reference: 基准样本}
tuned: 用于选阈值
partly_tuned: 部分用于选阈值
judged: 各项结果与结论均基于样本集{sample:name}。
reference: 指标变化和 PSI 以{sample:name}为参照。
same_threshold@binary: 每个模型在各样本集上使用同一阈值。
intervals: 指标下方为 {level} 置信区间。
change_note: 变化为本样本集的值减去基准样本的值。
independent: 置信区间假定各样本集相互独立。
left_out: "{sample:name}的各项指标不含{causes}。"
unlabelled: "{rows:amount} 条无标签的样本"
unscored: "{rows:amount} 条缺少模型输出的样本"
tuning_note: 在用于选阈值的样本上，该阈值下的指标会偏乐观。
roc:
  title: 各样本集的 ROC 曲线
  caption: 曲线越接近，模型的排序能力在各样本集之间越稳定。
pr:
  title: 各样本集的 PR 曲线
  caption: 精确率还会随正类占比变化，请先比较各样本集的正类占比。
psi:
  title: PSI 分箱明细
  intro: 群体稳定性指数（PSI）衡量模型输出相对基准样本的偏移，凡有分数的样本不论有无标签都计入，按基准样本的十分位数分箱。每箱的贡献为 (a − b) × ln(a / b)，其中 a、b 分别是该箱在本样本集和基准样本中的占比。仅作经验参考：低于 0.1 为稳定，高于 0.25 为明显偏移。
  of: {score: 分数, top-score: 最高分, answer: 预测类别}
  between: "{low} 至 < {high}"
  no_class: （拒答或无效）
  rows_and_share: 样本数、占比
  total: 合计
  empty_bin: "* 空箱按半条样本计；在两个样本集中都为空的箱不计入。"
  weighted: 占比按权重计算。
  other_samples: 其余样本集的分箱见 report.json。
table_title: 各样本集上的结果
carry:
  heading: 过拟合
  folds: 仅凭交叉验证，无法判断模型是否过拟合、跨时间是否稳定。如需判断，请用 `samples` 提供训练样本和跨时间样本。
  one: "{who}{first}"
  two: "{who}{first}，{second}"
  with_values: "{answers}：{metric}在{values}。"
  value: "{sample:name}上为 {value}"
  overfit:
    falls: 存在过拟合
    may_fall: 可能存在过拟合
    unsure: 未见明显过拟合
    holds: 没有过拟合
  later:
    falls: 跨时间效果下降
    may_fall: 跨时间效果可能下降
    unsure: 跨时间效果未见明显下降
    holds: 跨时间效果稳定
  both:
    falls: 存在过拟合或跨时间效果下降
    may_fall: 可能存在过拟合或跨时间效果下降
    unsure: 未见明显过拟合，跨时间效果也未见明显下降
    holds: 没有过拟合，跨时间效果稳定
  other:
    falls: 在{end:name}上效果下降
    may_fall: 在{end:name}上效果可能下降
    unsure: 在{end:name}上效果未见明显下降
    holds: 在{end:name}上效果稳定
  only_overfit: 样本集名称中没有跨时间样本，因此无法判断跨时间是否稳定。
  only_later: 样本集名称中没有训练或开发样本，因此无法判断是否过拟合。
  only_other: 样本集名称中既没有训练样本，也没有跨时间样本，因此无法判断是否过拟合、跨时间是否稳定。
