labels: {file: many.csv, column: y}
models:
  scored: {scores: "p_{class}"}
  worded: {prediction: said}
average: macro
average_without: [c]
metrics:
  harm: {payoff: {a: {b: -5}}}
  youden: {formula: recall + specificity - 1}
gates:
  - {metric: accuracy, min: 0.4, model: scored, level: warning}
