title: Curves
chance: chance
operating_point: in use
break_even: break-even
bands: Shading is the {level} interval.
one_vs_rest: Each curve sets one class against the rest. ROC AUC is the chance that a row of the class is ranked above a row of another.
some_classes: Of {total:amount} classes, the {count:amount} with the lowest F1 are drawn.
roc:
  title: ROC curve
  short_title: ROC curve
  class_title: ROC curves by class
  area: AUC {value}
  caption: The nearer to the top left corner, the more positives are caught for each false alarm.
  short_caption: Top left is best. The dotted diagonal is chance.
  class_caption: The nearer to the top left corner, the better the class is told from the rest.
  meaning: "ROC AUC is {auc}: pick one {label:name} row and one other at random, and the first is ranked higher {share:percent} of the time, ties counting half."
pr:
  title: Precision–recall (PR) curve
  short_title: PR curve
  class_title: PR curves by class
  area: AP {value}
  caption: Pick the recall you need, and read off how many of the flagged rows would be right.
  short_caption: Top right is best. A dot marks the threshold in use.
  class_caption: Top right is best. Each thin level line is chance for its class, which is the class’s share.
  meaning: Average precision (AP), the area under the PR curve, is {ap}. A random ranking gets the positive rate, {chance:metric}.
  leads: With one class {ratio:ratio} times as common as another, the PR curve leads, because ROC barely shows false alarms on a large class. Where they disagree, trust PR.
  trust: Here ROC and PR prefer different models. Trust PR.
corner:
  title: The ROC curve’s corner
  caption: The same curve, enlarged, up to a false positive rate of {fpr}.
