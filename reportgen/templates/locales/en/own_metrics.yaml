# The words of the metrics that a config defines, by kind. `stated` is the author's definition.
higher: Higher is better.
lower: Lower is better.
payoff:
  question: What is a row’s outcome worth, on average?
  definition: "The mean over the rows of what each outcome is worth. {stated}. Any other outcome is worth 0."
  total: "total {total}"
formula:
  question: "{stated}"
  definition: "{stated}, on the confusion counts. No range is assumed."
function:
  question: What does the team’s function {stated} give?
  definition: The Python function {stated} of the labels and the outputs. The report holds only its name, so its values cannot be recomputed.
