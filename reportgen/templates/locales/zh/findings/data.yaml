rows-dropped:
  title: 有样本被剔除
  when: 样本没有标签、其 ID 不在标签文件中，或是表格的合计行。
  evidence: 共剔除 {rows:amount} 条：{causes}。
  with_spellings: 写作{spellings:names}的标签被当作缺失值；若它是一个类别，请在配置项「classes」中列出全部类别。
  unlabelled: 无标签的 {rows:amount} 条
  unmatched: ID 不在标签文件中的 {rows:amount} 条
  totals: 合计行 {rows:amount} 条
  why: 若这些样本与其余样本不同，指标就不能代表总体。
  fix: 查明缺少标签的原因，补齐标签，或对本条作出说明。
labels-not-random:
  with_of_class: 这些样本缺少的是类别{of_class:name}的标签。
  title: 标签可能不是随机缺失的
  when: 无标签样本在预测、分数、分组或收益金额上与其余样本有显著差异。若这些样本的标签足以改变某项评审标准的结果，则记为错误；此时即使只是样本太少、无法证明两者相似，也会提示。
  evidence: "{rows:amount} 条无标签样本中，有 {share:percent} {kind}，有标签样本中这一比例为 {labelled_share:percent}。"
  without_share: "{rows:amount} 条无标签样本足以改变评审标准的结果，但其数量太少或预测过于单一，无法证明它们与其余样本相似。"
  with_sample: 涉及的样本集为{sample:name}。
  kind:
    label: 被预测为{label:name}
    slice: 的{column:name}为{slice:name}
    slice_and_label: 的{column:name}为{slice:name}且被预测为{label:name}
    from_score: 的分数不低于 {from_score}
    to_score: 的分数低于 {to_score}
    from_score_and_to_score: 的分数不低于 {from_score} 且低于 {to_score}
    label_and_from_score: 在{label:name}上的分数不低于 {from_score}
    label_and_to_score: 在{label:name}上的分数低于 {to_score}
    label_and_from_score_and_to_score: 在{label:name}上的分数不低于 {from_score} 且低于 {to_score}
    from_stake: 在{payoff:name}中涉及的金额不低于 {from_stake:amount}
    no_amount: 缺少{payoff:name}所需的金额
    unscored: 同时缺少模型输出
  why: 指标只依据有标签的样本；若缺标签的恰是模型判错的样本，指标就会虚高。
  fix: 补齐这些标签。若它们本就不应参与评估，请用 `where` 排除，或给它们标上 `labels.ignore` 中列出的值。
labels-merged:
  title: 同一类别的不同写法已合并
  when: 同一列中，一个类别有多种写法。
  evidence: "{file:name}的{column:name}列中，{spellings:names}均按{label:name}处理。"
  why: 写法不一往往说明数据来源不一。若它们其实是不同类别，指标就是错的。
  fix: 清洗该列，或在 `classes` 中分别列出这些写法。
rows-unscored:
  title: 部分带标签样本没有分数
  when: 某个模型对部分带标签样本没有给出分数，或其文件中缺少这些样本；按样本数或权重计，超过任一类别的 5% 时为错误。
  evidence: 有 {rows:amount} 条带标签样本（{share:percent}）没有输出，各表已对所有模型统一剔除。
  with_label: "按样本数或权重计，{label:name}因此少了 {class_share:percent}。"
  why: 模型打不出分的往往是难样本。因此，即使这些样本全按最不利的情形计，该模型也须达标；其他模型则按各自的全部样本检验。
  fix: 按线上的兜底逻辑为每条样本打分，并检查 ID 是否匹配。若这些样本本就不在适用范围内，请确认此项发现，之后只检验其余样本。
paired-by-position:
  title: 样本是按行序对齐的
  when: 标签与预测在不同文件中，且没有配置 `id`。
  evidence: "{files:names}的 {rows:amount} 条样本按行序与标签对齐。"
  why: 任一文件只要经过排序或筛选，对应关系就会出错，而且无从察觉。
  fix: 在两个文件中都保留 ID 列，并配置为 `id`。
few-examples:
  title: 有类别样本过少
  when: 某类别不足 30 条样本；配置了 `cluster` 时，则是不足 30 个簇。
  evidence: "{label:name}只有 {rows:amount} 条样本。"
  of_clusters: "{label:name}的样本只来自 {clusters:amount} 个簇。"
  several: 共有 {count:amount} 个类别的数量不足 30。
  why: 样本这么少，一条样本就能让该类的指标变动好几个百分点。
  fix: 以置信区间而非点估计为准，并为该类补充标注。
miscalibrated:
  title: 概率未校准
  when: 预测概率与实际发生率的差异既显著又不可忽略；或正类实际总数显著偏离预期总数，且相差超过 15%。
  evidence: 校准误差为 {ece:metric}。模型给出 {predicted:percent} 时，实际发生率为 {observed:percent}。
  with_ratio: 总体上，正类实际数是按概率预期的 {ratio:metric} 倍。
  with_prevalence: 以上均按预期正类占比 {prevalence:percent} 计算。
  why: 排序也许没问题，但分数不能当作概率解读，也不能用来计算期望代价。
  fix: 在留出集上重新校准（Platt 缩放或保序回归），或只把分数用于排序。
slice-miscalibrated:
  title: 同样的分数在某分组中对应不同的风险
  when: 某分组的实际结果与分数相同的其余样本不同，且偏离其分数 15% 以上，两项差异均显著（已考虑分组数量）。
  evidence: "{column:name}为{slice:name}的分组（{rows:amount} 条）中，{label:name}占 {observed:percent}；模型预期为 {predicted:percent}，分数相同的其余样本为 {others:percent}。"
  without_predicted: "{column:name}为{slice:name}的分组（{rows:amount} 条）中，{label:name}占 {observed:percent}，而分数相同的其余样本为 {others:percent}。"
  without_label: "{column:name}为{slice:name}的分组（{rows:amount} 条）错误率为 {observed:percent}，而置信度相同的其余样本为 {others:percent}。"
  several: 该列共有 {count:amount} 个分组校准有偏。
  why: 分组里含有分数没有反映的信息，同一个阈值在不同分组中对应的风险并不相同。
  fix: 先核对该分组的输入和标签口径是否与其他分组一致；若一致，请按分组重新校准，或为模型补上缺少的特征。

slice-underperforms:
  title: 有分组表现偏弱
  when: 某分组比其余样本差，且差异显著（已考虑分组数量）、不可忽略。若差距可由该分组自身的风险解释，则仅作提示。
  evidence: "{column:name}为{slice:name}的分组（{rows:amount} 条）{metric}为 {value:metric}，其余样本为 {others:metric}。"
  several: 该列共有 {count:amount} 个分组偏弱。
  why: 整体指标掩盖了效果较差的群体。
  fix: 排查该分组的数据和错例，改进模型或注明局限；可用带 `slice` 的评审标准持续把关。
  explained:
    title: 分组的差距可由其自身风险解释
    evidence: "{column:name}为{slice:name}的分组（{rows:amount} 条）{metric}为 {value:metric}，其余样本为 {others:metric}。这一差距可由其自身风险解释：按其分数推算应为 {expected:metric}。"
    several: 该列共有 {count:amount} 个分组属于这种情况。
    why: 即使每个分数都准确，风险不同的群体错误率也会不同。
    fix: 这一差距并不说明分数有问题。若各分组的错误率必须相近，应从阈值入手，并用带 `slice` 的评审标准把关。

few-clusters:
  title: 群组数量太少
  when: "`labels.cluster` 划分出的群组不足 20 个。"
  evidence: "{rows:amount} 条样本只来自 {clusters:amount} 个群组。"
  why: 置信区间取决于群组之间的差异。群组这么少，区间会很宽，却仍可能低估不确定性。
  fix: 补充来自更多群组的样本；只在现有群组里增加样本，帮助不大。

training-rows-included:
  title: 评估样本中混有训练样本
  when: 某一列（如 `split`）表明，参与评估的样本中有训练样本。
  evidence: 有 {rows:amount} 条样本（{share:percent}）的{column:name}列为{value:name}。
  why: 模型在训练过的样本上表现更好，指标会高于它在新样本上的实际效果。
  fix: 用 `labels.where` 只保留留出样本，或用 `samples` 将其与训练样本并列展示。
groups-pooled:
  title: 多个模型的结果被混在一起
  when: 某一列（如 `model_id`）表明，文件中含有多个模型的结果。
  evidence: "{column:name}列中有 {count:amount} 个模型，却被当作一个来评估：{values:names}。"
  why: 混合后的指标不代表其中任何一个模型，同一样本还被重复计算。
  fix: 在 `models` 中分别列出各模型并配置各自的 `where`，`labels` 沿用其中一个的 `where`。若各模型处理的是不同样本，请把该列加入 `slices`。
rows-repeated:
  title: 样本之间并不独立
  when: 未配置 `labels.cluster`，而标识样本或个人的列有重复值，或者含有连续型列（模型输出除外）的整行数据重复出现。
  evidence: "{lines:amount} 条样本中，{column:name}列只有 {units:amount} 个不同的值。"
  without_column: "{lines:amount} 行数据中只有 {units:amount} 行互不相同，其余都是重复行。"
  why: 每条样本都被当作独立的证据，因此置信区间过窄，p 值过小。
  fix: 若重复是误操作所致，请去重；否则请将它们共有的列配置为 `labels.cluster`。

overfit:
  title: 模型在基准样本之外表现变差
  when: 首要指标在验证样本上显著差于基准样本，且差距达到 0.05。
  evidence: "{metric}在{reference:name}上为 {before:metric}，在{judged:name}上为 {after:metric}，差了 {fall:metric}（{low:metric}–{high:metric}）。"
  why: 若模型是用基准样本训练的，说明它学到了无法泛化的噪声，即过拟合；也可能是样本总体发生了变化。
  fix: 引用效果时以验证样本为准。若 PSI 和正类占比都稳定，请简化模型或加强正则化；否则请用较新的样本重新训练。

disparate-impact:
  title: 有群体得到有利结果的比例明显偏低
  when: 某个不少于 30 条的群体，获选率之比低于 0.8，且显著小于 1（已考虑群体数量；未指定参照群体时，还考虑了参照群体是按获选率最高选出的）。
  evidence: "{column:name}为{group:name}的群体有 {rate:percent} 得到有利结果，{reference:name}为 {reference_rate:percent}，两者之比为 {ratio:metric}。"
  several: 该列共有 {count:amount} 个群体不足五分之四。
  why: 比值低于五分之四通常被视为存在不利影响，无论基础率能否解释这一差距。
  fix: 在「公平性」一节对比各群体的基础率和错误率，再调整模型或阈值，或在 `acknowledge` 中说明理由。

gates-loosened:
  title: 上一版本的评审标准被删除或放宽
  when: "`previous` 所指报告中的某项评审标准被删除或降为仅警告，限值、所需样本数或区间要求被放宽，或者所检验的样本、模型或指标定义有所改变。"
  evidence: "上一版本有 {count:amount} 项评审标准被删除或放宽，涉及{gates:names}。"
  why: 本次的「通过」与上次含义不同，按上次的标准该模型未必能通过。
  fix: 请查看「与上一版本相比」一节。恢复这些评审标准，或在 `acknowledge` 中说明理由。
