title: Discovered segments
heading: Worst segment
searched: "Segments of one or two conditions were sought in {columns}."
no_columns: No column could be searched.
sample: "The search used a fixed sample of {rows:amount} of the {total:amount} rows, so sizes are estimates."
clusters: Whole clusters were held out, so a segment must show in many of them.
found: "{count:# segment|# segments} held up on rows that the search had not seen. Regressions come first, and then those that cost most errors in that test."
none: None held up on rows that the search had not seen. A small or slight one may still exist.
is: "{column} is {value}"
size: "{rows:# row|# rows} ({share:percent})"
page_1: "Where {name}, {cost}"
its: "Its {cost}"
errors: errors
misses: misses
false_alarms: false alarms
weighted: "{what}, by weight,"
weakness:
  name: worse than elsewhere
  cost: "{size} have about {amount} more {what} than other rows with such scores."
  no_cost: "{size} tested worse than other rows with such scores, but the rows kept for measuring show no extra errors."
regression:
  name: worse than the baseline
  cost: "{size} have about {amount} more {what} than under the baseline."
  no_cost: "{size} tested worse than under the baseline, but the rows kept for measuring show no extra errors."
also: "Much the same segment was found for {models:names}."
inside: In the segment
baseline: "{name:name} in the segment"
rest: The other rows
measured: "Measured on the 30% of the rows that had no part in finding it, {rows:amount} of them in the segment."
like_scores: The other rows have other scores, so these metrics hide the gap between rows with like scores.
gates: The lines under a segment gate it. Add them to the config’s `segments` and `gates`. Each limit asks for half of the fault to be mended, and is yours to change.
not_searched:
  label: "Not searched, as the label or a copy of it: {columns:names}."
  output: "Not searched, as outputs of a model: {columns:names}."
  id: "Not searched, as ids: {columns:names}."
  design: "Not searched, as weights, counts or splits: {columns:names}."
  no-groups: "Not searched, for want of two groups of 30 rows: {columns:names}."
  too-many: "Not searched, being past the limit of 100 columns: {columns:names}."
table_title: The segment against the other rows
