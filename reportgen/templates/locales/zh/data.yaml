title: 数据
other_class: 其他
positive@binary: 正类为{label:name}。
pooled: "{label:name}由{classes:names}合并而成。"
weighted: 样本带有权重。指标、占比和混淆矩阵按权重计算，样本数则不加权。
weightless: 有 {rows:amount} 条样本的权重为 0。
count_of: "{name:name} {rows:amount} 条"
unscored_by: 没有模型输出的带标签样本：{items}。
unmatched: ID 不在标签文件中而被忽略的样本：{items}。
filtered_by_file: 模型文件中被筛选条件排除的样本：{items}。
unlabelled_cells: 缺少某个类别标签的样本只计入其他类别：{items}。
by_position: "{files:names}按行序与标签对齐。"
binned: 为节省内存，分数被分成 {bins:amount} 箱计数。由此带来的误差，ROC AUC 不超过 {auc}，平均精确率不超过 {ap}；当前阈值下的计数是精确的。
weight_share: 权重占比
account:
  title: 样本去向
  step: 环节
  read: 从标签文件读入
  recalled: 取自历史库
  unlabelled: 无标签
  unscored: 无模型输出
  tuning: 用于调阈值
  totals: 合计行
  filtered: 被筛选条件排除
  other_samples: 属于其他样本集
  evaluated: 参与评估
balance:
  title: 类别分布
  size: 规模
  extremes: 共 {total:amount} 个类别，此处为最大和最小的各四个。
  caption: 全部预测为{label:name}，准确率即有 {accuracy:percent}。
