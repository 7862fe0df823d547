predictions-inverted:
  title: The predictions are the wrong way round
  when: There are two classes, and the MCC of a prediction column is significantly below 0.
  evidence: "MCC is {mcc:metric} ({low:metric} to {high:metric}): the opposite answers would fit the labels better."
  why: The labels and the predictions probably code the two classes differently. Nothing was flipped, so every number describes the predictions as given.
  fix: Check what each value means in both columns. If they differ, translate the predictions with `map`.
predictions-permuted:
  title: The predictions seem to name the classes in another order
  when: Among many classes, another pairing of predicted and true classes fits far better.
  evidence: "The classes {classes:names} are mostly predicted as {answers:names}, in that order: renamed, their mean recall would be {after:metric} instead of {before:metric}."
  why: With class ids in another order, a sound model looks broken and every metric of those classes is wrong.
  fix: Check the model’s list of classes against the labels’, and translate the predictions with `map`.
prediction-contradicts-score:
  title: The predictions do not follow from the scores
  when: Ten predictions or more contradict every threshold, or the highest score, and they number a fifth of the rarer answer or, among many classes, of the rows.
  evidence: Wherever the score for {label:name} is cut, at least {rows:# prediction contradicts|# predictions contradict} it.
  without_label: In {rows:# row|# rows}, the prediction is not the class with the highest score.
  why: The curves and AUC come from the scores, and the confusion matrix from the predictions, so they may describe two different models.
  fix: Check that both come from one model, one run and the same rows. If rules override the scores on purpose, acknowledge this finding.
