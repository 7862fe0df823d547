# reportgen monitor configs/monitoring.yaml --as-of 2026-07-06
# Simulated: from 15 June the app sends 0 for device_risk. The last two weeks are partly labelled.
title: Payment fraud model (simulated data)
positive_label: fraud
labels: {file: data/half_year.csv.gz, column: label}
models:
  production: {score: score}
threshold: {rule: min_recall, value: 0.8}
slices: [channel]
monitor:
  time: scored_on
  every: week
  reference: {from: 2026-01-05, to: 2026-03-01}
  features: [device_risk, amount]
  labels_due: 14
  # history: history.sqlite   # keeps the trends once old files are deleted
acknowledge:
  imbalance: One payment in ten is fraud.
