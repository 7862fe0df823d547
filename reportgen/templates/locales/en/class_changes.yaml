title: Which classes got worse
worse: "With {model:name}, {metric:lower} fell in {fallen:amount} of {total:amount} classes, and beyond chance in {classes}."
by_chance: "With {model:name}, {metric:lower} fell in {fallen:amount} of {total:amount} classes, though in none by more than chance could explain."
none_fell: "With {model:name}, {metric:lower} fell in none of the {total:amount} classes."
corrected: Among many classes some fall by chance, so each outcome allows for all {tests:amount} tests (Holm’s correction). A small class can get worse without its rows proving it.
of_model: "{metric} by class: {model:name} minus {baseline:name}"
before: Baseline
after: Model
caption: Each {level} interval is for its class alone, so it can exclude 0 while the outcome is inconclusive.
shown: These are the worst {count:amount} of {total:amount} classes; report.json has all.
