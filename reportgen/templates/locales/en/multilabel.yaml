thresholds: a threshold for each class
conclusion: The model reaches {value:metric} in {metric:lower}; {exact:percent} of the rows are wholly right
data:
  per_row: The mean number of classes in a row is {mean:ratio}. The shares need not add up to 100%.
  without_class: "{share:percent} of the rows have none."
errors:
  overall: "{who} gets the whole set of classes right in {exact:percent} of the rows. It misses {missed:amount} of the {true:amount} true classes, and adds {added:amount} wrong {added:one|ones}."
  overall_weighted: "{who} gets the whole set of classes right in {exact:percent} of the rows, and misses {share:percent} of the true classes, by weight."
  commonest: A common mistake is to predict {predicted:name} while missing {actual:name} ({share:percent} of that class).
counts:
  title: Each class’s four counts
  caption: Each class is a yes-or-no decision of its own, so each line adds up to all the rows that have a label for it.
  some: These are the {count:amount} of {total:amount} classes with the lowest F1; the rest is in report.json.
averages:
  samples: Averaged over the rows it is {value:metric}. There each row counts once, so a row with one class weighs as much as a row with many.
  without_class: A row with no true and no predicted class counts 1 in it, and nothing in the others.
threshold:
  shared: Each class is predicted at score ≥ {value:threshold}, as fixed in the config.
  default: Each class is predicted at score ≥ {value:threshold}, the default, which nobody chose.
  fixed: Each class has its own threshold, from {low:threshold} to {high:threshold}, as fixed in the config.
  rule: Each class has its own threshold, from {low:threshold} to {high:threshold}, by the rule “{rule}” ({aim}).
  none: The rule “{rule}” ({aim}) gave no class a threshold.
  no_cut: "No threshold was found for {classes:names}, so no row gets that answer."
