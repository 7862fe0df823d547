title: 评审标准
all: 评审标准明细
intro: 未达标的检查排在最前，其次是证据不足的检查。比较时使用未舍入的数值。
result: 结果
gate: 评审标准
measured: 实测值
of_class: "{label:name}的{metric}"
in_slice: "{column:name}为{value:name}时的{metric}"
in_every_slice: "{column:name}各分组的{metric}"
in_sample: "样本集{sample:name}上的{metric}"
psi: PSI
ranges: "{column:name}是按区间检验的，个别未达标的取值可能被掩盖。"
ranges_fix: "如需逐值检验，请在评审标准中添加「each: true」。"
not_tested: 无法检验
untested: 因{cause}，{subject}无法检验。
missing:
  outputs: "{rows:amount} 条样本没有可用的模型输出，且足以改变结果"
  at_worst: "{cause}，最不利时为 {worst}"
  labels: "{rows:amount} 条无标签样本可能与其余样本不同，且足以改变结果"
  slices: "{rows:amount} 条样本的{column:name}没有取值，且足以改变结果"
  slice_emptied: 该分组的 {rows:amount} 条样本全都缺少标签或模型输出
  slice: 该分组有 {share:percent} 的样本缺少模型输出
  class: 类别{label:name}有 {share:percent} 的样本缺少模型输出
cautious_bound: 最低可能为 {tested}
cautious_note: 「最低可能」低于置信区间的下限，因为它还考虑了样本中可能没有出现、而模型会判错的少见情形。
all_skipped: 所有分组都太小，无法检验
requirement: "{subject}{demand}"
demand:
  min: 不低于 {limit}
  max: 不高于 {limit}
  max_drop: 比{baseline:name}至多差 {limit}
  previous: 比上一版本至多差 {limit}
  sample: 比样本集{sample:name}至多差 {limit}
whole_interval: "{demand}（整个置信区间均须满足）"
worse_end: 区间最差端 {tested}
undefined: 因{cause}，{subject}无定义，该项不通过。
outcome:
  metric:
    value: "{subject}为 {value}，标准要求{demand}。"
    interval: "{subject}为 {value}，区间最差端为 {tested}，标准要求{demand}。"
  fall:
    value: "{subject}的变化为 {value}，标准要求{demand}。"
    interval: "{subject}的变化为 {value}，区间最差端为 {tested}，标准要求{demand}。"
  difference:
    value: "{subject}与基线之差为 {value}，标准要求{demand}。"
    interval: "{subject}与基线之差为 {value}，区间最差端为 {tested}，标准要求{demand}。"
    cautious: "{subject}与基线之差为 {value}，最低可能为 {tested}，标准要求{demand}。"
more: 另有 {count:amount} 项检查未在此列出，其中 {failed:amount} 项未能通过。
more_passed: 另有 {count:amount} 项检查已达标，未在此列出。
skipped: 样本过少而未单独检验的分组
skipped_count: 有 {count:amount} 项检查因分组样本过少而跳过。
rows_needed: 所需样本数
too_few: 该分组有 {rows:amount} 条样本，标准要求至少 {needed:amount} 条。
restated: "正类占 {rate:percent} 时的{metric}"
in_small_slices: "{column:name}的 {count:amount} 个小分组合并后的{metric}"
status:
  not_shown: 证据不足
  not_shown_first: 证据不足。
  amber: 未达标
not_shown: 但因{cause}，尚不能下结论。
reasons:
  one-slice: "{column:name}未能真正划分样本（只有一个可检验的分组，或没有取值的样本中可能藏有其他分组）"
  rows-repeated: 重复的样本被当作了独立的证据
  small-groups: 各组样本太少，该指标有偏
  scores-binned: 数值与门限的差距小于分数分箱带来的误差
  without_bias: "{cause}（实际可能为 {worst}）"
needs: 该项标准需要{cases}，现有 {found:amount}。
would_settle: 约需{cases}才能下结论，现有 {found:amount}。
too_close: 实测值过于接近限值，增加样本也难以下结论。
counts: "{counted:amount}/{rows:amount}"
change: 从 {before} 变为 {after}
interval: "{low} 至 {high}"
unit:
  rows: "{count:amount} 条样本"
  effective_rows: "{count:amount} 条有效样本"
  distinct_rows: "{count:amount} 条不重复的样本"
  clusters: "{count:amount} 个簇"
cases:
  positives: "类别{label:name}的{rows}"
  negatives: "类别{label:name}以外的{rows}"
  flagged: "预测为{label:name}的{rows}"
  unflagged: "未预测为{label:name}的{rows}"
  in_brief: "{label:name}{rows}"
  all_of_any: "{rows}"
  positives_of_any: "类别参与平均的{rows}"
  flagged_of_any: "预测类别参与平均的{rows}"
  answered_of_any: "已作答的{rows}"
  errors_of_any: "判错的{rows}"
  previous: "上一份报告中{cases}"
  among: "参照{name:name}中{cases}"
table_title: 各项检查与限值
crosses: 其置信区间（{low} 至 {high}）跨过了限值。
baseline:
  heading: 基线
  misses: 若按同样的标准，{baseline:name}有 {count:amount} 项不达标。
