title: 拒答
as_errors: "{model:name}回答了 {coverage:percent} 的样本，其中 {accuracy:percent} 判对；其他指标把拒答按判错计入。"
into_class: "{model:name}自行回答了 {coverage:percent} 的样本，其中 {accuracy:percent} 判对；其余样本按预测为{label:name}计入。"
all: "{model:name}回答了全部样本，其中 {accuracy:percent} 判对。"
none: "{model:name}对全部样本都拒答。"
curve: 准确率与覆盖率
caption: 置信度下限越高，回答的样本越少，对应曲线上越靠左的位置。圆点为当前设置。
limits: 不同下限的效果
below: 低于此值拒答
picking: 在这些样本上挑选的下限，效果会略显乐观，请另用一批样本确认。
in_matrix: 此处拒答按判错计入。
among_errors: 它对 {share:percent} 的样本拒答，这些样本按判错计入。
# 类别之外的回答。
column: {abstained: 拒答, invalid: 无效回答, both: 拒答或无效}
last_column:
  abstained: 最后一列是拒答。
  invalid: 最后一列是无效回答，即不属于任何类别的回答。
  both: 最后一列包括拒答（占样本的 {abstained:percent}）和无效回答（{invalid:percent}）。
commonest:
  abstained: 最常见的是对{actual:name}拒答（占该类的 {share}）。
  invalid: 最常见的是对{actual:name}给出无效回答（占该类的 {share}）。
  both: 最常见的是对{actual:name}拒答或给出无效回答（占该类的 {share}）。
