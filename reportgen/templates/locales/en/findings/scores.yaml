hard-labels-as-scores:
  title: Hard labels were given as scores
  when: The score takes no value but 0 and 1.
  evidence: The score column holds only 0 and 1, so ROC AUC and average precision are undefined.
  why: Labels do not rank rows. An “AUC” made from them is just balanced accuracy at one threshold.
  fix: Export probabilities (`predict_proba`, not `predict`), or name the column as `prediction`.
no-scores:
  title: There are no scores
  when: A model gives only predictions.
  evidence: Only predictions were given, so there are no curves and no AUC.
  why: Without scores, the report cannot show what another threshold would do.
  fix: If the model has probabilities, add them as `score` or `scores`.
score-is-confidence:
  title: The score looks like a confidence
  when: The score is never under 0.5, and is high for both predicted classes.
  evidence: The score never falls below {lowest:metric}, and is high whichever class is predicted.
  why: It seems to be the probability of the predicted class, not of the positive one. Curves and AUC made from it mean nothing.
  fix: Name the column as `confidence`, beside `prediction`.
no-better-than-chance:
  title: The ranking may be no better than chance
  when: The interval of ROC AUC includes 0.5.
  evidence: ROC AUC is {auc:metric}, and its interval ({low:metric}–{high:metric}) includes 0.5.
  why: These rows cannot tell the model from a random ordering.
  fix: Check that labels and scores are paired correctly. If they are, label more rows or improve the model.
pooling-distorts:
  with_group: This concerns the group {group:name}.
  title: Pooling the folds distorts the ranking
  when: ROC AUC or AP of all folds’ rows together lies more than 0.01 outside the range of the folds, or the folds hold one class each, as in leave-one-out.
  evidence: "{area} is {pooled:metric} with the folds’ rows pooled, but {low:metric} to {high:metric} within the folds, with a mean of {mean:metric}."
  without_area: The {folds:amount} folds hold one row or one class each, so no ranking can be measured within them.
  why: Each fold is scored by another model, so pooling ranks scores that are not on one scale. Leaving out one row at a time can give a model with no skill an AUC of 0, which is no sign of reversed scores.
  fix: Rank within folds that each hold every class, and quote their mean. If one threshold must serve them all, calibrate each fold’s model first.
too-good-to-be-true:
  title: The result is suspiciously good
  when: ROC AUC, or every class’s recall from a prediction column, is 0.9995 or more, with 100 rows or more of each class. For a prediction column, 200 rows are enough if 100 lie outside the largest class.
  evidence: ROC AUC is {auc:metric} on {rows:# row|# rows}.
  without_auc: The predictions repeat the labels on all, or nearly all, of {rows:# row|# rows}.
  why: Real problems are rarely this easy. The label may have leaked into a feature, or these rows into training.
  fix: Look for features known only after the outcome, and for rows that are in both the training and the test set.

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
  fix: State the threshold on the scale of the scores; a probability of 0.5 is a logit of 0. Where models differ in scale, give each its own `threshold`.
