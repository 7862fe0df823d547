kind: Model review
logo: Logo
results: Results
with_intervals: With {level} intervals
value: Value
no_skill: No skill
scale: From 0 to 1
against_baseline: Against baseline
more_models: "{count:# more model is|# more models are} not shown here."
wrote: Wrote {path}
quality: Quality
best: Best model
next_step: Next step
facts:
  rows@binary: "{rows:# row|# rows}, {count:amount} of them {label:name} ({share:percent})"
  rows@multiclass: "{rows:# row|# rows} in {classes:amount} classes"
  rows@multilabel: "{rows:# row|# rows}, each with any of {classes:amount} classes"
  positive: positive class {label:name}
  left_out: "{rows:amount} left out"
  tuning: "{rows:amount} more used for tuning"
  sample: judged on the sample {name:name}
  other_samples: "{rows:amount} more in other samples"
  filtered: "{rows:amount} more filtered out"
  independent: rows taken as independent
  clusters: "{rows:# row|# rows} in {clusters:# cluster|# clusters}"
  hashed_clusters: "{rows:# row|# rows} in {clusters:amount} clusters, pooled into {groups:amount} groups"
  not_monitored: all periods pooled, with no alerts
  all: none left out
  weighted: weighted
  threshold: threshold {value:threshold}
  thresholds: thresholds {each}
  for_model: "{value:threshold} for {model:name}"
  own_thresholds: thresholds differ by model
conclusion:
  real: "{model:name} leads on {metric:lower}, by more than chance"
  unsure: "{model:name} leads on {metric:lower}, but {other:name} may be as good"
  tie: No model is ahead on {metric:lower}
  binary: The model catches {recall:percent} of {label:name}; {precision:percent} of its flags are right
  none_caught: The model catches no {label:name} row
  accuracy: The model is {accuracy:percent} accurate; a constant answer gets {baseline:percent}
standing:
  undefined: "{metric} is undefined, because {cause}."
  alone: "{metric} is {value}."
  against_chance: "{metric} is {value}, where a model with no skill gets {chance}."
  tie: "{model:name} and {other:name} tie on {metric:lower}, at {value}."
  best: "{model:name} has the best {metric:lower}, {value}."
lead:
  real: "Its lead over {other:name}, {lead}, is more than chance would explain."
  unsure: "Its lead over {other:name}, {lead}, could be chance."
  untested: Its lead over {other:name} is {lead}.
  settle: About {rows:about} labelled rows would settle it.
errors:
  it: The model
  model: "{model:name}"
  binary: "{who} catches {caught:amount} of the {positives:amount} {label:name} {positives:row|rows} and misses {missed:amount}, with {false_alarms:# false alarm|# false alarms}."
  weighted: "{who} catches {recall:percent} of {label:name} and wrongly flags {fpr:percent} of the rest, by weight."
  change: "The baseline, {baseline:name}, catches {caught:amount}, with {false_alarms:# false alarm|# false alarms}."
  none: "{who} makes no mistake on these rows."
  many: "{who} gets {wrong:amount} of {total:# row|# rows} wrong ({share:percent})."
  many_weighted: "{who} gets {share:percent} wrong, by weight."
  commonest: Its commonest mistake is to take {actual:name} for {predicted:name} ({share} of that class).
  common: One of its commonest mistakes is to take {actual:name} for {predicted:name} ({share} of that class).
purpose:
  title: Purpose and limits
  intended_use: Intended use
  limitations: Limitations
sign_off: {title: Sign-off, table_title: Signatures, role: Role, name: Name, date: Date, signature: Signature}
title: Summary
scroll: Scroll sideways to see every column →
checklist_item: "Checklist item {number}: {name}"
notes:
  title: The author’s notes
  label: The author’s note
  left_out: On {block:name}, which this report leaves out
