title: Threshold
intro: A threshold trades misses against false alarms. The table shows where each rule would put it, and what would follow.
rules:
  default: {name: Default}
  fixed: {name: Fixed}
  prediction: {name: Prediction column}
  youden: {name: Youden’s J, aim: highest recall − false positive rate}
  f_beta: {name: Best F-beta, aim: "highest F{beta:exact}"}
  break_even: {name: Break-even, aim: precision nearest to recall}
  cost: {name: Lowest cost, aim: least total cost of errors}
  payoff: {name: Best payoff, aim: best total worth of the outcomes}
  min_recall: {name: Minimum recall, aim: "strictest threshold, recall ≥ {target:exact}"}
  min_precision: {name: Minimum precision, aim: "most recall, precision ≥ {target:exact}"}
  min_specificity: {name: Minimum specificity, aim: "most recall, specificity ≥ {target:exact}"}
  max_fpr: {name: Maximum FPR, aim: "most recall, FPR ≤ {target:exact}"}
  capacity: {name: Capacity, aim: "at most {target:# row|# rows} flagged"}
no_cut:
  flagging-nothing-is-best: flagging nothing is best
  constraint-unmet: no threshold meets the constraint
  one-class: the rows hold only one class
how:
  default: Rows are flagged at score {flags} {value:threshold}, the default, which nobody chose.
  fixed: Rows are flagged at score {flags} {value:threshold}, as fixed in the config.
  prediction: The prediction column decides, so no threshold was applied.
  unless_abstaining: "Where the model does not abstain, it answers by a threshold of {value:threshold}."
  rule: Rows are flagged at score {flags} {value:threshold}, by the rule “{rule}” ({aim}).
  no_cut: The rule “{rule}” ({aim}) gave no threshold, because {cause}. No row is flagged.
  of_difference: The score is the positive class’s column minus the other’s, since the two are not probabilities.
  unstated: No threshold was stated and the scores are not probabilities, so this rule is the default.
  reported-rows: It was tuned on the rows that are reported.
  other-rows: It was tuned on separate rows, which no metric uses.
  in_samples: It was tuned on rows of {samples:names}. The headline metrics do not use them, but the table of samples does.
  in_gated_samples: "It was tuned on rows of {samples:names}. The headline metrics do not use them, but the table of samples and {count:# gate check|# gate checks} do."
  reference: It was tuned once, on the reference periods.
  interval: On other samples it could lie from {low:threshold} to {high:threshold} ({level} interval).
  reason: "The author’s reason: “{reason}”"
  highest: The class with the highest score is predicted, so there is no threshold.
implied:
  half: The predictions are those of a threshold of 0.5.
  exact: "The predictions do not follow a threshold of 0.5: they imply a threshold of {value:threshold}."
  nearest: "The predictions follow no single threshold: the nearest is {value:threshold}, which disagrees on {rows:# row|# rows}."
  none: The predictions follow no threshold of the score.
costs: A false alarm costs {false_positive:exact} and a miss {false_negative:exact}.
table:
  rule: Rule
  cut: Threshold
  flagged: Rows flagged
  in_use: in use
  example: "e.g. {aim}"
  none: none
  no_cut: “{rule}” gives no threshold, because {cause}; its line shows the result of flagging nothing.
  note: Thresholds are rounded here; report.json has them in full.
  tuned_apart: The rules picked their thresholds on the tuning rows, so on the reported rows they may miss their aims. An example capacity is counted on the reported rows.
sweep:
  title: Precision, recall and {f} against the threshold
  caption: A stricter threshold gives up recall, usually for precision.
  axis: Threshold
  log_axis: Threshold (log scale)
  in_use: threshold in use
cost:
  title: Total cost against the threshold
  caption: Of the thresholds drawn, {cut:threshold} costs least, at {cost:amount}. The flatter the valley, the less the exact threshold matters.
explorer:
  title: Try another threshold
  intro: Drag the slider, or type a threshold or how many rows to flag. Or type what the two errors cost, and it goes to the cheapest threshold, unless you have chosen one. It steps through a selection of thresholds, and changes nothing else in this report.
  cheapest: Go to the cheapest
  is_cheapest: At these costs, this is the cheapest of the slider’s thresholds.
  not_cheapest: "This is not the cheapest threshold: “{cut}” costs {cost}, which is {saving} less."
  next_cut: The report holds no counts for exactly that threshold. Shown is the next stricter one, “{cut}”.
  next_rows: No threshold in the report flags exactly that many. Shown is the nearest that flags fewer, {rows}.
  bad_rows: Type a number, 0 or more.
  flagged: Rows flagged
  flagged_weight: Weight flagged
  in_use: in use
  most: flags the most
  bad_cost: A cost must be a number, 0 or more.
  huge_cost: These costs are too large to add up. Use a larger unit.
  missing_cost: Type both costs to see the total.
  zero_costs: At least one cost must be above 0.
  tuned_here: A threshold that you pick here is tuned on the very rows that this report judges, so its numbers are likely to flatter it. Confirm it on other rows.
  cut: Threshold
  false_positive: Cost of a false alarm
  false_negative: Cost of a miss
  reset: Reset
  config: For the config
  model_config: For this model’s settings in the config
  copy: Copy
  copied: Copied
  nothing: flag nothing
rules_title: The threshold under each rule
