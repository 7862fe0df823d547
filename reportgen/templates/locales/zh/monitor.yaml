kind: 模型监控报告
period: 周期
reference: 参照期
week_is: "{week} 为 {days}"
weeks_drawn: 图中各周为 {days}。
reference_column: 参照值
usual: 正常范围 {range}
alert_column: 状态
with_intervals: 各周期数值旁为 {level} 置信区间。
watched@binary: 效果告警只针对 ROC AUC、召回率和假正率{own}，其他指标不触发告警。
watched@multiclass: 效果告警只针对准确率、平衡准确率和宏平均 ROC AUC{own}，其他指标不触发告警。
watched@multilabel: 效果告警只针对微平均 F1、宏平均召回率和宏平均 ROC AUC{own}，其他指标不触发告警。
watched_own: ，以及配置中自定义的指标
alert_in_range: 告警也参考此前各期，且相对随机猜测的优势丧失过半即告警，因此数值在正常范围内时仍可能告警。
share_of: "{label:name}的占比"
more_models: 另有 {count:amount} 个模型见 report.json。
estimates: 估计值（≈）并非实测。它假定分数的含义与参照期相同，因此发现不了模型本身失效，也不用于任何评审标准。
unwatchable: 波动太大，无法监控
flagged_as: 预测为{label:name}的比例
quantity:
  rows: 样本数
  labelled: 已有标签
  labelled_share: 标签覆盖率
  positive_rate: "{positive_class}占比"
  class_share: 类别占比
  flagged_share: 判正比例
  psi: 分数漂移（PSI）
  missing_share: 缺失率
  commonest_share: 单一取值占比
kinds:
  performance: 效果
  score_drift: 分数漂移
  prevalence: 类别比例
  volume: 样本量
  no_data: 无数据
  flag_rate: 判正比例
  feature: 特征
status:
  fail: 需要处理：{what}
  count: "{count:amount} 起事件尚未恢复"
  untold: "{count:amount} 起此前未通报的事件"
  warn_story: 需要关注：{what}
  acknowledged: 仅有 {count:amount} 条已确认的告警
  not_acted_on: 未列入 `act_on` 的告警类型不会使本次运行失败。
  same_story: 另有 {count:amount} 条告警属于同一事件。
  nearly_blind: "{period} 没有告警，但监控几乎发现不了问题"
  nearly_blind_detail: 各周期波动太大，只有大幅下降才会触发告警，没有告警并不说明一切正常。
  incomplete: "{period} 的标签不全或尚未到期，暂不据此评估效果。"
  warn: 有 {count:amount} 起事件需要关注
  more: 另有 {count:amount} 条告警。
  quiet: "{period} 没有告警"
  quiet_detail: 可检验的各项中，没有一项与参照期的差异既显著又不可忽略。
  untested: "{period} 尚无标签，其效果无法检验。"
  collecting: 参照期数据仍在积累
  collecting_detail: "{period} 之前还没有完整的参照期可供比较，没有告警并不说明一切正常。"
alert:
  labels_overdue: "{period} 的标签已逾期：{reference:amount} 条样本中只有 {value:amount} 条有标签。"
  history_differs: "{period} 的数据在文件与历史库中不一致：文件中有 {value:amount} 条，历史库中有 {reference:amount} 条。本报告采用历史库的数据。"
  history_labels_differ: "{period} 的标签在文件与历史库中不一致：文件中 {value:amount} 条有标签，历史库中有 {reference:amount} 条。本报告采用历史库的数据。"
  history_scores_differ: 文件中 {period} 的分数与历史库不一致。本报告采用历史库的数据。
  kept: 以上为此前运行的数值；最新数值虽未触发告警，也不足以表明已经恢复。
  mean: 截至 {period} 的 {span:amount} 个周期，{what}平均为 {value}，参照期为 {reference}。
  in_slice: 在{where}的样本中，{sentence}
  acknowledged: 已确认，有效期至 {until}（「{reason}」）。
  no_data: "{period} 没有收到任何样本。"
  no_reference: 参照期内{model:name}的带标签样本太少，或几乎只有一个类别，即使效果下降也无法发现。
  reference_moved: 自 {period} 起有 {value:amount} 个周期缺少{model:name}的输出，这些周期已对所有模型剔除，参照期因此后移。
  unscored: "{period} 的 {reference:amount} 条样本中，有 {value:amount} 条缺少模型输出，已被剔除。"
  too_few_rows: "{period} 只有 {value:amount} 条样本，计算指标会泄露单条样本，因此未作计算。"
  early: "{period} 最先到达的标签显示{what:lower}可能变差。标签尚未到齐，数值仍可能变化。"
  labels_not_taken: "{period} 的新标签未被采用：文件中只有 {value:amount} 条样本，而历史库中有 {reference:amount} 条。"
  score_drift: "{period} 的分数分布已偏离参照期（PSI {value}）。"
  change: "{period} 的{what}为 {value}，参照期为 {reference}。"
  slide: "{what}持续变差：截至 {period} 的 {span:amount} 个周期平均为 {value}，参照期为 {reference}。"
  gated_slice_gone: "{period} 没有收到任何样本，针对该分组的评审标准无从检验。"
  gated_column_empty: "{period} 的样本中{feature:name}列全部为空，针对其分组的评审标准无从检验。"
  missing_share: "{period} 特征{feature}的缺失率为 {value}，参照期为 {reference}。"
  commonest_share: "{period} 特征{feature}只剩一个取值，而参照期内并非如此。"
  lost_lead: 相对随机猜测的优势已丧失过半。
incident:
  name: 事件 {number:amount}
  is_open: 未恢复
  is_over: 已结束
  open: 该事件始于 {opened}，至今未恢复。
  closed: 该事件始于 {opened}，已于 {closed} 恢复。
  untold: 该事件始于 {opened}，已于 {closed} 恢复，但此前的运行未曾通报。
  ended: 该事件从 {opened} 持续到 {closed}。
  no_recovery: 此后的周期均未表明已经恢复。
  more: 另有 {count:amount} 起事件。
where:
  value: "{column}为{value}"
  empty: "{column}为空"
since:
  unclear: 自 {since} 起持续至今。
  step: 这是一次突变，自 {since} 起持续告警。
  slide: 这是逐步形成的，自 {since} 起持续告警。
  new_slide: 这是逐步形成的。
story:
  early: 早期标签显示性能可能下降
  model_worse: "{model}{place}效果变差"
  mix_moved: 分组构成变了，各组内效果未见下降
  population_moved: 客群变了，模型效果未见下降
  unclear: "{moved}{place}发生偏移"
  place: 在{where}的样本上
  chief_place: 主要在{where}的样本上
  version: "{name}上线后{moved}"
  population_moved_unseen: 客群变了，效果即使下降也未必能发现
  a_model: 有模型
  scores: 分数
  classes: 类别比例
  feed_broken: 特征的数据源{place}出了故障
  labels_changed: 标签变了，分数一如往常
  flags: 判正比例
diagnosis:
  model_worse: 模型效果变差，且无法用分组构成的变化来解释。
  mix_moved: 各分组内的效果未见下降。
  population_moved: 实测效果没有下降到触发告警的程度。
  unclear: 现有标签还不足以判断效果是否下降。
  feed_broken: 有特征变为恒定值或缺失，问题多半出在数据源，而非模型。
  labels_changed: 分数一如往常，类别比例却变了，问题多半出在标签，而非模型。
cause:
  heading: 可能原因
  title: 可能的原因（按可能性排序）
  note: 这些变化同时出现，只是线索，并非定论。
  fell: "{what}下降"
  rose: "{what}上升"
  drifted: 分数发生偏移
  slice: 自 {since} 起，{where}的样本{moved}。
  slice_and_feature: 自 {since} 起，{where}的样本{moved}；在这些样本中，{feature}。
  all_rows: 自 {since} 起，整体{moved}。
  all_rows_and_feature: 自 {since} 起，整体{moved}；同时，{feature}。
  version: 这正是版本{name}上线的时间。
  mix: 自 {since} 起{moved}，同期{column}的构成发生了变化。
  evidence: 这只是线索，并非定论。
  none: 所监控的特征中没有明显异常。
  unlisted: 把模型的输入列入 `monitor.features`，即可看出是哪一个变了。
  split: 全部样本的{what}变化了 {total}，其中 {mix} 来自{column}的构成变化，{within} 来自各分组内部。
  figure: 变化出在哪里
  by: "{what}（按{column}）"
  on_all_rows: "{what}（全部样本）"
  see_slice: 图中对比了{where}的样本与其余样本。
  see_feature: 柱形为{feature}各取值的样本占比，窄柱是当前，宽柱是参照期。
  broke: 数据源出现故障
shift:
  constant: "{feature}现在恒为{value}"
  missing: "{feature}的缺失率现为 {share:percent}，参照期为 {before:percent}"
  new_category: "{feature}出现了{value}等新取值，占 {share:percent}"
  distribution: "{feature}的分布已偏移（PSI {psi:metric}）"
sight:
  heading: 检出能力
  fall: "{what}下降 {size}"
  rise: "{what}上升 {size}"
  seen: 就全部样本而言，{changes}，各有八成把握在当期触发告警；更小的变化可能发现不了。
  blind: 监控几乎发现不了问题：即使模型在全部样本上丧失一半的区分能力，也可能没有告警。
version:
  heading: 版本
  title: 各版本
  began: "{name}自 {first} 起接替{previous}。"
  ran: "{name}在{previous}之后上线，从 {first} 运行至 {last}。"
  shared: 自 {first} 起{name}并行，此前只有{previous}。
  compared: 上线以来平均来看，{changes}。
  change: "{what}为 {value}（此前 {previous}，{outcome}）"
  not_tested: 未检验
  better: 变好
  worse: 变差
  no_clear_change: 无明显变化
  no_labels: 标签尚少，还无法比较。
  old_reference: 在它有自己的参照期之前，效果和判正比例仍与原参照期比较，分数不做漂移检验。
  own_reference: 它自己的参照期为 {first} 至 {last}。
  note: 括号内是该版本接手时的参照值。▲ 表示变好，▼ 表示变差，≈ 表示无明显变化。
  held_back: 它不如接手时的参照值；在这一变化得到确认之前，仍与原参照期比较。
  awaits_labels: 在它最初几期的标签表明效果没有变差之前，效果和判正比例仍与原参照期比较。
slices:
  heading: 分组
  title: 各分组与自身参照值的对比
  column: 分组
  vanished: 已消失：{slices}。
  vanished_one: "{where}的样本（自 {since} 起，原占参照期样本的 {share:percent}）"
  appeared: 新出现且没有参照值可比：{slices}。
  appeared_one: "{where}的样本（自 {since} 起，占 {share:percent}）"
  note: 括号内是该分组自身的参照值。小分组会合并若干周期，样本足够时才给出数值。
  figure: 各分组的逐期表现
  see: 有告警的分组排在最前，其次是样本最多的分组。各图纵轴刻度不同。
features:
  title: 特征与参照期的对比
  column: 特征
  largest: 无告警时的最大值
  missing: 缺失率
  other_bin: 其他
  missing_bin: 缺失
  note: 以上基于全部样本。特征变为恒定值或缺失时会告警，一般的漂移不会。
history:
  heading: 历史库
  none: 未设置。在两次运行之间结束的事件不会使运行失败，未送达的消息不会补发，文件删除后相应周期也随之丢失。请设置 `monitor.history`。
  new: 本次运行新建了历史库；如果此前已有历史库，说明没有找到它。
  counted: 因此参照期取自文件中最早的 {first} 至 {last}，无论模型当时是否正常。
  use_dates: 把 `monitor.reference` 写成日期范围即可将其固定。
labels:
  not_due: "{period} 的标签尚未到期，{rows:amount} 条样本中目前有 {labelled:amount} 条有标签。"
  overdue: "{period} 的标签已到期，但 {rows:amount} 条样本均无标签。"
  heading: 标签情况
  complete: "{period} 共 {rows:amount} 条样本，其中 {labelled:amount} 条有标签。"
  all_labelled: "{period} 共 {rows:amount} 条样本，均有标签。"
  provisional: "{period} 为暂定结果：{rows:amount} 条样本中有 {labelled:amount} 条已有标签，标签补齐后会重新计算。"
  empty: "{period} 没有样本。"
  unlabelled: "{period} 为暂定结果：{rows:amount} 条样本均尚无标签，标签到达后会重新计算。"
  recalled: 文件中 {period} 的样本已不完整，其数值来自历史库，因此没有曲线和分组。
  outdated: 历史库中 {period} 的记录对应其他模型、阈值或置信水平，须提供该周期的完整样本才能评估。
  judged: 效果、评审标准和各项检查均以 {period} 为准。
  set_due: 设置 `monitor.labels_due` 后，标签逾期时会告警。
  never: 尚无带标签的周期，无法评估效果。
next:
  labels_overdue: 检查回传标签的任务；如果标签通常就这么晚，请相应设置 `monitor.labels_due`。
  history_differs: 如果文件是对的，请加上 --restate {period} 重新运行；否则请更正文件。
  untold: 请查明 {since} 发生了什么，以及当时的决策是否需要复核。下次运行不会再因此失败。
  nearly_blind: 加长周期、增加标签或延长参照期，才能发现较小的下降。
  acknowledged: 目前无需处理。{until} 之后该告警将重新生效。
  feature_and_slice: 先排查{where}的样本中，{feature}的数据源在 {since} 有何变动，再考虑重新训练。
  feature: 先排查{feature}的数据源在 {since} 有何变动，再考虑重新训练。
  slice: 先排查{where}的样本中，输入或标注在 {since} 有何变动，再考虑重新训练。
  version: 检查阈值是否适合{name}的分数。若变化符合预期，请确认该告警；否则请回退到之前的版本。
  mix_moved: 确认新的分组构成是否符合预期。若将持续，请调整参照期，并考虑针对占比上升的分组改进模型。
  population_moved: 确认这一变化是否符合预期、阈值是否仍然合适。若将持续，请确认该告警或调整参照期。
  nothing: 目前无需处理。
  no_alert: 没有需要处理的告警。
  labels: 目前无需处理，标签到达后请重新运行。
  no_data: 检查产出分数的任务，以及配置中的路径。
  no_reference: 把 `monitor.reference` 改为所有模型在各类别上都有足够带标签样本的日期范围。
  reference_moved: 用单独的配置监控新模型，或把 `monitor.reference` 写成日期范围。
  unscored: 检查产出分数的任务。
  too_few_rows: 检查数据来源，或把 `every` 改为更长的周期。
  labels_not_taken: 提供该周期的全部样本，没有标签的留空即可。
  performance: 先从趋势和错误分析中确认问题始于何时、出在何处，排查输入或标注是否有变，再考虑重新训练。
  volume: 检查数据是否丢失或重复，或确认流量确有变化。
  prevalence: 检查客群或标注口径是否改变，以及阈值是否仍然合适。
  score_drift: 检查输入、客群或模型版本是否有变。仅凭漂移不能说明效果下降。
  gated_slice_gone: 检查该分组的数据是否丢失；若该分组确已不存在，请确认该告警或调整参照期。
  gated_column_empty: 检查写入该列的任务。
  labels_changed: 先检查回传标签的任务和标注口径，再怀疑模型。
  flag_rate: 检查输入、客群或模型版本是否有变，以及下游能否应对判正数量的变化。
legend:
  version: 新版本：{names}
  other_slices: 其余样本
  usual: 正常范围
  alert: 告警
  provisional: 标签不全
  estimated: 估计值
  break: 阈值变更
  limit: 低于此线可忽略
alerts:
  table_title: 事件及其告警
  title: 告警
  kind: 类型
  intro: 既显著又不可忽略的变化会触发告警并开启一起事件，只有出现恢复的证据，事件才会结束。未恢复的事件排在最前，每起事件下列出各监控项最近的一条告警。
trends:
  title: 趋势
  reference: 参照期为 {first} 至 {last}，共 {rows:amount} 条样本，其中 {labelled:amount} 条有标签。
  intro: 正常范围指与参照期相似的周期应落入的范围，严格程度与告警一致：默认设置下，约 99.8% 或更多的此类周期会落在其中。周期按 {timezone} 时区划分。
  model: 模型的逐期表现
  data: 数据的逐期变化
  see: 留意超出正常范围或逐渐逼近边界的点。
  too_wide: 以下各项波动太大，无法监控，因此没有正常范围：{names}。
  outages: "{periods} 与参照期的其余周期明显不同，未计入{names}的正常范围。"
periods:
  title: 近期各周期
  in_reference: 参照期
  provisional: 暂定
  from_history: 来自历史库
drift:
  title: 分数漂移
  intro: 群体稳定性指数（PSI）衡量分数分布相对参照期的偏移，0 表示没有偏移，计算时无需标签。PSI 显著且不低于 {limit:exact} 时告警。
  figure: "{period} 的分数分布"
  caption: PSI 为 {psi:metric}。没有漂移时，折线应与参照期的阴影重合。
  axis: 分数（按参照期分箱）
  classes: 预测类别（按顺序）
  share: 样本占比
index:
  updated: 全部报告 · 更新于 {date}
  latest: 最新报告（{period}）
  all: 全部周期
  files: 文件
  note: 每行给出该周期的事件和告警，以目前所知为准。报告已过时或没有报告的周期，请看最新报告。
  opened: 新事件
  still_open: 自 {since} 起未恢复
  outdated:
    labels: 已过时：此后又有标签到达
    rows: 已过时：样本有变动
    alerts: 已过时：告警有变动
    unknown: 可能已过时
models:
  title: 模型监控总览
  as_of: 截至 {date}
  fail: 需要处理：{total:amount} 个模型中的 {count:amount} 个
  warning: 需要关注：{total:amount} 个模型中的 {count:amount} 个
  pass: 没有需要处理的模型
  order: 每行是一个模型的最新报告，问题最严重的排在最前。
  behind: "{date} 之后未再运行"
