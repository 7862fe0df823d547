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
  when: There is no `labels.cluster`, yet a column that names a row or a person repeats.
  evidence: Column {column:name} has only {units:amount} different values in {lines:amount} rows.
  why: Every row was counted as fresh evidence, so the intervals are too narrow and the p-values too small.
  fix: Name the column as `labels.cluster`. If the repeats are a mistake, remove them.
