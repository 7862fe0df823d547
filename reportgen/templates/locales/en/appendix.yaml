title: Appendix
definitions: Definitions
cells: TP counts the positives caught, FN those missed, FP the false alarms and TN the negatives cleared.
method: Method
intervals_off: Intervals are switched off in the config. Checks and gates still computed those they need.
paper:
  rows: We evaluated {models:# model|# models} on {rows:# labelled row|# labelled rows}.
  level: Confidence intervals are at the {level} level, and reflect the sampling of the rows, not a change in the data or a retraining.
  independent: Rows were taken as independent.
  clusters: "The rows fell into {clusters:# cluster|# clusters}, and each method was applied to whole clusters: influences were summed within a cluster, bootstraps drew clusters, and counts were reduced to the independent rows that they are worth."
  weights: Rows were weighted, and intervals rest on the effective sample size.
  metrics: "Intervals were computed as follows: {methods}."
  differences: "Differences from the baseline model were paired by row: {methods}."
  clause: for {metrics}, with {method}
  separator: "; "
  holm: Tests were corrected for the number of models by Holm’s method.
  resamples: The bootstrap of the confusion counts drew {resamples:amount} resamples, with seed {seed}.
  binned: Bands around curves, and the interval of any tuned threshold, came from a smaller bootstrap of binned scores.
  software: The analysis was done with reportgen {version}.
for_metrics: Each model’s intervals
for_differences: Differences, paired by row
methods:
  wilson: Wilson’s score interval
  wilson-conservative: a conservative Wilson interval, since the usual method would give a single point
  delong: DeLong’s standard error
  delong-logit: DeLong’s standard error, on the logit scale
  delta: the delta method (influence functions)
  delta-logit: the delta method (influence functions), on the logit scale
  delta-log: the delta method (influence functions), on the log scale
  delta-wilson: the delta method (influence functions), shaped like Wilson’s interval
  delta-conservative: the delta method, widened because the counts do not show how the class scores vary together
  bootstrap: a Bayesian bootstrap of the confusion counts
  bootstrap-score: a Bayesian bootstrap of the confusion counts or a score test, whichever is more cautious
  bootstrap-tuned: the usual method, widened by a bootstrap that tunes the threshold again in each resample
  bootstrap-rows: a percentile bootstrap of the rows, with 1,000 resamples
  score: a score interval for a mean, which follows the skew of the amounts
  mean-of-groups: the mean of the groups or folds, with Student’s t on their spread, widened for rows that they share
  random-effects: random effects by DerSimonian and Laird, on the logit or log scale if the metric is bounded, with Hartung and Knapp’s interval
  mcnemar: McNemar’s exact test, with Tango’s score interval
inputs: Inputs and versions
file: File
at_version: "{name} (version {version})"
no_hash: not available
created: Created
config_file: Config
versions: Versions
verify: "`reportgen verify` recomputes the numbers from these inputs, given report.json or the PDF, to which report.json is attached."
attachment: Every number and setting of this report
config: Settings that differ from the defaults
inputs_title: What was read
