title: 公平性
intro: 有利结果指被预测为{favourable:name}，获选率是群体中得到该结果的比例，基础率是实际为{label:name}的比例。小群体的区间很宽，只标为不确定，不判为不公平。
means:
  selection_ratio: 该群体的获选率除以参照群体的获选率。低于 0.8，说明其得到有利结果的机会不足参照群体的五分之四。
  recall_gap: 该群体的召回率减去参照群体的召回率。小于 0，说明其中实际为{label:name}的人更容易被漏掉。
  fpr_gap: 该群体的假正率减去参照群体的假正率。大于 0，说明其成员更容易被误判为{label:name}。
  precision_gap: 该群体的精确率减去参照群体的精确率。小于 0，说明对其成员作出的{label:name}预测更不可靠。
trade_off: 各群体基础率不同时，只要模型会出错，这些差距就不可能同时为零；以哪一项为重，取决于模型的用途。以上数字以标签无误为前提，不构成法律意见。
method: 比率采用 Wilson 区间，差值采用 Newcombe 区间，比值采用 Koopman 区间；如有权重或聚类，均已计入。
rates: 按{column:name}划分的各项比率
unlabelled: 样本数和获选率包含 {rows:amount} 条无标签样本，其余比率只依据有标签的样本。
positive: 正类
base_rate: 基础率
selection_rate: 获选率
given: 预测为{label:name}
figure: "{column:name}各群体与{reference:name}的对比"
no_reference: "{column:name}各群体（本期没有参照群体的样本）"
disadvantaged: 有 {count:amount} 个群体的获选率之比低于 0.8，且无法用偶然解释。
none: 未发现获选率之比确实低于 0.8 的群体。
favoured: 参照群体自身的获选率不足{groups:names}的五分之四。
guide: 竖线为 0.8。
standing:
  reference: 参照群体
  disadvantaged: 不足五分之四
  favoured: 更受优待
  too_small: 不确定：样本过少
  uncertain: 不确定：可能出于偶然
