title: Score bands
range: Score
grade: Grade
all: All
columns:
  rows: Rows
  weight: Weight
  positives: Positives
  negatives: Negatives
  rate: Rate
  mean_probability: Mean prob.
  cumulative_recall: Cum. positives
  cumulative_fpr: Cum. negatives
  ks: KS
  lift: Lift
  cumulative_lift: Cum. lift
  p_value: Jeffreys’ p
note: The rate is the share of {label:name}, and lift is that rate over the rate of all rows. KS is the gap between the two cumulative shares.
weighted: Positives and negatives are sums of weights.
jeffreys: Jeffreys’ p is one-sided, and small where the probability is too low; by chance it is under 0.05 in one band of 20.
restated: It is taken at the expected positive rate of {rate:percent}, and the other columns are as sampled.
edges_off_scale: All rows fall in one band, so the edges may be on another scale than these scores.
in_order: The rates fall in order.
reversed: "The rate is out of order (↑), by more than chance explains, at: {bands}."
reversed_by_chance: "The rate is out of order (↑), which could be chance, at: {bands}."
too_low: "The probability looks too low (p < 0.05) at: {bands}."
ks:
  title: KS
  y: Cumulative share of the class
  caption: KS is the widest gap between the two classes, at about the top {depth:percent} of the rows.
