title: 附录
definitions: 指标定义
cells: TP 为命中的正类，FN 为漏报，FP 为误报，TN 为正确排除的负类。
method: 方法
intervals_off: 配置中关闭了置信区间；各项检查和评审标准所需的区间仍照常计算。
paper:
  rows: 我们在 {rows:amount} 条有标签的样本上评估了 {models:amount} 个模型。
  level: 置信水平为 {level}；区间只反映抽样的随机性，不包含数据变化或重新训练带来的波动。
  independent: 假定各样本相互独立。
  clusters: 样本分属 {clusters:amount} 个聚类，各方法均以聚类为单位：影响函数在聚类内求和，Bootstrap 按聚类抽样，计数则折算为等效的独立样本数。
  weights: 样本带有权重，区间按有效样本量计算。
  metrics: 各指标的区间按以下方法计算：{methods}。
  differences: 与基线模型的差值按样本配对：{methods}。
  clause: "{metrics}（{method}）"
  separator: ；
  holm: 多个模型的检验用 Holm 法校正。
  resamples: 混淆矩阵计数的 Bootstrap 重抽样 {resamples:amount} 次，随机种子为 {seed}。
  binned: 曲线的置信带和所调阈值的区间在分箱后的分数上用 Bootstrap 得出，重抽样次数较少。
  software: 分析使用 reportgen {version} 完成。
for_metrics: 各模型的置信区间
for_differences: 差值（按样本配对）
methods:
  wilson: Wilson 得分区间
  wilson-conservative: 保守的 Wilson 区间，因常规方法会退化为一个点
  delong: DeLong 标准误
  delong-logit: DeLong 标准误，在 logit 尺度上构造区间
  delta: 基于影响函数的 Delta 方法
  delta-logit: 基于影响函数的 Delta 方法，在 logit 尺度上构造区间
  delta-log: 基于影响函数的 Delta 方法，在对数尺度上构造区间
  delta-wilson: 基于影响函数的 Delta 方法，按 Wilson 区间的形式构造
  delta-conservative: Delta 方法，因计数无法反映各类分数的相关性，区间已放宽
  bootstrap: 对混淆矩阵计数做贝叶斯 Bootstrap
  bootstrap-score: 对混淆矩阵计数做贝叶斯 Bootstrap 和得分检验，取较保守的结果
  bootstrap-tuned: 在常规方法的基础上放宽：每次 Bootstrap 重抽样都重新选择阈值
  bootstrap-rows: 对样本重抽样 1,000 次的百分位自助法
  score: 均值的得分区间，已考虑金额分布的偏斜
  mean-of-groups: 各组或各折的均值，按其离散程度构造 t 区间，有共用样本时相应放宽
  random-effects: DerSimonian–Laird 随机效应模型（有界指标在 logit 或对数尺度上汇总），区间用 Hartung–Knapp 法
  mcnemar: McNemar 精确检验，区间用 Tango 得分法
inputs: 输入与版本
file: 文件
at_version: "{name}（版本 {version}）"
no_hash: 无法获取
created: 生成时间
config_file: 配置文件
versions: 版本
verify: 把 report.json 或 PDF（内附 report.json）交给 `reportgen verify`，即可根据这些输入重新计算并核对。
attachment: 本报告的全部数值与设置
config: 与默认值不同的设置
inputs_title: 读取的数据
