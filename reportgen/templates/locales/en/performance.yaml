title: Metrics
intro@binary: Counts and rates are at the threshold in use, with {label:name} as the positive class.
no_skill: “No skill” is what a constant answer or a random ranking would score on these rows.
averages:
  title: Macro, micro and weighted
  values: F1 is {macro:metric} macro, {micro:metric} micro and {weighted:metric} weighted.
  without: Every average leaves out {classes:names}.
  agree: They are within 0.01 of each other, so the choice matters little here.
  small-classes-worse: Macro is below weighted because the smaller classes do worse on the whole, and macro counts them as much as the large ones.
  small-classes-better: Macro is above weighted because the smaller classes do better on the whole, and macro counts them as much as the large ones.
  pooling: Class size hardly matters here. Micro differs because it pools all rows first, so that one class’s false alarms and another’s misses offset each other.
  undefined: Averages are over the classes that have rows. In that of precision or F, a class whose value is undefined counts as 0.
ranking_title: The models, best first
table_title: Every metric
averages_title: The three averages
