fail_gate: "Fail: the gate is not met"
fail_gates: "Fail: {failed:amount} of {total:amount} gate checks {failed:is|are} not met"
unshown_gate: "Not shown: these rows cannot settle the gate"
unshown_gates: "Not shown: these rows cannot settle {failed:amount} of {total:amount} gate checks"
also_unshown: "{count:# other check is|# other checks are} not shown."
pass_amber: "Pass, with a warning from {count:# amber gate check|# amber gate checks}"
amber: "No gate blocks it, but {count:# amber check warns|# amber checks warn}."
fail_findings: "Fail: {count:# finding needs|# findings need} a fix or an answer"
pass_gate: "Pass: the gate is met"
pass_gates: "Pass: all {total:amount} gate checks are met"
pass_findings: "Pass: no finding blocks it"
to_read: "{tally} to look into"
clean: No warning or error is open.
closest: "The closest call: {outcome:lower}"
errors: "{count:# error|# errors}"
warnings: "{count:# warning|# warnings}"
more_findings: And {count:amount} more.
no_gates: No gates were set, so there is no pass or fail.
no_gate_tested: No gate was tested.
gates_met: All gates are met.
also_open: "Also open: {tally}."
behind: "The likely cause: {titles:lower}"
remaining: "Still open, but not blocking: {tally}."
also_blocking: "{count:# finding also fails|# findings also fail} it."
blocks: This finding fails the verdict.
next:
  errors_first: These numbers may mislead while an error is open.
  nothing: Nothing here stands in the way. Check that these rows resemble those the model will meet.
  add_gates: Nothing here needs fixing. To get a pass or fail, add `gates` to the config.
  undefined: Supply the missing rows, or remove what leaves the metric undefined. A gate that cannot be tested never passes.
  more_cases: Label more of the rows that the gate lacks.
  more_labels: Label the remaining rows, or a random sample of all rows.
  real_slices: Fill in the slice column, and supply enough rows of each slice that the gate is about.
  nothing_to_fall_from: Build the last release’s report again with today’s metrics and slices.
  distinct_rows: Remove the repeated rows, or name what they share as `labels.cluster`.
  more_groups: The pooled value clears the limit but its interval does not. Add groups, such as centres or training runs, to narrow it.
  larger_groups: Add rows to the small groups or merge them, or gate ROC AUC, which they do not bias.
  exact_scores: The value is all but on the limit. Evaluate the rows in memory, where scores are not binned.
  more_rows: The value clears the limit but its interval does not. Label more rows to narrow the interval.
  other_cut: A threshold of about {cut:threshold} would meet that gate on these rows, with recall {recall} and precision {precision}. Check the other gates there, and confirm it on other rows.
  improve: Improve the model where the gate fails, and run again.
  worse_classes: Read the errors in the classes that got worse, and decide whether the gain elsewhere is worth them.
  confirm_gate: The closest gate is met by less than its own noise, so other rows could miss it. Confirm it on more rows.
