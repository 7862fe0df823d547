title: Calibration
figure: Reliability
intro: A calibrated score can be read as a probability. Of the rows scored 80%, about 80% then come true.
predicted: Predicted probability
observed: Observed rate
perfect: perfect calibration
bars: Bars are {level} intervals.
ideal: ideal {value:amount}
histogram: The bars show where the positives (up) and the negatives (down) lie.
totals: There are {observed:amount} positives, and the probabilities expect {expected:amount}.
totals_weighted: By weight, the positives add up to {observed:amount}, and the probabilities expect {expected:amount}.
restated: The classes are reweighted to the expected positive rate of {rate:percent}.
totals_restated: "{rate:percent} of the rows are then positive, and the probabilities expect {expected:percent}."
slightly_biased: That gap may be real (p < 0.05), but is not enough to raise a finding. The calibration error is {ece:metric}.
caption:
  smooth: Below the diagonal, the chance of {label:name} is overstated. Rings are tenths of the rows.
  bins@binary: Points below the diagonal overstate the chance of {label:name}; points above understate it.
  bins@multiclass: Of each row’s highest probability. Points below the diagonal are overconfident.
off: The probabilities are off, by more than chance explains and enough to matter. The calibration error is {ece:metric}.
slightly_off: The calibration error is {ece:metric}. There are signs of a real gap (p < 0.05), but not enough to raise a finding.
consistent: The calibration error is {ece:metric}, which chance could explain on this many rows.
beats: The Brier score, {brier}, is better than the {constant} of always forecasting the class shares.
loses: The Brier score, {brier}, is no better than the {constant} of always forecasting the class shares.
table_title: Calibration against the ideal
short_title: Calibration
short_caption: Right probabilities lie on the dotted diagonal.
