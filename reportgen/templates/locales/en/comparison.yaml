title: Comparison
intro: Models are compared on the same rows, which detects smaller differences than their separate intervals can. Differences are taken before rounding.
settle: “Rows to settle” is about how many labelled rows would confirm an inconclusive difference, if it is real and of that size.
holm: The outcome allows for testing {count:amount} challengers (Holm’s correction); p and the intervals do not, so an interval can exclude 0 and still be inconclusive.
of_model: "{model:name} minus {baseline:name}"
of_metric: "{metric}, each model minus {baseline:name}"
lead: The best model against the next. The outcome allows for its having been picked as the best.
difference: Difference
outcome: Outcome
scale: ← worse · better →
rows_needed: Rows to settle
caption: Bars are {level} intervals, and the vertical line marks no difference.
own_scale: "{metric} has its own scale."
changes:
  title: Rows fixed and broken
  fixed: Fixed
  broken: Broken
  net: Net
  weighted: The numbers are sums of weights.
  rate: The negative flip rate is the broken rows’ share of all rows.
  fixed_of: Fixed among positives
  broken_of: Broken among positives
  note: A row is fixed when the model gets it right and {baseline:name} does not, and broken the other way round.
