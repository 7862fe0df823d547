few-clusters:
  title: There are few clusters
  when: "`labels.cluster` gives fewer than 20 clusters."
  evidence: The {rows:# row falls|# rows fall} into only {clusters:# cluster|# clusters}.
  why: The intervals rest on how the clusters differ. With so few they are wide, and may still be too narrow.
  fix: Add rows from more clusters. More rows from the same ones add little.
