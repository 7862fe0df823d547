title: Appendix
definitions: Definitions
cells: TP counts the positives caught, FN those missed, FP the false alarms and TN the negatives cleared.
method: Method
intervals_off: Intervals are switched off in the config. Checks and gates still computed those they need.
intervals: Intervals are at the {level} level. They cover the luck of which rows were sampled, taken as independent unless the config names their clusters, and not a change in the data or a retraining. With weights, they rest on the effective sample size. Bootstraps use seed {seed}, with {resamples:amount} resamples for a metric. The curves’ bands and a tuned threshold’s interval come from fewer resamples of binned scores.
clusters: Each method below is applied to whole clusters. Influences are summed within a cluster, bootstraps draw clusters, and counts are reduced to the independent rows that they are worth.
for_metrics: Each model’s intervals
for_differences: Differences, paired by row
methods:
  wilson: Wilson’s score interval
  wilson-conservative: A conservative Wilson interval, since the usual method would give a single point
  delong: DeLong’s standard error
  delong-logit: DeLong’s standard error, on the logit scale
  delta: The delta method (influence functions)
  delta-logit: The delta method (influence functions), on the logit scale
  delta-log: The delta method (influence functions), on the log scale
  delta-wilson: The delta method (influence functions), shaped like Wilson’s interval
  delta-conservative: The delta method, widened because the counts do not show how the class scores vary together
  bootstrap: A Bayesian bootstrap of the confusion counts
  bootstrap-score: A Bayesian bootstrap of the confusion counts or a score test, whichever is more cautious
  bootstrap-tuned: The usual method, widened by a bootstrap that tunes the threshold again in each resample
  bootstrap-rows: A percentile bootstrap of the rows, with 1,000 resamples
  score: A score interval for a mean, which follows the skew of the amounts
  mean-of-groups: The mean of the groups or folds, with Student’s t on their spread, widened for rows that they share
  random-effects: Random effects by DerSimonian and Laird, on the logit or log scale if the metric is bounded, with Hartung and Knapp’s interval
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
