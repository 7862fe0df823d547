overfit:
  title: The model does worse outside the reference sample
  when: The lead metric is worse in the judged sample than in the reference sample, significantly and by 0.05 or more.
  evidence: "{metric} is {before:metric} in {reference:name} and {after:metric} in {judged:name}, which is worse by {fall:metric} ({low:metric}–{high:metric})."
  why: If the model was trained on the reference sample, it has learnt noise that does not carry over. The population may also have changed.
  fix: Quote the judged sample’s figures. If PSI and the positive rate are steady, simplify or regularise the model; if not, retrain it on newer rows.
