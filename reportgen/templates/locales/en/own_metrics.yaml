# The words of the metrics that a config defines, by kind. `stated` is the author's definition.
higher: Higher is better.
lower: Lower is better.
payoff:
  question: What is a row’s outcome worth, on average?
  definition: "The mean over the rows of what each outcome is worth. {stated}. Any other outcome is worth 0."
  total: "total {total}"
formula:
  question: "{stated}"
  definition: "{stated}, on the confusion counts. No range is assumed."
function:
  question: What does the team’s function {stated} give?
  definition: The Python function {stated} of the labels and the outputs. The report holds only its name, so its values cannot be recomputed.
partial_auc:
  question: How good is the ranking, up to a false positive rate of {share}?
  definition: Partial AUC, the area under the ROC curve up to a false positive rate of {share}, scaled so that chance gives 0.5 and a perfect ranking 1 (McClish).
at_threshold:
  question: "{metric} {where}"
  definition: "{metric} {where}. The threshold is found anew in each slice, sample, fold and period, ties are never split, and the interval allows for having found it."
  found: "at {threshold}"
at_fixed_threshold:
  question: "{metric} {where}"
  definition: "{metric} {where}, whichever threshold the other metrics use."
where:
  fixed: at a threshold of {target:exact}
  youden: where recall − false positive rate is highest
  f_beta: where F-beta is highest
  break_even: where precision is nearest to recall
  cost: where the errors cost least
  min_recall: at a recall of {share} or more
  min_precision: at a precision of {share} or more
  min_specificity: at a specificity of {share} or more
  max_fpr: at a false positive rate of {share} or less
  capacity: when the top {target:# row is|# rows are} flagged
  share: when the top {share} of the rows are flagged
