title: Since the last release
intro: "{model:name} is compared with {earlier:name}, the model of page 1 in the last report ({report})."
verdict:
  pass: That report passed.
  fail: That report failed, so check that its model is the one that was released.
  none: That report gave no verdict.
source: "The last report is {path:name}, made by reportgen {version}. Its SHA-256 is {sha256}."
line:
  heading: Last release
  loosened: "{count:# gate was|# gates were} dropped or loosened."
  better: "{metric} improved from {then} to {now}, by {change}."
  worse: "{metric} worsened from {then} to {now}, by {change}."
  inconclusive: "{metric} was {then} and is {now}; the change, {change}, could be chance."
  unchanged: "{metric} is {now}, as it was."
  other_column: "The labels were {then:name} and are {now:name}: check that they mean the same."
  untested: "{metric} was {then} and is {now}."
  not_compared: "{metric} is not compared, because {cause}."
  others_worse: "Worse than last time: {metrics}."
  same: The test set is the same.
  alike: The test set may be the same.
  other: The test set differs.
  failed: That report failed.
metrics: Then and now
then: Then
now: Now
not_compared: not compared
intervals: The {level} interval of a difference combines the two reports’ own, and is not corrected for the number of metrics.
other_rows: The rows differ, so a change may come from them and not from the model.
same_rows: The rows are treated as separate, which on the same rows is cautious. For a paired test, add the old model’s outputs as the `baseline`.
changed: What else changed
what:
  heading: Setting or fact
  rows: Rows
  positive_rate: Positive rate
  threshold: Threshold
  column: Column of the labels
  where: Rows kept by `where`
  ignore: Labels ignored
  sample: Judged sample
  weight: Weights
  cluster: Clusters
  acknowledge: Findings acknowledged
  fail_on: Findings that fail (`fail_on`)
test_set:
  same: "The test set is the same: the labels come from the same rows of files with the same hashes."
  alike: "The test set may be the same: each class has as many rows as then, but the files or the choice of rows differ."
  other: "The test set differs: the classes have other numbers of rows."
gates:
  title: Gates dropped or loosened
  kept: All its gates are kept, and none is looser.
  change: Change
  how:
    dropped: dropped
    limit: looser limit
    amber: now only amber
    min_cases: needs fewer rows
    bound: allows less for chance
    other_rows: tests other rows
    other_models: tests other models
    other_reference: another reference
    redefined: metric defined otherwise
index:
  title: Releases
  both: Monitored models and releases
  of_class: Finding {label:name}
  of_classes: "{classes:names}"
  release: Release
  date: Date
  ticket: Ticket
  verdict: Verdict
  no_verdict: no verdict
  loosened: gates loosened
  note: Oldest first, each with the model of its page 1. Each value stands over the interval that its report gave. The test sets may differ.
  redefined: A dash is a value that the report lacks, or defined otherwise than the newest does.
  trend: The headline metrics by release
  caption: The releases are numbered as in the table. Bars are their intervals.
  unread: "Not listed, for want of a report.json or report.pdf: {folders:names}."
