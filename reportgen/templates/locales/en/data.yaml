title: Data
other_class: other
positive@binary: The positive class is {label:name}.
pooled: "{label:name} pools {classes:names}."
weighted: Rows are weighted. Metrics, shares and confusion matrices use the weights; row counts do not.
weightless: "{rows:# row has|# rows have} a weight of 0."
count_of: "{rows:amount} in {name:name}"
unscored_by: "Labelled rows with no output: {items}."
unmatched: "Rows whose id the labels file lacks, and which were ignored: {items}."
filtered_by_file: "Rows of a model’s file that its filter left out: {items}."
unlabelled_cells: "Rows with no label for a class count only in their other classes: {items}."
by_position: The rows of {files:names} were paired with the labels by position.
binned: The scores were counted in {bins:amount} bins, to fit in memory. That moves ROC AUC by at most {auc} and average precision by at most {ap}; the counts at the threshold in use are exact.
weight_share: By weight
account:
  title: Every row accounted for
  step: Step
  read: Read from the labels file
  recalled: Recalled from the history
  unlabelled: No label
  unscored: No model output
  tuning: Used to tune the threshold
  totals: Totals rows
  filtered: Left out by the filter
  other_samples: In other samples
  evaluated: Evaluated
balance:
  title: Class balance
  size: Size
  extremes: The four largest and four smallest of {total:amount} classes.
  caption: Always answering {label:name} would be right {accuracy:percent} of the time.
