title: 分组表现
slice: 分组
intro: 有固有顺序的取值按其顺序排列，其余按问题从重到轻排列，不足 30 条的排在最后。只有比其余样本差得既显著又不可忽略，才算偏弱。
precision_untested: 精确率会随分组的正类占比变化，因此只展示、不检验。
figure: 按{column:name}分组的{metric}
scale: "{low} 至 {high}"
guide: 竖线为全体样本的值 {value}。
guides: 竖线为该模型在全体样本上的值。
score_ranges: 这些分组就是分数的区间，错误率必然不同，因此不作检验。
weak: 有 {count:amount} 个分组偏弱。
none_weak: 未发现偏弱的分组。
falls_short: 偏弱：{metrics}
miscalibrated: 有 {count:amount} 个分组校准有偏。
explained: 有 {count:amount} 个分组的差距可由其自身风险解释。
off_scores: 校准有偏：实际 {observed:percent}（同分数的其余样本为 {others:percent}）
by_its_risks: 可由自身风险解释：{metrics}
one_cluster: 只含一个群组的分组，其置信区间按组内样本计算，仅代表该群组。
chosen: 这里列出 {total:amount} 个分组中问题最重和规模最大的 {count:amount} 个，其余见 report.json。
too_small: 样本过少，无法判断
positives@binary: "{positive_class} {count:amount} 条"
