positive-label-assumed:
  title: The positive class was assumed
  when: The labels are 0/1 or true/false, and the config has no `positive_label`.
  evidence: Nobody stated the positive class, so {label:name} was taken.
  why: Precision, recall and the PR curve all describe the positive class. If it is the wrong one, they answer the wrong question.
  fix: Confirm it with `positive_label` in the config.
positive-label-majority:
  title: The positive class is the common one
  when: There are two classes, and the positive one holds 75% of the rows or more.
  evidence: The positive class {label:name} makes up {share:percent} of the data; {other:name} is the rarer one.
  why: Precision and recall look good for a common class with no skill at all. The class worth finding is usually the rare one.
  fix: Check `positive_label`. If it is right, acknowledge this finding and read specificity as well.
positive-label-ignored:
  title: The positive class has no effect
  when: "`positive_label` is stated, but the task has more than two classes."
  evidence: "{label:name} is stated as positive, but all {classes:amount} classes are evaluated alike."
  why: The headline numbers are averages over all classes, not numbers about that one.
  fix: "Add `task: binary` to score it against all the others, or remove `positive_label`."
scores-inverted:
  title: The scores point the wrong way
  when: ROC AUC is significantly below 0.5.
  evidence: "ROC AUC is {auc:metric} ({low:metric}–{high:metric}), below chance: the scores favour {other:name} where they should favour {label:name}."
  without_label: ROC AUC is {auc:metric} ({low:metric}–{high:metric}), below chance.
  without_other: ROC AUC is {auc:metric} ({low:metric}–{high:metric}), below chance for {label:name}.
  why: The column probably scores another class. Nothing was flipped, so every number describes the scores as given.
  fix: Check `positive_label` and the score column. If high scores mean the other class, say so with `score_for`.
score-columns-swapped:
  evidence@multilabel: "The classes {classes:names} fit the columns of {columns:names}, in that order: their mean balanced accuracy would be {after:metric} instead of {before:metric}."
  title: Score columns seem to be swapped
  when: Among many classes, another pairing of score columns and classes fits the labels far better.
  evidence: "The classes {classes:names} fit the columns of {columns:names}, in that order: their mean recall would be {after:metric} instead of {before:metric}."
  why: With columns in the wrong order, a sound model looks broken and every metric of those classes is wrong.
  fix: Check `scores`, and for a vector column the order of `classes`.

prediction-not-a-class:
  title: Some answers are invalid
  when: A model gave answers that are empty, or not among the classes. It is an error above 5% of the rows.
  evidence: "{share:percent} of the answers are invalid, most often {answers:names}."
  without_answers: "{share:percent} of the answers are invalid."
  why: Each counts as a wrong answer, so the metrics mix the model’s mistakes with its ways of writing.
  fix: If an answer means a class, say which in the model’s `map`. If it is a class that no row has, list it in `classes`.
score-out-of-range:
  title: Some scores are not probabilities
  when: The scores lie between 0 and 1, except for one to three whole numbers, such as -1 or 999, in any share of the rows.
  evidence: "{rows:# row is|# rows are} scored {values:names} among probabilities, and {rows:was|were} read as the nearer of 0 and 1."
  without_values: "{rows:# row has|# rows have} a whole number outside 0 to 1 among probabilities, which was read as the nearer of 0 and 1."
  why: Such a value usually means that scoring failed, and here it counts as a confident answer.
  fix: Score those rows, or list the value in the model’s `ignore` to count them as unscored.
scores-not-normalised:
  title: The class scores do not sum to 1
  when: Among many classes, a row’s scores do not sum to 1, by more than rounding explains.
  evidence: A row’s scores sum to between {lowest:metric} and {highest:metric}.
  why: They are not probabilities, so the Brier score and log loss are undefined. ROC AUC compares them across rows, which may mislead.
  fix: "If they are logits, set `logits: true` on the model. Otherwise divide each row by its sum, and check that no class’s column is missing."
softmax-on-multilabel:
  title: The scores sum to 1, though a row may have several classes
  when: A multilabel model’s scores sum to 1 in every row.
  evidence: In every row the classes’ scores sum to 1, as after a softmax.
  why: The classes then compete. Two true classes cannot both score over 0.5, and a row with none must still favour one, so a sound model seems to miss and to invent classes.
  fix: "Apply the sigmoid to each logit, or give the logits with `logits: true`. If every row has exactly one class, remove `task: multilabel`."
positive-label-absent:
  title: No row is positive
  when: A review has no row of the positive class.
  evidence: No evaluated row with any weight has the label {label:name}.
  why: Nothing shows that the model finds this class. One that flags nothing would look perfect.
  fix: Check the spelling of `positive_label`, or evaluate on rows that include the class.
placeholder-label:
  title: A label seems to stand for no label
  when: No model predicts a label that usually marks unlabelled rows, such as -100 or -1 beside classes numbered from 0.
  evidence: "{rows:# row has|# rows have} the label {label:name}, which no model predicts."
  why: Those rows are judged as if their class were known, which moves every metric.
  fix: List it in `labels.ignore` to leave them out. If it is a real class, list the classes in `classes`.

looks-multilabel:
  title: The labels look like lists of classes
  when: The task is not multilabel, and classes such as `a|b` are lists of other classes.
  evidence: "{lists:amount} of the {total:amount} classes, such as {example:name}, are lists of others, as in a multilabel task."
  why: Each combination is judged as a class of its own, so a partly right answer counts as wholly wrong, and the averages are far too low.
  fix: "State `task: multilabel`, and what separates the classes in `labels.split`. If each combination really is one class, list them in `classes`."

predictions-inverted:
  title: The predictions are the wrong way round
  when: There are two classes, and the MCC of a prediction column is significantly below 0.
  evidence: "MCC is {mcc:metric} ({low:metric} to {high:metric}): the opposite answers would fit the labels better."
  why: The labels and the predictions probably code the two classes differently. Nothing was flipped, so every number describes the predictions as given.
  fix: Check what each value means in both columns. If they differ, translate the predictions with `map`.
predictions-permuted:
  evidence@multilabel: "The classes {classes:names} fit the predictions of {answers:names}, in that order: their mean balanced accuracy would be {after:metric} instead of {before:metric}."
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
