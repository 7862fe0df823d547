# The new model is better overall, and worse in a segment that nobody thought to look at.
title: Order returns (simulated data)
positive_label: returned
labels: {file: data/returns.csv.gz, column: outcome}
models:
  old: {score: old}
  new: {score: new}
baseline: old
threshold: {value: 0.4, reason: Size advice is shown from this risk on.}
discover: [channel, category, region, items, delivery_days]
