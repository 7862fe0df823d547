title: Gates
all: Gates in full
intro: Checks that are not met come first, then those that the rows do not show. Values are compared before rounding.
result: Result
gate: Gate
measured: Measured
of_class: "{metric} of {label:name}"
in_slice: "{metric} where {column:name} is {value:name}"
in_every_slice: "{metric} in each slice of {column:name}"
in_sample: "{metric} in the sample {sample:name}"
psi: PSI
ranges: "{column:name} was tested in ranges, which can hide a value that fails."
ranges_fix: "To test every value, add “each: true” to the gate."
not_tested: not tested
untested: "{subject} cannot be tested, because {cause}."
missing:
  outputs: "it could turn on the {rows:# row|# rows} with no usable output"
  at_worst: "{cause}, and at worst it is {worst}"
  labels: "it could turn on the {rows:# row|# rows} with no label, which may be unlike the others"
  slices: "it could turn on the {rows:# row|# rows} with no value in {column:name}"
  slice_emptied: "{rows:the slice’s only row has|all # rows of the slice have} no label or no model output"
  slice: "{share:percent} of the slice has no model output"
  class: "{share:percent} of the class {label:name} has no model output"
cautious_bound: could be as low as {tested}
cautious_note: “As low as” lies under the interval, since it also allows for rare rows that the sample may lack and the model gets wrong.
all_skipped: every slice is too small to test
requirement: "{subject} {demand}"
demand:
  min: at least {limit}
  max: at most {limit}
  max_drop: at most {limit} worse than {baseline:name}
  previous: at most {limit} worse than in the last release
  sample: at most {limit} worse than in {sample:name}
whole_interval: "{demand}, over the whole interval"
worse_end: interval reaches {tested}
undefined: "{subject} is undefined, because {cause}, and an undefined value never passes."
outcome:
  metric:
    value: "{subject} is {value}; the gate asks for {demand}."
    interval: "{subject} is {value} and its interval reaches {tested}; the gate asks for {demand}."
  fall:
    value: "{subject} changed by {value}; the gate allows {demand}."
    interval: "{subject} changed by {value} and the interval reaches {tested}; the gate allows {demand}."
  difference:
    value: "{subject} differs from the baseline’s by {value}; the gate allows {demand}."
    interval: "{subject} differs from the baseline’s by {value} and the interval reaches {tested}; the gate allows {demand}."
    cautious: "{subject} differs from the baseline’s by {value} and could be as low as {tested}; the gate allows {demand}."
more: "{count:# more check is|# more checks are} not listed here, of which {failed:amount} did not pass."
more_passed: "{count:# more check is|# more checks are} met, and not listed here."
skipped: Slices too small to test alone
skipped_count: "{count:# check was|# checks were} skipped, on slices with too few rows."
rows_needed: Rows needed
too_few: The slice has {rows:# row|# rows}; the gate needs {needed:amount}.
restated: "{metric} at {rate:percent} positives"
in_small_slices: "{metric} in the {count:small slice|# small slices together} of {column:name}"
status:
  not_shown: not shown
  not_shown_first: Not shown.
  amber: not met
not_shown: That does not settle it, because {cause}.
reasons:
  one-slice: "{column:name} does not divide the rows: it has only one slice to test, or its rows with no value could hide another"
  rows-repeated: repeated rows were counted as fresh evidence
  small-groups: the metric is biased in groups this small
  scores-binned: the value is nearer to the limit than the error from binning the scores
  without_bias: "{cause}, and could really be {worst}"
needs: The gate needs {cases}, and has {found:amount}.
would_settle: About {cases} would settle it; it has {found:amount}.
too_close: The value is too near the limit for more rows to be likely to settle it.
counts: "{counted:amount} of {rows:amount}"
change: from {before} to {after}
interval: "{low} to {high}"
unit:
  rows: "{count:# row|# rows}"
  effective_rows: "{count:# effective row|# effective rows}"
  distinct_rows: "{count:# distinct row|# distinct rows}"
  clusters: "{count:# cluster|# clusters}"
cases:
  positives: "{rows} of the class {label:name}"
  negatives: "{rows} outside the class {label:name}"
  flagged: "{rows} predicted as {label:name}"
  unflagged: "{rows} not predicted as {label:name}"
  in_brief: "{rows} of {label:name}"
  all_of_any: "{rows}"
  positives_of_any: "{rows} with a class that is averaged"
  flagged_of_any: "{rows} predicted as a class that is averaged"
  answered_of_any: "{rows} with an answer"
  errors_of_any: "{rows} with a wrong answer"
  previous: "{cases} in the last report"
  among: "{cases} in the reference, {name:name}"
table_title: Each check against its limit
crosses: Its interval, {low} to {high}, crosses that limit.
baseline:
  heading: Baseline
  misses: "{baseline:name} would miss {count:a gate|# gate checks}."
