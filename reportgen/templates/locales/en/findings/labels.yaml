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
  title: Score columns seem to be swapped
  when: Among many classes, another pairing of score columns and classes fits the labels far better.
  evidence: "The classes {classes:names} fit the columns of {columns:names}, in that order: their mean recall would be {after:metric} instead of {before:metric}."
  why: With columns in the wrong order, a sound model looks broken and every metric of those classes is wrong.
  fix: Check `scores`, and for a vector column the order of `classes`.
