title: 分组表现
slice: 分组
intro: 有固有顺序的取值按其顺序排列，其余从差到好排列，不足 30 条的排在最后。只有比其余样本差得既显著又不可忽略，才算偏弱。
precision_untested: 精确率会随分组的正类占比变化，因此只展示、不检验。
figure: 按{column:name}分组的{metric}
scale: "{low} 至 {high}"
guide: 竖线为全体样本的值 {value}。
guides: 竖线为该模型在全体样本上的值。
score_ranges: 这些分组就是分数的区间，错误率必然不同，因此不作检验。
weak: 有 {count:amount} 个分组偏弱。
none_weak: 未发现偏弱的分组。
falls_short: 偏弱：{metrics}
too_small: 样本过少，无法判断
positives@binary: 正类 {count:amount} 条
