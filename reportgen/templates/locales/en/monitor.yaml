kind: Monitoring report
period: Period
reference: reference
week_is: "{week} is {days}"
weeks_drawn: The weeks run from {days}.
reference_column: Reference
usual: usual {range}
alert_column: Status
with_intervals: Beside a period’s value is its {level} interval.
watched@binary: Performance alerts watch ROC AUC, recall and the false positive rate{own}; other metrics raise none.
watched@multiclass: Performance alerts watch accuracy, balanced accuracy and macro ROC AUC{own}; other metrics raise none.
watched@multilabel: Performance alerts watch micro F1, macro recall and macro ROC AUC{own}; other metrics raise none.
watched_own: ", as well as the metrics that the config defines"
alert_in_range: An alert can stand on a value inside the usual range, since earlier periods count too, and so does losing half of the lead on guessing.
share_of: The share of {label:name}
more_models: "{count:# more model is|# more models are} in report.json."
estimates: Estimates (≈) are not measurements. They assume that a score still means what it meant in the reference, so they cannot show that the model has gone wrong, and no gate uses them.
unwatchable: varies too much to be watched
flagged_as: The share predicted as {label:name}
quantity:
  rows: Row count
  labelled: Labelled
  labelled_share: Share labelled
  positive_rate: Positive rate
  class_share: Class share
  flagged_share: Share flagged
  psi: Score drift (PSI)
  missing_share: Share missing
  commonest_share: Share of one value
kinds:
  performance: Performance
  score_drift: Score drift
  prevalence: Class mix
  volume: Volume
  no_data: No data
  flag_rate: Share flagged
  feature: Feature
status:
  fail: "Action needed: {what}"
  count: "{count:# open incident|# open incidents}"
  untold: "{count:# incident|# incidents} that no run had told of"
  warn_story: "To look into: {what}"
  acknowledged: "{count:# acknowledged alert|# acknowledged alerts}, and no other"
  not_acted_on: Alerts of a kind that is not in `act_on` do not fail the run.
  same_story: "{count:# more alert belongs|# more alerts belong} to the same incident."
  nearly_blind: No alert in {period}, but the monitor is nearly blind
  nearly_blind_detail: The periods vary so much that only a very large fall would raise an alert, so its absence says little.
  incomplete: Performance is not yet judged in {period}, whose labels are incomplete or not yet due.
  warn: "{count:# incident|# incidents} to look into"
  more: And {count:# more alert|# more alerts}.
  quiet: No alert in {period}
  quiet_detail: Nothing that could be tested differs from the reference both significantly and by enough to matter.
  untested: Performance could not be tested in {period}, which has no labels yet.
  collecting: Still collecting the reference
  collecting_detail: There is no complete, earlier reference to compare {period} with, so the absence of alerts says little.
alert:
  labels_overdue: "The labels of {period} are overdue: {value:amount} of its {reference:# row|# rows} {value:has|have} one."
  history_differs: "The files and the history disagree about {period}, with {value:# row|# rows} in the files and {reference:amount} in the history. This report uses the history’s."
  history_labels_differ: "The files and the history disagree about {period}, with {value:# labelled row|# labelled rows} in the files and {reference:amount} in the history. This report uses the history’s."
  history_scores_differ: The files hold other scores for {period} than the history does. This report uses the history’s.
  kept: These are an earlier run’s numbers. Today’s raise no alert, but show no recovery either.
  mean: "{what} averages {value} over {span:amount} periods up to {period}, against {reference} in the reference."
  in_slice: Where {where}, {sentence:lower}
  acknowledged: "Acknowledged until {until} (“{reason}”)."
  no_data: No rows arrived in {period}.
  no_reference: The reference has too few labelled rows of {model:name}, or nearly all of one class, so a fall in its performance would go unseen.
  reference_moved: "{model:name} has no output in {value:# period|# periods} from {period} on, which left them out for every model and moved the reference."
  unscored: In {period}, {value:amount} of {reference:# row|# rows} lack a model’s output, and were left out.
  too_few_rows: "{period} has only {value:# row|# rows}, too few to measure without giving a row away."
  early: "The first labels of {period} point to a change for the worse in {what:lower}. They are not complete, so the value may yet move."
  labels_not_taken: New labels for {period} were not taken, since the files hold {value:# row|# rows} of it and the history {reference:amount}.
  score_drift: The scores in {period} have drifted from the reference (PSI {value}).
  change: "{what} is {value} in {period}, against {reference} in the reference."
  slide: "{what} has been sliding: it averages {value} over {span:amount} periods up to {period}, against {reference} in the reference."
  gated_slice_gone: No rows arrived in {period}, so the gate on this slice shows nothing.
  gated_column_empty: The column {feature:name} is empty in every row of {period}, so the gate on its slices shows nothing.
  missing_share: The feature {feature} is missing in {value} of the rows of {period}, against {reference} in the reference.
  commonest_share: The feature {feature} has only one value in {period}, though it varied in the reference.
  lost_lead: Over half of its lead on guessing is gone.
incident:
  name: Incident {number:amount}
  is_open: Open
  is_over: Over
  open: The incident has been open since {opened}.
  closed: The incident began in {opened}, and {closed} showed a recovery.
  untold: The incident began in {opened}, and {closed} showed a recovery, but no earlier run told of this.
  ended: The incident lasted from {opened} to {closed}.
  no_recovery: No later period has shown a recovery.
  more: And {count:# more incident|# more incidents}.
where:
  value: "{column} is {value}"
  empty: "{column} is empty"
since:
  unclear: This has lasted since {since}.
  step: It changed in one step, and has raised an alert since {since}.
  slide: It changed little by little, and has raised an alert since {since}.
  new_slide: It changed little by little.
story:
  early: early labels point to a fall
  model_worse: "{model} got worse{place}"
  mix_moved: the mix of slices moved, and the model holds within them
  population_moved: the population moved, and the model holds
  unclear: "{moved} moved{place}"
  place: " where {where}"
  chief_place: ", chiefly where {where}"
  version: "{moved:lower} as {name} came in"
  population_moved_unseen: the population moved, and a fall could go unseen
  a_model: a model
  scores: the scores
  classes: the class mix
  feed_broken: the feed of a feature broke{place}
  labels_changed: the labels changed, and the scores are as ever
  flags: the share flagged
diagnosis:
  model_worse: The model got worse, and no change in the mix of slices accounts for it.
  mix_moved: Within the slices, the model holds.
  population_moved: Measured performance has not fallen by enough to raise an alert.
  unclear: The labels cannot yet say whether performance holds.
  feed_broken: A feature has become constant or missing, which points to its feed and not to the model.
  labels_changed: The scores are as ever and the classes are not, which points to the labels and not to the model.
cause:
  heading: Likely cause
  title: Likely causes, likeliest first
  note: These are changes that came together. They are evidence, not proof.
  fell: "{what} fell"
  rose: "{what} rose"
  drifted: The scores moved
  slice: "{moved} where {where}, since {since}."
  slice_and_feature: "{moved} where {where}, since {since}; there, {feature}."
  all_rows: "{moved} on all rows together, since {since}."
  all_rows_and_feature: "{moved} on all rows together, since {since}; {feature}."
  version: That is when version {name} came in.
  mix: "{moved} since {since}, as the mix of {column} moved."
  evidence: This is evidence, not proof.
  none: No watched feature stands out.
  unlisted: List the model’s inputs in `monitor.features` to see which one changed.
  split: "On all rows, {what:lower} changed by {total}: {within} within the slices of {column}, and {mix} from their mix."
  figure: Where the change lies
  by: "{what} by {column}"
  on_all_rows: "{what}, all rows"
  see_slice: The rows where {where} are set against the others.
  see_feature: The bars give the share of the rows at each value of {feature}, narrow for now and wide for the reference.
  broke: A feed broke
shift:
  constant: "{feature} is now always {value}"
  missing: "{feature} is now missing in {share:percent} of rows, against {before:percent} in the reference"
  new_category: "{feature} has new values, such as {value}, in {share:percent} of rows"
  distribution: the values of {feature} have shifted (PSI {psi:metric})
sight:
  heading: Would catch
  fall: a fall of {size} in {what:lower}
  rise: a rise of {size} in {what:lower}
  seen: On all rows, {changes} would each raise an alert at once, four times in five. Smaller ones may go unseen.
  blind: "The monitor is nearly blind: the model could lose half of its skill, on all rows alike, with no alert."
version:
  heading: Version
  title: Versions
  began: "{name} took over from {previous} in {first}."
  ran: "{name} ran after {previous}, from {first} to {last}."
  shared: Versions {name} both scored rows from {first}, after {previous} alone.
  compared: On average since then, {changes}.
  change: "{what:lower} is {value} against {previous} ({outcome})"
  not_tested: not tested
  better: better
  worse: worse
  no_clear_change: no clear change
  no_labels: It has too few labels yet to be compared.
  old_reference: Until it has a reference of its own, its performance and share flagged are tested against the old one, and its scores are not tested for drift.
  own_reference: Its own reference runs from {first} to {last}.
  note: In brackets is the reference that the version took over. ▲ is better, ▼ worse, and ≈ no clear change.
  held_back: It is worse than the reference that it took over, and is held to that one until the change is acknowledged.
  awaits_labels: Its performance and share flagged are tested against the old reference until its first periods have shown it to be no worse.
slices:
  heading: Slices
  title: Slices against their own references
  column: Slice
  vanished: No rows come any more {slices}.
  vanished_one: "where {where} (since {since}; {share:percent} of the reference)"
  appeared: There are new rows, with no reference to test them against, {slices}.
  appeared_one: "where {where} (since {since}; {share:percent} of the rows)"
  note: In brackets is the slice’s own reference. A small slice is pooled over periods until it has rows enough, and has no value in between.
  figure: Slices, period by period
  see: Those with alerts come first, then the largest. Each has its own scale.
features:
  title: Features against the reference
  column: Feature
  largest: largest with no alert
  missing: Missing
  other_bin: other
  missing_bin: missing
  note: These are on all rows. A feature raises an alert if it becomes constant or missing, and not if it only drifts.
history:
  heading: History
  none: There is none. An incident that ends between two runs fails neither, a message that cannot be delivered is lost, and a period goes with its file. Set `monitor.history`.
  new: This run started a new history. If there was one before, it was not found.
  counted: So the reference is the first periods in the files, {first} to {last}, whether or not the model was healthy then.
  use_dates: Give `monitor.reference` as dates to keep it in place.
labels:
  not_due: "The labels of {period} are not due yet; {labelled:amount} of its {rows:# row|# rows} {labelled:has|have} one so far."
  overdue: "None of the {rows:# row|# rows} of {period} has a label, although they are due."
  heading: Labels
  complete: "{period} has {rows:# row|# rows}, {labelled:amount} of them labelled."
  all_labelled: "{period} has {rows:# row|# rows}, with no label missing."
  provisional: "{period} is provisional, with labels for {labelled:amount} of its {rows:# row|# rows}. Its numbers will be updated as more arrive."
  empty: "{period} has no rows."
  unlabelled: "{period} is provisional: none of its {rows:# row|# rows} has a label yet. Its numbers will be updated when labels arrive."
  recalled: The files no longer hold all of {period}, so its numbers come from the history, with no curves or slices.
  outdated: The history holds {period} for other models, another threshold or another interval level, so it cannot be judged until the files hold it whole.
  judged: Performance, gates and findings are judged on {period}.
  set_due: Set `monitor.labels_due` to be alerted when labels are overdue.
  never: No period has labels to judge performance on yet.
next:
  labels_overdue: Check the job that delivers the labels. If they usually take this long, allow for that in `monitor.labels_due`.
  history_differs: If the files are right, run again with --restate {period}. If not, correct them.
  untold: Find out what happened in {since}, and whether the decisions made then need another look. The next run will not fail on it.
  nearly_blind: Use longer periods, more labels or a longer reference, so that a smaller fall can be seen.
  acknowledged: No action is needed now. After {until} the alert counts again.
  feature_and_slice: Before retraining, check what changed in {since} in the feed of {feature} where {where}.
  feature: Before retraining, check what changed in {since} in the feed of {feature}.
  slice: Before retraining, check what changed in {since} in the inputs or labels where {where}.
  version: Check that the threshold suits the scores of {name}. If the change is intended, acknowledge the alert; if not, go back to the earlier version.
  mix_moved: Confirm that the new mix is expected. If it stays, move the reference, and consider improving the model for the slices that have grown.
  population_moved: Confirm that the change is expected, and that the threshold still suits. If it stays, acknowledge the alert or move the reference.
  nothing: No action is needed now.
  no_alert: There is no alert to act on.
  labels: No action is needed now. Run again when the labels have arrived.
  no_data: Check the job that writes the scores, and the paths in the config.
  no_reference: Set `monitor.reference` to dates for which every model has enough labelled rows of each class.
  reference_moved: Monitor the new model in a config of its own, or state `monitor.reference` as dates.
  unscored: Check the job that writes the scores.
  too_few_rows: Check the feed, or choose a longer `every`.
  labels_not_taken: Supply all of that period’s rows, leaving the label empty where there is none.
  performance: Use the trends and errors to find when and where the fall began. Before retraining, check for a change in inputs or labelling.
  volume: Check the feed for lost or repeated rows, or confirm that the traffic has changed.
  prevalence: Check whether the population or the labelling has changed, and whether the threshold still suits it.
  score_drift: Check for a change in the inputs, the population or the model’s version. Drift alone does not show that performance fell.
  gated_slice_gone: Check the feed for that slice’s rows. If it is gone for good, acknowledge the alert or move the reference.
  gated_column_empty: Check the job that fills that column.
  labels_changed: Check the job that delivers the labels, and how they are defined, before doubting the model.
  flag_rate: Check for a change in the inputs, the population or the model’s version, and whether those who act on the flags can cope.
legend:
  version: "new version: {names}"
  other_slices: the other rows
  usual: usual range
  alert: alert
  provisional: labels incomplete
  estimated: estimate
  break: threshold changed
  limit: too small to matter below this
alerts:
  table_title: Incidents and their alerts
  title: Alerts
  kind: Kind
  intro: A change that is both significant and large enough to matter raises an alert, and opens an incident. Only evidence of recovery closes it. Open incidents come first, and under each is the latest alert about each value.
trends:
  title: Trends
  reference: The reference runs from {first} to {last}, with {rows:# row|# rows}, {labelled:amount} of them labelled.
  intro: The usual range is where a period like the reference’s would fall. It is as strict as the alerts, and with their default settings holds about 99.8% of such periods, or more. Periods are in the {timezone} time zone.
  model: The model, period by period
  data: The data, period by period
  see: Look for points that leave the usual range, or creep towards its edge.
  too_wide: "These vary too much to be watched, and have no usual range: {names}."
  outages: The usual range of {names:lower} leaves out {periods}, unlike the rest of the reference.
periods:
  title: Recent periods
  in_reference: reference
  provisional: provisional
  from_history: from history
drift:
  title: Score drift
  intro: The population stability index (PSI) measures how far the scores have moved from the reference’s; 0 means not at all. It needs no labels. A PSI of {limit:exact} or more raises an alert if it is significant.
  figure: Scores in {period}
  caption: PSI is {psi:metric}. Without drift, the line follows the shaded reference.
  axis: Score, in the reference’s bins
  classes: Predicted classes, in order
  share: Share of rows
index:
  updated: All reports · updated {date}
  latest: Latest report, {period}
  all: All periods
  files: Files
  note: Each line gives the incidents and alerts of that period, as they are known now. The latest report also covers the periods whose report is outdated, and those that have none.
  opened: New incident
  still_open: Open since {since}
  outdated:
    labels: Outdated by later labels
    rows: "Outdated: its rows have changed"
    alerts: "Outdated: its alerts have changed"
    unknown: May be outdated
models:
  title: Monitored models
  as_of: As of {date}
  fail: "Action needed: {count:amount} of {total:# model|# models}"
  warning: "To look into: {count:amount} of {total:# model|# models}"
  pass: No model needs action
  order: Each line gives a model’s latest report. The worst come first.
  behind: No run since {date}
