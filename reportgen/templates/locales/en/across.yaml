title: Across groups
intro:
  random_effects: The {count:amount} groups of {column:name} are taken as a sample of such groups, and pooled in a random-effects meta-analysis.
  mean: Each of the {count:amount} groups of {column:name} is measured on its own classes, and counts once in the mean, whatever its size.
leads: Page 1, the gates and the comparisons rest on the pooled values. The other sections take all rows together.
same_rows: The groups seem to hold the same rows, so their errors are taken to be fully shared. Name the rows in `labels.cluster` to have that measured.
figure: "{metric} by {column:name}"
part: "{title}, part {part:amount} of {parts:amount}"
caption: Lines are {level} intervals, and the vertical line marks the pooled value.
caption_new: The bar is the prediction interval, for the true value in a new group.
pooled: Pooled
new_group: A new group
all_rows: All rows together
no_value: "No value is shown for {groups}, because {cause}."
table: Every metric, pooled
of_groups: "{count:amount} of {total:amount} groups"
key: “A new group” is the prediction interval, which needs three groups. I² is the share of the spread between groups that chance does not explain.
small_groups: Some metrics are biased on few rows, and pooling keeps that bias. “Debiased” takes off about the most that it could be; the intervals and gates allow for both values.
unbiased: debiased {value}
by_fold: In each group, a metric of the ranking is the mean of its folds.
cost: Cost is pooled per row, and stated as a total over all rows.
note:
  random_effects: The values are pooled over the {count:amount} groups of {column:name}, with random effects.
  mean: The values are means over the {count:amount} groups of {column:name}.
rests_on: "Only {count:# has|# have} a value of the lead metric."
predicted: "{metric} in a new group is likely to be {interval}."
ranges: "{metric} is {interval} in single groups."
others: Counts and figures are of all rows together.
metrics: These values are of all rows together, so they differ from the pooled ones on page 1.
comparison: The differences are pooled over the groups, so a lead must be large beside how it varies between them.
gate: "{count:# group|# groups} pooled"
gate_unsettled: The pooled interval is too wide. More groups would narrow it.
