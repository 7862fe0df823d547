title: Value in use
gains:
  title: Cumulative gains
  x: Share of rows, from the top
  y: Share of positives found
  caption: The top 10% of the rows hold {gain:percent} of {label:name}, a lift of {lift:ratio} over a random 10%.
lift:
  title: Gains and lift by decile
  top: Top share of rows
  note: Each cell gives the share of all positives found so far. Below it is that decile’s lift, its positive rate divided by that of all rows.
benefit:
  title: Decision curve
  x: Threshold probability
  y: Net benefit per row
  table: Net benefit per {rows:amount} rows
  table_restated: Net benefit per {rows:amount} rows, of which {rate:percent} are positive
  all: flag all
  none: flag none
  caption: Net benefit is positives caught minus false alarms, weighted by the threshold’s odds. A model is worth using where it lies above both simple policies.
prevalence:
  heading: At the expected positive rate
  title: Metrics against the positive rate
  x: Positive rate (log scale)
  here: Here, {rate:percent}
  expected: Expected, {rate:percent}
  caption: ROC AUC does not depend on the positive rate. Precision and average precision do.
  note: This assumes that only the mix of the classes changes, not how each class scores.
restated_title: Metrics at both positive rates
