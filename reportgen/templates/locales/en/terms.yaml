title: Terms
term: Term
meaning: Meaning
gate:
  name: Gate
  means: A limit that the author set on a metric. A model passes only if the rows show that it meets the limit.
interval:
  name: Interval
  means: The range in which the true value is likely to lie ({level} confidence), given the luck of which rows were drawn.
baseline:
  name: Baseline
  means: The model that the others are compared with, such as the one in use.
no_skill:
  name: No skill
  means: What guessing, or always giving the same answer, would score on these rows.
reference:
  name: Reference
  means: The earlier periods that count as normal. A period like them stays within the usual range.
psi:
  name: PSI
  means: The population stability index, which says how far the scores have moved from the reference’s. 0 is not at all.
