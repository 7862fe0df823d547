title: Pre-submission checklist
of_monitor: Open checks
all_items: All {count:amount} items
none_open: None is open, so the failure lies elsewhere.
accepted: "Accepted with the author’s answer: {items}."
numbers_of: numbers are for {model:name} unless said otherwise
item: Item
evidence: Evidence
more: (+{count:amount} more)
no_labels: No row has a label yet.
distorted_by: The finding “{title}” distorts these numbers. Mend that one first.
only_echoes: Another finding distorts these numbers. Mend that one first.
on_purpose: That follows from the threshold.
positive_label:
  name: Positive label
  cleared@binary: "{label:name} is stated as the positive class, and makes up {share:percent} of the data."
  cleared@multiclass: Each of the {classes:amount} classes is scored against the rest.
  cleared@multilabel: For each of the {classes:amount} classes, having it is the positive case.
confusion_matrix:
  name: Confusion matrix
  accuracy: Accuracy is {accuracy:metric}; always answering {label:name} gives {baseline:metric}.
  hamming_loss: Hamming loss is {loss:metric}; the best constant answer gives {baseline:metric}.
precision_recall:
  name: Precision and recall
  cleared: Precision is {precision} and recall is {recall} ({average} average).
  cleared@binary: Precision is {precision} and recall is {recall}.
scores:
  name: AUC from scores
  none: Only predictions were given, so there is no AUC.
  given: "{metric} is {value}, computed from scores."
  lacking: "{count:# model gives|# models give} no scores."
imbalance:
  name: Imbalance
  one_class: The rows hold only one class.
  ratio: The largest class is {ratio:ratio} times the size of the smallest.
average:
  name: Average
  binary: There are only two classes.
  stated: The {average} average leads, as stated.
threshold:
  name: Threshold
