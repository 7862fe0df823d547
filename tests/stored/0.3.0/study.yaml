title: Version 0.3.0, on simulated rows
positive_label: 1
labels: {file: two.csv, column: y}
models:
  old: {score: old}
  new: {score: s}
threshold: {value: 0.4, reason: Agreed.}
previous: two.json
metrics:
  saved: {payoff: {tp: 0.3 * amount - 15, fp: -15}}
  caught: {metric: recall, threshold: {rule: max_fpr, value: 0.2}}
  early: {metric: roc_auc, max_fpr: 0.2}
discover: [region, amount]
across: {column: fold, pool: random_effects}
gates:
  - {metric: recall, min: 0.999}
  - {metric: negative_flip_rate, max: 0.2}
  - {metric: roc_auc, max_drop: 0.1, against: previous}
