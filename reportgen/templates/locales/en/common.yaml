# Words and punctuation that every part of a report shares.
tag: en
space: " "
comma: ", "
and: "{most} and {last}"
others: "{count:# other|# others}"
quoted: “{text}”
labelled: "{label}: {text}"
aside: "{text} ({aside})"
range: "{low}–{high}"
signed_range: "{low} to {high}"
narrow_range: "± <{step}"
undefined: undefined
empty: (empty)
nothing: –
model: Model
class: Class
metric: Metric
row_count: Rows
share: Share
actual: Actual
predicted: Predicted
baseline: baseline
figure: Figure
contents: Contents
in_json: The rest is in report.json.
on_purpose: This follows from the threshold, for which the config gives a rule or a reason. No change is needed if this is the trade you meant.
averaged: "{metric} ({average})"
average: {macro: macro, micro: micro, weighted: weighted}
average_means:
  macro: The plain mean over the classes, so a small class counts as much as a large one.
  micro: All classes pooled, so every row counts the same and large classes dominate.
  micro@multilabel: All classes pooled, so every true or predicted class counts the same, and common classes dominate.
  weighted: The mean over the classes, each weighted by its size.
better: {higher: Higher is better., lower: Lower is better.}
part:
  severity: Usual severity
  when: When
  why: Why it matters
  fix: What to change
  acknowledged: The author’s answer
  question: The question
  definition: Definition
  reading: How to read it
  average: The average
status:
  pass: pass
  warn: warning
  fail: fail
  acknowledged: accepted
  not_applicable: n/a
  not_shown: not shown
  info: note
  warning: warning
  error: error
  better: better
  worse: worse
  inconclusive: inconclusive
  alert: alert
reasons:
  nothing-flagged: no row is predicted as the class
  everything-flagged: every row is flagged
  no-positives: the class has no rows
  no-negatives: there are no negative rows
  one-class: the rows hold only one class
  one-class-or-one-answer: the labels or the predictions hold only one class
  no-positives-or-flags: the class has no rows and is never predicted
  no-scores: the model gives no scores
  no-finite-fit: the scores are all alike, or part the classes completely
  certain-and-wrong: a probability of exactly 0 or 1 was wrong
  hard-labels: the score holds only 0 and 1
  not-probabilities: the scores are not probabilities
  too-few-rows: nothing but the size is shown of under five rows
  undefined-in-a-group: a group has no such value, and pooling the others would hide it
  no-labels: no row has a label
  undefined-for-a-model: one of the two models has no such value
  not-in-previous: the last report has no such value
  defined-otherwise: the last report defined the metric otherwise
  function-not-recorded: a report does not record a function, which may have changed
  total-of-other-rows: it is a total, and the rows differ
  rows-gone: the period’s rows are no longer in the files
  nothing-answered: the model abstains on every row
  no-finite-value: its definition gives no number on these rows, as after a division by zero
  no-errors: the model makes no error
  no-interval: no interval could be computed
stop: .
findings: Findings
the_model: the model
about: For {models:names}, {sentence:lower}
undefined_note: "{what} {count:is|are} undefined, because {cause}."
only_models: Shown here for {count:amount} of the {total:amount} models; report.json has all that was measured.
only_first: "{count:amount} of {total:amount} are shown; the rest is in report.json."
