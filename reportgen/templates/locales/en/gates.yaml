title: Gates
all: Gates in full
intro: Failed checks come first. Values are compared before rounding, and an undefined value fails.
result: Result
gate: Gate
measured: Measured
of_class: "{metric} of {label:name}"
in_slice: "{metric} where {column:name} is {value:name}"
in_every_slice: "{metric} in each slice of {column:name}"
in_sample: "{metric} in the sample {sample:name}"
psi: PSI
ranges: "{column:name} was tested in ranges, which can hide a value that fails."
worse_reference: "The ratios are against the largest group, {group:name}, which is itself under four fifths of another. To test it too, name the best-treated group in “fairness.reference”."
ranges_fix: "To test every value, add “each: true” to the gate."
not_tested: not tested
untested: "{subject} cannot be tested, because {cause}, so the gate fails."
missing:
  slice_emptied: "{rows:the slice’s only row has|all # rows of the slice have} no label or no model output"
  slice: "{share:percent} of the slice has no model output"
  class: "{share:percent} of the class {label:name} has no model output"
cautious_bound: cautious bound {tested}
cautious_note: A cautious bound lies below the interval of the difference, because it also allows for rare rows that the sample may lack and on which the model fails. It nears the interval as the rows grow.
all_skipped: every slice is too small to test
requirement: "{subject} {demand}"
demand:
  min: at least {limit}
  max: at most {limit}
  max_drop: at most {limit} worse than {baseline:name}
whole_interval: "{demand}, over the whole interval"
worse_end: interval reaches {tested}
undefined: "{subject} is undefined, because {cause}, and an undefined value never passes."
outcome:
  metric:
    value: "{subject} is {value}; the gate asks for {demand}."
    interval: "{subject} is {value} and its interval reaches {tested}; the gate asks for {demand}."
  difference:
    value: "{subject} differs from the baseline’s by {value}; the gate allows {demand}."
    interval: "{subject} differs from the baseline’s by {value} and the interval reaches {tested}; the gate allows {demand}."
    cautious: "{subject} differs from the baseline’s by {value} and its cautious bound is {tested}; the gate allows {demand}."
more: "{count:# more check is|# more checks are} not shown here, of which {failed:amount} failed."
more_passed: "{count:# more check is|# more checks are} met, and not shown here."
skipped: Slices too small to test
skipped_count: "{count:# check was|# checks were} skipped, on slices with too few rows."
rows_needed: Rows needed
too_few: The slice has {rows:# row|# rows}; the gate needs {needed:amount}.
