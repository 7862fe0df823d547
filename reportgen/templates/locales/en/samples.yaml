title: Samples
sample: Sample
positives: Positives
rate: and rate
change: Change
roles: {judged: judged, reference: reference}
tuned: used to tune
partly_tuned: partly used to tune
judged: The results and the verdict rest on the sample {sample:name}.
reference: Changes and PSI are measured from {sample:name}.
same_threshold@binary: Each model keeps one threshold in all samples.
intervals: Under each metric is its {level} interval.
change_note: The change is this sample’s value minus the reference’s.
independent: Intervals take the samples to be independent of each other.
left_out: "The metrics of {sample:name} leave out {causes}."
unlabelled: "{rows:# row|# rows} with no label"
unscored: "{rows:# row|# rows} that a model did not score"
tuning_note: On rows that were used to tune the threshold, the metrics at that threshold are too hopeful.
roc:
  title: ROC curves by sample
  caption: The closer the curves, the better the ranking carries over from one sample to the next.
pr:
  title: PR curves by sample
  caption: Precision also moves with a sample’s positive rate, so compare the rates first.
psi:
  title: The bins of PSI
  intro: The population stability index (PSI) measures how far a model’s output has moved from the reference sample’s. Every scored row counts, labelled or not, in the reference’s deciles. Each bin adds (a − b) × ln(a / b), where a is its share of the sample and b its share of the reference. As rules of thumb, under 0.1 is stable and over 0.25 a large shift.
  of: {score: Score, top-score: Highest score, answer: Predicted class}
  between: "{low} to < {high}"
  no_class: (abstained or invalid)
  rows_and_share: rows, share
  total: Total
  empty_bin: "* An empty bin counts as half a row. One that is empty in both samples adds nothing."
  weighted: The shares are of the weights.
  other_samples: The bins of the other samples are in report.json.
table_title: Results in each sample
carry:
  heading: Overfitting
  folds: Folds alone cannot tell whether a model is overfitted, or whether it holds on later data. For that, give its training rows and later ones as `samples`.
  one: "{who} {first}"
  two: "{who} {first}, and {second}"
  with_values: "{answers}: {metric:lower} is {values}."
  value: "{value} in {sample:name}"
  overfit:
    falls: is overfitted
    may_fall: may be overfitted
    unsure: is not clearly overfitted
    holds: is not overfitted
  later:
    falls: does worse on later data
    may_fall: may do worse on later data
    unsure: is not clearly worse on later data
    holds: holds on later data
  both:
    falls: is overfitted, or does worse on later data
    may_fall: may be overfitted, or may do worse on later data
    unsure: is not clearly overfitted, nor clearly worse on later data
    holds: is not overfitted, and holds on later data
  other:
    falls: does worse in {end:name}
    may_fall: may do worse in {end:name}
    unsure: is not clearly worse in {end:name}
    holds: holds in {end:name}
  only_overfit: No sample is named as later or out-of-time, so this says nothing of later data.
  only_later: No sample is named as the training rows, so this says nothing of overfitting.
  only_other: No sample is named as training or as later rows, so this says nothing of overfitting or of later data.
