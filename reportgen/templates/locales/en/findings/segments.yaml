weak-segment:
  title: The model fails in a segment
  when: "`discover` found a segment in which the model errs more than on other rows with such scores, and held-out rows confirmed it."
  evidence: "In the {rows:amount} rows with {conditions:names}, the model errs more than on other rows with such scores."
  several: In all, it has {count:amount} such segments.
  why: The scores mean something else there, and the overall metrics hide it.
  fix: Check that segment’s inputs and labels, let the model see its columns, and gate it with the lines in the report.
segment-regressed:
  title: A segment is worse than under the baseline
  when: "`discover` found a segment in which the model is worse than the baseline, by more than elsewhere, and held-out rows confirmed it."
  evidence: "In the {rows:amount} rows with {conditions:names}, the model is worse than the baseline."
  several: In all, it has {count:amount} such segments.
  why: Gains in other rows can hide the loss, and those in the segment would be served worse than now.
  fix: Find what changed in that segment’s inputs or training rows, and gate it with the lines in the report.
