title: Errors
caught: caught
missed: missed
false_alarms: false alarms
false_alarm: false alarm
cleared: cleared
weight: Weight
matrix:
  title: Confusion matrix
  short_caption: Shaded by share of each row.
  caption: Right answers lie on the diagonal. Cells are shaded by their share of the row, so that a rare class stays visible.
  invalid_as_wrong@binary: An answer that is neither class counts as the wrong one.
  weighted: Cells are sums of weights.
  rounded: Cells are rounded (k thousand, M million, B billion); report.json has them in full.
  too_large: The confusion matrix of {classes:amount} classes does not fit a page; it is in report.json.
mistakes:
  title: Commonest mistakes
  title@multilabel: Predicted when another is missed
  short_caption: Share of the actual class.
  short_caption@multilabel: Share of the missed class.
  caption: The share is that of the actual class. A pair that is confused both ways may be hard to tell apart, or to label.
  caption@multilabel: The rows in which one class is missed and the other is wrongly predicted, as a share of the missed class. A pair that appears both ways may be hard to tell apart, or to label.
  actual: Actual
  actual@multilabel: Missed
histogram:
  title: Scores by class
  title@multiclass: Highest score, when right and when wrong
  caption: Each class sums to 100%. Where the two overlap, no threshold can separate them.
  caption@multiclass: Each group sums to 100%. If wrong answers score lower, low scores can be sent to a person.
  first_bin: The first bar holds all scores under {edge:amount}.
  axis: Score
  axis@multiclass: Highest score of the row
  log_axis: Score (log scale)
  share: Share of the class
  share@multiclass: Share of the group
  right: right
  wrong: wrong
all_models_title: Each model’s hits and errors
