title: 曲线
chance: 随机水平
operating_point: 当前阈值
break_even: 平衡点
bands: 阴影为 {level} 置信区间。
one_vs_rest: 每条曲线对应一个类别与其余类别的对比。ROC AUC 是该类样本排在其他类样本之前的概率。
some_classes: 仅绘制 {total:amount} 个类别中 F1 最低的 {count:amount} 个。
roc:
  title: ROC 曲线
  short_title: ROC 曲线
  class_title: 各类别的 ROC 曲线
  area: AUC {value}
  caption: 越靠近左上角，同样的误报能换来越多的召回。
  short_caption: 越靠左上越好，对角线为随机水平。
  class_caption: 越靠近左上角，该类越容易与其余类别区分。
  meaning: ROC AUC 为 {auc}：随机抽取一条{label:name}样本和一条其他样本，前者排名更靠前的概率为 {share:percent}（并列计一半）。
pr:
  title: 精确率–召回率（PR）曲线
  short_title: PR 曲线
  class_title: 各类别的 PR 曲线
  area: AP {value}
  caption: 选定所需的召回率，即可读出判为正类的样本中有多少是对的。
  short_caption: 越靠右上越好，圆点为当前阈值。
  class_caption: 越靠右上越好。细水平线为各类别的随机水平，即该类的占比。
  meaning: 平均精确率（AP，即 PR 曲线下面积）为 {ap}；随机排序只能得到正类占比 {chance:metric}。
  leads: 多数类是少数类的 {ratio:ratio} 倍，ROC 很难体现大类上的误报，因此以 PR 曲线为主；两者不一致时以 PR 为准。
  trust: 这里 ROC 与 PR 支持不同的模型，请以 PR 为准。
corner:
  title: ROC 曲线左上角
  caption: 同一条曲线的局部放大，假正率至 {fpr} 为止。
