disparate-impact:
  title: A group gets the favourable outcome far less often
  when: A group of 30 rows or more has a selection ratio under 0.8, and significantly under 1 (allowing for the number of groups). If no reference was stated, the largest group is also held against each of the others.
  evidence: "Where {column:name} is {group:name}, {rate:percent} get the favourable outcome, against {reference_rate:percent} for {reference:name}: a ratio of {ratio:metric}."
  several: "{count:amount} groups of this column are under four fifths."
  why: A ratio under four fifths is the usual sign of adverse impact, whether or not the base rates explain it.
  fix: Compare the groups’ base rates and error rates under Fairness. Then change the model or its threshold, or give the reason under `acknowledge`.
