# A challenger must pass these gates to replace the champion. Exit status 1 stops the pipeline.
title: Card fraud model 4.2 (simulated data)
positive_label: fraud
labels: {file: data/fraud.csv.gz, column: label}
models:
  champion: {score: champion}
  challenger: {score: challenger}
baseline: champion
threshold: {rule: fixed, value: 0.05, reason: A miss costs 19 times a review.}
previous: data/release_4.1.json  # the last release's report; its PDF would do as well
metrics:
  saved: {payoff: {tp: 95, fp: -5}, name: Money saved}  # a fraud costs 100, and a review 5
headline: [average_precision, saved, recall, precision]
slices: [channel]
gates:
  - {metric: recall, min: 0.7}
  - {metric: precision, min: 0.15, bound: interval}
  - {metric: average_precision, max_drop: 0.01, bound: interval}
  - {metric: fpr, max: 0.1, slice: channel, min_rows: 30}
  - {metric: saved, min: 0.5, bound: interval}
  - {metric: recall, max_drop: 0.03, against: previous}
acknowledge:
  imbalance: Expected. The decision rests on the PR curve.
document:
  author: Fraud modelling team
  ticket: REL-1042
  intended_use: Ranks card payments for **manual review**. It declines no payment by itself.
  limitations: The payments are simulated.
  sign_off: [Model owner, Validator]
