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
