imbalance:
  title: The classes are imbalanced
  when: The largest class is at least 4 times the smallest. From 10 times, the PR curve leads the report.
  evidence: "{largest:name} is {ratio:ratio} times as common as {smallest:name} ({largest_rows:# row|# rows} and {smallest_rows:# row|# rows})."
  why: Accuracy and ROC AUC can look good while the rare class is served badly.
  fix: Judge by the rare class’s precision and recall, and by the PR curve if there is one. Then acknowledge this finding.
roc-optimistic:
  title: ROC flatters this model
  when: The largest class is at least 10 times the size of the smallest, ROC AUC is 0.8 or more, and average precision is under 0.5.
  evidence: ROC AUC is {auc:metric} but average precision is only {ap:metric}, with one class {ratio:ratio} times as common as another.
  why: With so many negatives, a small false positive rate is still many false alarms. ROC does not show that; precision does.
  fix: Trust the PR curve, and check that precision at the recall you need is workable.
roc-pr-disagree:
  title: ROC and PR prefer different models
  when: ROC AUC and average precision prefer different models, by 0.01 or more each.
  evidence: ROC AUC prefers {roc_model:name} by {auc_gap:metric}; average precision prefers {pr_model:name} by {ap_gap:metric}.
  why: ROC AUC weighs the whole ranking alike. Average precision weighs its top, where rows are flagged.
  fix: Trust the PR curve, and compare the models at the recall you will use.
average-unstated:
  title: Nobody chose the average
  when: There are more than two classes and neither `average` nor the first metric of `headline` names an average, so macro leads.
  evidence: No average was stated, so macro leads. F1 is {macro:metric} macro, {micro:metric} micro and {weighted:metric} weighted.
  why: Macro counts every class the same; micro and weighted follow the large classes. A bare “F1” could be any of them.
  fix: "State `average: macro` if small classes matter as much as large ones, otherwise `micro` or `weighted`."
average-hides-class:
  title: The average hides a weak class
  when: The micro or weighted average leads, and some class’s F1 is under half of it.
  evidence: The {average} F1 is {f1:metric}, but {label:name} has only {class_f1:metric}.
  several: In all, {count:amount} classes are under half of the average.
  why: This average follows the large classes, so a small one can fail unseen.
  fix: "Use `average: macro`, or add a gate on that class."

accuracy-trap:
  title: Accuracy is no better than a constant answer
  when: Accuracy is no higher than that of always answering the largest class. It is only a note when the threshold follows from costs, a constraint or a `reason`.
  evidence: Accuracy is {accuracy:metric}; always answering {label:name} gives {baseline:metric}.
  without_label: Of the yes-or-no decisions, {accuracy:metric} are right, and the best constant answer gets {baseline:metric}.
  why: Accuracy then says more about the class sizes than about the model.
  fix: Judge by the confusion matrix, precision and recall, and choose the threshold for the job.
  fix@multiclass: Judge by the confusion matrix, and by each class’s precision and recall.
class-never-predicted:
  title: A class is never predicted
  when: A class occurs in the labels and in no prediction.
  evidence: No row is predicted as {classes:names}, which alone makes {rows:# row|# rows} wrong.
  several: In all, {count:amount} classes are never predicted.
  why: Recall for such a class is 0 and its precision is undefined, however good the accuracy looks.
  fix: Move the threshold, train with class weights or more examples, or check how the predictions spell the class.
  fix@multiclass: Train with class weights or more examples, or check how the predictions spell the class.
precision-recall-gap:
  title: Precision and recall are far apart
  when: One is at most half of the other. It is only a note when the threshold follows from costs, a constraint or a `reason`.
  evidence: Precision on {label:name} is {precision:metric}, and recall is {recall:metric}.
  several: In all, {count:amount} classes have such a gap.
  why: The good number hides the bad one, and F1 blurs both. Low precision means false alarms; low recall means misses.
  fix: Report both, and choose the threshold from `costs` or a constraint such as `min_recall`.
  fix@multiclass: Report both, see which classes it is confused with, and consider class weights in training.
