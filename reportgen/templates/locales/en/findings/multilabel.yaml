looks-multilabel:
  title: The labels look like lists of classes
  when: The task is not multilabel, and classes such as `a|b` are lists of other classes.
  evidence: "{lists:amount} of the {total:amount} classes, such as {example:name}, are lists of others, as in a multilabel task."
  why: Each combination is judged as a class of its own, so a partly right answer counts as wholly wrong, and the averages are far too low.
  fix: "State `task: multilabel`, and what separates the classes in `labels.split`. If each combination really is one class, list them in `classes`."
