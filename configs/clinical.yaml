# The validation of a clinical prediction model, on simulated patients. See docs/clinical.md.
title: Sepsis within 48 hours of admission (simulated data)
positive_label: 1
class_names: {1: sepsis, 0: no sepsis}
labels: {file: data/clinical.csv.gz, column: sepsis, cluster: hospital}
models:
  bedside: {score: bedside}
  with_lactate: {score: with_lactate}
baseline: bedside
threshold: {value: 0.1, reason: A risk of 10% or more calls for a senior review.}
headline: [auc, sensitivity, specificity, ppv, npv, calibration_slope]
across: {column: hospital, pool: random_effects}
slices: [age]
fairness: {groups: [sex], favourable: 1}   # to be flagged is to get the review
gates:
  - {metric: auc, min: 0.75, bound: interval}
  - {metric: sensitivity, min: 0.7}
  - {metric: recall_gap, min: -0.1, max: 0.1, slice: sex}
document:
  intended_use: To pick the adults who get a senior review on admission. All patients are simulated.
  limitations: The models were fitted on an earlier cohort from the same simulation.
