title: 错误分析
caught: 命中
missed: 漏报
false_alarms: 误报
false_alarm: 误报
cleared: 正确排除
invalid: 无效回答
weight: 权重
matrix:
  title: 混淆矩阵
  short_caption: 按行内占比着色。
  caption: 对角线为判对，其余为判错。按行内占比着色，少数类才不会被淹没。
  invalid_as_wrong: 不属于任何类别的回答按判错计入。
  last_column: 最后一列是不属于任何类别的回答。
  weighted: 单元格为权重之和。
  rounded: 单元格经过舍入（k 为千，M 为百万，B 为十亿），完整值见 report.json。
  too_large: "{classes:amount} 个类别的混淆矩阵一页放不下，见 report.json。"
mistakes:
  title: 最常见的错误
  short_caption: 占比以实际类别为分母。
  caption: 占比以实际类别为分母。相互混淆的两个类别，可能本身难以区分，也可能难以标注。
top_score:
  title: 判对与判错时的最高分
  caption: 每组合计 100%。若判错时分数明显更低，可把低分样本转交人工。
  axis: 样本的最高分
  share: 组内占比
  right: 判对
  wrong: 判错
