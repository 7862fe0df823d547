threshold-default:
  title: Nobody chose the threshold
  when: Probabilities get the threshold 0.5 because the config has no `threshold`.
  evidence: The threshold is {threshold:threshold} only because none was stated.
  why: A threshold of 0.5 suits calibrated scores and errors that cost the same. Few real decisions have both.
  fix: "Give `costs` with `threshold: cost`, or a constraint such as `min_recall`, or state the threshold with a `reason`."
threshold-tuned-on-test:
  title: The threshold was tuned on the reported rows
  when: A rule picked the threshold on the same rows that the report measures.
  evidence: The rule “{rule}” picked {threshold:threshold} on the same rows that are reported.
  without_threshold: The rule “{rule}” was applied to the same rows that are reported, and gave no threshold.
  without_threshold@multilabel: The rule “{rule}” picked each class’s threshold on the same rows that are reported.
  why: The threshold fits the noise of these rows, so the metrics at it tend to be better than new rows will give.
  fix: Pick it on other rows with `tune_on`, or fix it beforehand.
threshold-without-costs:
  title: The threshold has no business reason
  when: The threshold was chosen with no `costs`, constraint or `reason`.
  evidence: The threshold {threshold:threshold} ({rule:lower}) comes with no costs, constraint or reason.
  without_threshold: The rule “{rule}” comes with no costs, constraint or reason.
  without_threshold@multilabel: The classes’ thresholds ({rule:lower}) come with no costs, constraint or reason.
  why: A formula or a bare number does not say what a miss or a false alarm costs you.
  fix: Add `costs`, use a constraint such as `min_recall` or `capacity`, or give a `reason`.
threshold-off-scale:
  title: The threshold is on another scale than the scores
  when: A fixed threshold lies outside 0 to 1 for probabilities, or far outside other scores; or it suits probabilities, and the scores are points or logits.
  evidence: The threshold is {threshold:threshold}, but the scores are on a scale from {low:exact} to {high:exact}.
  why: It was probably meant for other scores. The metrics at it, and any comparison with them, do not describe the model as it is used.
  fix: State the threshold on the scale of the scores. Where models differ in scale, give each its own `threshold`.
