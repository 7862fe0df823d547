# `question` stands on its own. `binary` asks it of the positive class, `multiclass` of many.
accuracy:
  name: Accuracy
  question: How many of all rows are classified correctly?
  definition: (TP + TN) / all rows; among many classes, the share of correct predictions.
  reading: Compare it with always answering the largest class, which needs no model.
balanced_accuracy:
  name: Balanced accuracy
  question: How accurate is it if every class counts the same?
  definition: The mean of the classes’ recalls.
  reading: A constant answer gives 1 divided by the number of classes, whatever their sizes.
precision:
  name: Precision
  question: Of the flagged rows, how many are right?
  question@binary: Of the flagged rows, how many are {label:name}?
  question@multiclass: When a class is predicted, how often is it right?
  question@multilabel: When a class is predicted, how often is it right?
  definition: TP / (TP + FP).
  reading: It falls as the class gets rarer. Raise it with a stricter threshold, at the price of recall.
recall:
  name: Recall
  question: Of the positive rows, how many are caught?
  question@binary: Of the {label:name} rows, how many are caught?
  question@multiclass: How much of a class is found?
  question@multilabel: How much of a class is found?
  definition: TP / (TP + FN). Also called sensitivity, or the true positive rate.
  reading: Flagging everything gives 1, so read it beside precision.
specificity:
  name: Specificity
  question: Of the negative rows, how many are cleared?
  definition: TN / (TN + FP).
  reading: Flagging nothing gives 1, so read it beside recall.
fpr:
  name: False positive rate
  question: Of the negative rows, how many are flagged by mistake?
  definition: FP / (FP + TN), which is 1 − specificity.
  reading: When negatives are many, a small rate is still many false alarms.
fnr:
  name: False negative rate
  question: Of the positive rows, how many are missed?
  question@binary: Of the {label:name} rows, how many are missed?
  definition: FN / (TP + FN), which is 1 − recall.
  reading: Flagging everything gives 0, so read it beside the false positive rate.
selection_rate:
  name: Selection rate
  question: How many of all rows are flagged?
  definition: The flagged rows over all the rows that the model scored, labelled or not.
  reading: It describes the workload, or who is selected, and says nothing of who is right.
npv:
  name: NPV
  question: Of the cleared rows, how many are really negative?
  definition: Negative predictive value, TN / (TN + FN).
  reading: It is high for any model when positives are rare.
f1:
  name: F1
  question: Are precision and recall both high?
  definition: 2TP / (2TP + FP + FN), the harmonic mean of precision and recall.
  reading: It ignores true negatives, and treats a miss and a false alarm alike.
f_beta:
  name: F-beta
  question: Are both high, with recall counting beta times as much?
  definition: (1 + β²)TP / ((1 + β²)TP + FP + β²FN).
  reading: Set `beta` above 1 when misses hurt more, and below 1 when false alarms do.
mcc:
  name: MCC
  question: How well do predictions and labels correlate?
  definition: Matthews correlation coefficient, from all cells of the confusion matrix.
  reading: It runs from −1 to 1, and guessing gives 0 at any class balance.
subset_accuracy:
  name: Subset accuracy
  question: How often is a row’s whole set of classes right?
  definition: The share of rows with no class missed and none added.
  reading: It is strict, since one wrong class makes the row wrong, and it falls as classes are added.
hamming_loss:
  name: Hamming loss
  question: How many of the yes-or-no decisions are wrong?
  definition: Missed and added classes, as a share of rows times classes.
  reading: With rare classes it is low even for a model that predicts nothing.
f1_samples:
  name: F1 (per row)
  question: How well does a typical row’s set of classes match?
  definition: The F1 of each row’s predicted classes, averaged over the rows. A row with no true and no predicted class counts 1.
  reading: Every row counts the same, however many classes it has.
kappa:
  name: Cohen’s kappa
  question: How far is the agreement above chance?
  definition: (accuracy − chance agreement) / (1 − chance agreement).
  reading: Guessing gives 0 and a perfect model 1.
invalid_rate:
  name: Invalid answer rate
  question: How often is the answer none of the classes?
  definition: The share of rows whose answer names none of the classes, and is no abstention. Each counts as an error in the other metrics.
  reading: It should be 0. If such answers only spell a class differently, the model’s `map` says which.
roc_auc:
  name: ROC AUC
  question: How often does a positive row outrank a negative one?
  question@binary: How often does a row of {label:name} outrank another row?
  question@multiclass: How often does a class’s row outrank the rest?
  question@multilabel: How often does a class’s row outrank the rest?
  definition: The chance that a random positive row is ranked above a random negative one, ties counting half. Among many classes, each against the rest.
  reading: 0.5 is chance, and 1 is a perfect ranking.
  rules_of_thumb: As rules of thumb only, about 0.7 is useful in marketing and 0.8 is good in credit risk.
gini:
  name: Gini
  question: How far is the ranking from chance towards perfect?
  definition: 2 × ROC AUC − 1. Also called the accuracy ratio, or Somers’ D.
  reading: Chance gives 0 and a perfect ranking 1. Below 0, the score points the wrong way.
average_precision:
  name: Average precision
  question: How precise is the ranking, over all thresholds?
  definition: The area under the PR curve, as a step sum with no interpolation.
  reading: Chance gives the positive rate, not 0.5. Prefer it to ROC AUC when positives are rare.
break_even:
  name: Break-even point
  question: Where does precision equal recall?
  definition: The precision of the top P rows, P being the number of positives. A tie across that rank counts pro rata.
  reading: Chance gives the positive rate.
ks:
  name: KS
  question: How far apart are the two classes’ scores?
  definition: The Kolmogorov–Smirnov statistic, the largest |TPR − FPR| over all thresholds.
  reading: It is 0 when the classes score alike and 1 when a threshold separates them. It ignores direction.
brier:
  name: Brier score
  question: How far are the probabilities from the outcomes?
  definition: The mean squared error of the probabilities; among many classes, summed over them.
  reading: Compare it with always forecasting the class shares.
log_loss:
  name: Log loss
  question: How surprised is the model by the outcomes?
  definition: The mean of −ln(probability given to the true class).
  reading: A few confident mistakes can dominate it.
ece:
  name: Calibration error
  question: Does a probability of 80% come true 80% of the time?
  definition: Expected calibration error (ECE), the mean gap between predicted and observed rates in up to 10 bins of equal weight.
  reading: On few rows it is above 0 even for a calibrated model.
observed_expected:
  name: Observed / expected
  question: Are there as many positives as the probabilities expect?
  definition: The number of positives, divided by the sum of the probabilities.
  reading: The ideal is 1. Above it the probabilities are too low on the whole, and below it too high.
calibration_slope:
  name: Calibration slope
  question: Are the probabilities too extreme, or too cautious?
  definition: The slope of a logistic regression of the label on the log-odds of the probability.
  reading: The ideal is 1. Below it the probabilities are too extreme, as after overfitting, and above it too cautious.
calibration_intercept:
  name: Calibration intercept
  question: How far must the log-odds be shifted to fit?
  definition: The intercept of a logistic regression of the label on the log-odds, with the slope fixed at 1.
  reading: The ideal is 0. Above it the probabilities are too low on the whole, and below it too high.
cost:
  name: Total cost
  question: What do the errors cost in all?
  definition: FP × the cost of a false alarm + FN × the cost of a miss.
  reading: It grows with the number of rows, so compare it only on the same rows.
coverage:
  name: Coverage
  question: How many rows does the model answer?
  definition: The share of rows on which the model does not abstain.
  reading: Read it with the accuracy when answering, since either can be bought with the other.
selective_accuracy:
  name: Accuracy when answering
  question: How often is it right when it answers?
  definition: The accuracy on the rows where the model does not abstain, also called selective accuracy.
  reading: Two models may answer different rows, so compare them at a like coverage.
top_k_accuracy:
  name: Top-{k} accuracy
  question: Is the true class among the {k} highest scores?
  definition: The share of rows whose true class is among the {k} highest scores. A tie across the rank counts pro rata.
  reading: It suits a model that offers a short list to choose from.
kappa_quadratic:
  name: Quadratic kappa
  question: How far is the agreement in rank above chance?
  definition: 1 − the mean squared distance in ranks / the same by chance.
  reading: Guessing gives 0, and an error of two ranks counts four times as much as one of a single rank.
mae:
  name: Mean absolute error
  question: How many ranks off is the answer, on average?
  definition: The mean distance in ranks between the answer and the label. An invalid answer counts as the farthest one.
  reading: It takes all steps between neighbouring classes to be of one size.
distant_error_share:
  name: Errors beyond a neighbour
  question: How many of the errors are more than one rank off?
  definition: The errors of two ranks or more, as a share of all errors.
  reading: It can rise when only near misses are fixed, so read it with the mean absolute error.
negative_flip_rate:
  name: Negative flip rate
  question: How many rows does it break that the baseline gets right?
  definition: The rows that the baseline gets right and the model wrong, as a share of all rows, each model at its own threshold.
  reading: A more accurate model can still break many rows, and users notice those.
