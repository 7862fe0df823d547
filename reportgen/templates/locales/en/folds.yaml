title: Folds
fold: Fold
mean: mean
pooled: Pooled
spread: By fold
sizes: There are {count:amount} folds of {least:amount} to {most:amount} rows.
one_size: "There {count:is # fold|are # folds} of {most:# row|# rows}."
pooling: The rest of this report pools them; here each is measured on its own, by the same decision rule.
pooled_over: The metrics pool {count:# fold|# folds}.
means_lead: Ranking metrics are the mean over the folds, since pooling their rows distorts them. Gates and comparisons use that mean too.
others_pool: The other metrics, and the figures, pool {count:# fold|# folds}.
ranges: "{metric} runs from {low} to {high} over the folds."
no_retraining: Intervals cover the choice of rows, not a retraining of the model.
not_an_error: Folds share training rows, so their standard deviation describes them and is no standard error.
figure: The headline metrics by fold
caption: Each point is a fold, and each level line a mean.
key: “By fold” is the mean ± the standard deviation, over the lowest and the highest value. Every fold counts once, whatever its size.
left_out: "Of {total:# fold|# folds}, {count:# is|# are} left out of {what}, because {cause}."
gate: "mean of {count:# fold|# folds}"
table_title: Each metric over the folds
