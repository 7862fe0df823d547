title: 错误分析
caught: 命中
missed: 漏报
false_alarms: 误报
false_alarm: 误报
cleared: 正确排除
weight: 权重
matrix:
  title: 混淆矩阵
  short_caption: 按行内占比着色。
  caption: 对角线为判对，其余为判错。按行内占比着色，少数类才不会被淹没。
  invalid_as_wrong@binary: 不属于任何类别的回答按判错计入。
  weighted: 单元格为权重之和。
  rounded: 单元格经过舍入（k 为千，M 为百万，B 为十亿），完整值见 report.json。
  too_large: "{classes:amount} 个类别的混淆矩阵一页放不下，见 report.json。"
mistakes:
  title: 最常见的错误
  title@multilabel: 漏报时误报了什么
  short_caption: 占比以实际类别为分母。
  short_caption@multilabel: 占被漏报类别的比例。
  caption: 占比以实际类别为分母。相互混淆的两个类别，可能本身难以区分，也可能难以标注。
  caption@multilabel: 漏报一个类别、同时误报另一个类别的样本，占被漏报类别的比例。双向都出现的一对类别，可能难以区分，或难以标注。
  actual: 实际
  actual@multilabel: 漏报
histogram:
  title: 各类别的分数分布
  title@multiclass: 判对与判错时的最高分
  caption: 每类合计 100%。两者重叠的部分，任何阈值都无法分开。
  caption@multiclass: 每组合计 100%。若判错时分数明显更低，可把低分样本转交人工。
  first_bin: 最左一柱包含低于 {edge:amount} 的全部分数。
  axis: 分数
  axis@multiclass: 样本的最高分
  log_axis: 分数（对数刻度）
  share: 类内占比
  share@multiclass: 组内占比
  right: 判对
  wrong: 判错
all_models_title: 各模型的判对与判错数
