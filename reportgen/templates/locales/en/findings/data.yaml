rows-dropped:
  title: Rows were left out
  when: Rows have no label, have an id that the labels file lacks, or are a spreadsheet’s totals.
  evidence: "{rows:# row was|# rows were} left out: {causes}."
  with_spellings: Labels spelt {spellings:names} were taken as missing; to keep them as a class, list every class under “classes” in the config.
  unlabelled: "{rows:amount} with no label"
  unmatched: "{rows:amount} with an id that the labels file lacks"
  totals: "{rows:amount} holding totals"
  why: If those rows differ from the rest, the metrics do not describe the whole population.
  fix: Find out why they have no label, and supply it or acknowledge this finding.
labels-not-random:
  with_of_class: The label that they lack is that for {of_class:name}.
  title: Labels may not be missing at random
  when: The unlabelled rows differ significantly from the others in prediction, score, slice or a payoff’s amounts. It is an error if a gate could turn on their labels, and is then also raised if they are too few to show that they look like the others.
  evidence: "Of the {rows:# row|# rows} with no label, {share:percent} {kind}, against {labelled_share:percent} of the labelled rows."
  without_share: A gate could turn on the {rows:# row|# rows} with no label. That is too few, or their predictions vary too little, to show that they look like the others.
  with_sample: This concerns the sample {sample:name}.
  kind:
    label: are predicted as {label:name}
    slice: have {slice:name} in {column:name}
    slice_and_label: have {slice:name} in {column:name} and are predicted as {label:name}
    from_score: score {from_score} or more
    to_score: score under {to_score}
    from_score_and_to_score: score from {from_score} to under {to_score}
    label_and_from_score: score {from_score} or more for {label:name}
    label_and_to_score: score under {to_score} for {label:name}
    label_and_from_score_and_to_score: score from {from_score} to under {to_score} for {label:name}
    from_stake: have {from_stake:amount} or more at stake in {payoff:name}
    no_amount: lack an amount that {payoff:name} needs
    unscored: have no output from the model either
  why: The metrics rest on the labelled rows, and flatter the model if its mistakes are what lacks a label.
  fix: Label those rows. If they are meant to be out, leave them out with `where`, or give them a label that `labels.ignore` lists.
labels-merged:
  title: Spellings of one class were merged
  when: One column spells a class in more than one way.
  evidence: In column {column:name} of {file:name}, {spellings:names} were all read as {label:name}.
  why: Mixed spellings often mean mixed sources. If they are really different classes, the metrics are wrong.
  fix: Clean the column, or list the spellings separately under `classes`.
rows-unscored:
  title: Labelled rows have no score
  when: A model gave no score for labelled rows, or its file lacks them. It is an error above 5% of any class, by rows or by weight.
  evidence: "{rows:# labelled row|# labelled rows} ({share:percent}) had no output. The tables leave {rows:it|them} out for every model."
  with_label: "{label:name} lost {class_share:percent} of its rows or weight."
  why: Rows that a model cannot score are often the hard ones. So its gates must hold even if those rows go against it, and a rival’s gates are tested on all the rival’s rows.
  fix: Score every row, with the fallback that production uses, and check that the ids match. If the rows are out of scope, acknowledge this finding, and the gates test the rest.
paired-by-position:
  title: Rows were paired by position
  when: Labels and predictions are in different files, and there is no `id`.
  evidence: "{rows:# row|# rows} of {files:names} {rows:was|were} paired with the labels by position."
  why: If either file was sorted or filtered, the pairs are wrong and nothing shows it.
  fix: Keep an id column in both files and name it as `id`.
few-examples:
  title: A class has few examples
  when: A class has under 30 rows or, with `cluster`, under 30 clusters.
  evidence: "{label:name} has only {rows:# row|# rows}."
  of_clusters: "The rows of {label:name} come from only {clusters:# cluster|# clusters}."
  several: In all, {count:amount} classes have fewer than 30.
  why: With so few, a single row moves that class’s metrics by several points.
  fix: Read the intervals rather than the values, and label more rows of that class.
miscalibrated:
  title: The probabilities are off
  when: Predicted and observed rates differ significantly, and by enough to matter, or the observed total is significantly off the expected one, by over 15%.
  evidence: Calibration error is {ece:metric}. Where the model says {predicted:percent}, the observed rate is {observed:percent}.
  with_ratio: In all, there are {ratio:metric} times as many positives as the probabilities expect.
  with_prevalence: This is at the expected positive rate of {prevalence:percent}.
  why: The ranking may be sound, but the scores cannot be read as probabilities or multiplied by costs.
  fix: Recalibrate on held-out rows (Platt scaling or isotonic regression), or use the scores only to rank.
slice-miscalibrated:
  title: The same score means another risk in one slice
  when: A slice’s outcomes differ from those of the other rows with the same scores, and by over 15% from what its scores say, both significantly (allowing for the number of slices).
  evidence: "Where {column:name} is {slice:name} ({rows:# row|# rows}), {observed:percent} of the rows are {label:name}. The model expects {predicted:percent}, and other rows with the same scores have {others:percent}."
  without_predicted: "Where {column:name} is {slice:name} ({rows:# row|# rows}), {observed:percent} of the rows are {label:name}, against {others:percent} of other rows with the same scores."
  without_label: "Where {column:name} is {slice:name} ({rows:# row|# rows}), {observed:percent} of the answers are wrong, against {others:percent} of other answers that are as confident."
  several: "{count:amount} slices of this column are miscalibrated."
  why: The slice tells something that the score does not, so one threshold acts at different risks in different slices.
  fix: Check that the slice’s inputs and labels mean what they do elsewhere. If so, recalibrate by slice, or give the model what it lacks.

slice-underperforms:
  title: A slice does worse than the rest
  when: A slice does worse than the rows outside it, significantly (allowing for the number of slices) and by enough to matter. It is only a note if the slice’s own risks explain the gap.
  evidence: "{metric} is {value:metric} where {column:name} is {slice:name} ({rows:# row|# rows}), against {others:metric} elsewhere."
  several: "{count:amount} slices of this column fall short."
  why: The overall numbers hide a group that is served worse.
  fix: Look at that slice’s data and errors, then improve the model or state the limitation. To keep watch on it, add a gate with `slice`.
  explained:
    title: A slice’s own risks explain its gap
    evidence: "{metric} is {value:metric} where {column:name} is {slice:name} ({rows:# row|# rows}), against {others:metric} elsewhere. Its own risks explain the gap: from its scores one would expect {expected:metric}."
    several: "The same holds for {count:amount} slices of this column."
    why: Error rates differ between groups whose risks differ, even if every score is right.
    fix: The gap is no sign of a fault in the scores. If the slices must have like error rates, that is a matter for the threshold, and for a gate with `slice`.

few-clusters:
  title: There are few clusters
  when: "`labels.cluster` gives fewer than 20 clusters."
  evidence: The {rows:# row falls|# rows fall} into only {clusters:# cluster|# clusters}.
  why: The intervals rest on how the clusters differ. With so few they are wide, and may still be too narrow.
  fix: Add rows from more clusters. More rows from the same ones add little.

training-rows-included:
  title: Training rows are among those judged
  when: A column such as `split` marks some of the judged rows as training rows.
  evidence: "{rows:# row|# rows} ({share:percent}) {rows:has|have} {value:name} in column {column:name}."
  why: A model does better on the rows that it was fitted on, so the metrics promise more than new rows will get.
  fix: Keep only the held-out rows with `labels.where`, or show them beside the training rows with `samples`.
groups-pooled:
  title: Several models’ rows were pooled
  when: A column such as `model_id` shows that the file holds the rows of several models.
  evidence: "Column {column:name} names {count:amount} models, which were judged as one: {values:names}."
  why: The metrics are a blend that describes none of them, and each example counts several times.
  fix: List each under `models` with its own `where`, and give `labels` the `where` of one. If they served different rows, add the column to `slices`.
rows-repeated:
  title: Rows are not independent
  when: There is no `labels.cluster`, yet a column that names a row or a person repeats, or lines that hold a continuous column besides the outputs are copies of one another.
  evidence: Column {column:name} has only {units:amount} different values in {lines:amount} rows.
  without_column: Only {units:amount} of {lines:amount} lines are distinct. The others are copies.
  why: Every row was counted as fresh evidence, so the intervals are too narrow and the p-values too small.
  fix: If the repeats are a mistake, remove them. If not, name the column that they share as `labels.cluster`.

overfit:
  title: The model does worse outside the reference sample
  when: The lead metric is worse in the judged sample than in the reference sample, significantly and by 0.05 or more.
  evidence: "{metric} is {before:metric} in {reference:name} and {after:metric} in {judged:name}, which is worse by {fall:metric} ({low:metric}–{high:metric})."
  why: If the model was trained on the reference sample, it has learnt noise that does not carry over. The population may also have changed.
  fix: Quote the judged sample’s figures. If PSI and the positive rate are steady, simplify or regularise the model; if not, retrain it on newer rows.

disparate-impact:
  title: A group gets the favourable outcome far less often
  when: A group of 30 rows or more has a selection ratio under 0.8, and significantly under 1 (allowing for the number of groups and, if no reference was stated, for having picked the best-treated one).
  evidence: "Where {column:name} is {group:name}, {rate:percent} get the favourable outcome, against {reference_rate:percent} for {reference:name}: a ratio of {ratio:metric}."
  several: "{count:amount} groups of this column are under four fifths."
  why: A ratio under four fifths is the usual sign of adverse impact, whether or not the base rates explain it.
  fix: Compare the groups’ base rates and error rates under Fairness. Then change the model or its threshold, or give the reason under `acknowledge`.

gates-loosened:
  title: A gate of the last release is gone or looser
  when: A gate of the report that `previous` names was dropped or made amber, or has a looser limit, a lower floor of evidence or a weaker bound, or tests other rows, other models or a metric that is defined otherwise.
  evidence: "{count:# gate of the last release was|# gates of the last release were} dropped or loosened, on {gates:names}."
  why: A pass no longer means what it meant last time, and this model might not have passed then.
  fix: Read “Since the last release”. Restore the gates, or give the reason under `acknowledge`.
