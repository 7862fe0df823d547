# Metrics by the other names that a config may use, and those that compare two groups.
sensitivity: Sensitivity
tpr: TPR
ppv: PPV
auc: AUC
auprc: AUPRC
selection_ratio: Selection ratio
gap: "{metric} gap"
recall_gap: Recall gap
fpr_gap: FPR gap
precision_gap: Precision gap
# The two classes, where the author gives them no name.
positive_class: positive
negative_class: negative
