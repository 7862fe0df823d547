title: Version 0.3.0, on simulated rows
positive_label: 1
class_names: {1: default, 0: repaid}
headline: [gini, sensitivity]
labels: {file: two.csv, column: y, cluster: customer}
models:
  new: {score: s}
threshold: {value: 0.4, reason: Agreed.}
slices: [region]
bands: [0.2, 0.5]
fairness: {groups: [region], favourable: 0, reference: {region: north}}
gates:
  - {metric: recall, min: 0.3, slice: region, each: true}
  - {metric: selection_ratio, slice: region, min: 0.5}
document: {notes: {summary: "In the last week, one region's scores collapse."}}
monitor:
  time: t
  reference: 2
  history: history.sqlite
  name: loans
  features: [amount]
  labels_due: 0
