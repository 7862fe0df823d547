prediction-not-a-class:
  title: Some answers are no class
  when: A model gave answers that are not among the classes. It is an error above 5% of the rows.
  evidence: "{share:percent} of the answers are no class, most often {answers:names}."
  without_answers: "{share:percent} of the answers are no class."
  why: Each counts as a wrong answer, so the metrics mix the model’s mistakes with its ways of writing.
  fix: If an answer means a class, say which in the model’s `map`. If it is a class that no row has, list it in `classes`.
score-out-of-range:
  title: Some scores are not probabilities
  when: At least 95% of the scores lie between 0 and 1, and the rest are one to three whole numbers, such as -1.
  evidence: "{rows:# row is|# rows are} scored {values:names} among probabilities, and {rows:was|were} read as the nearer of 0 and 1."
  why: Such a value usually means that scoring failed, and here it counts as a confident answer.
  fix: Score those rows, or list the value in the model’s `ignore` to count them as unscored.
scores-not-normalised:
  title: The class scores do not sum to 1
  when: Among many classes, a row’s scores do not sum to 1, by more than rounding explains.
  evidence: A row’s scores sum to between {lowest:metric} and {highest:metric}.
  why: They are not probabilities, so the Brier score and log loss are undefined. ROC AUC compares them across rows, which may mislead.
  fix: "If they are logits, set `logits: true` on the model. Otherwise divide each row by its sum, and check that no class’s column is missing."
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
