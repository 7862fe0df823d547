title: Abstention
as_errors: "{model:name} answers {coverage:percent} of the rows, and gets {accuracy:percent} of those right; the other metrics count its abstentions as errors."
into_class: "{model:name} answers {coverage:percent} of the rows itself, and gets {accuracy:percent} of those right; the rest count as predictions of {label:name}."
all: "{model:name} answers every row, and gets {accuracy:percent} right."
none: "{model:name} abstains on every row."
curve: Accuracy against coverage
caption: A higher limit on the confidence answers fewer rows, and moves left along the curve. The dot is the setting in use.
limits: What each limit would give
below: Abstain below
picking: A limit that is picked on these rows flatters them a little. Confirm it on others.
in_matrix: Abstentions count as errors here.
among_errors: It abstains on {share:percent} of the rows, which count as errors.
# The answers outside the classes, by what they are.
column: {abstained: abstained, invalid: invalid, both: abstained or invalid}
last_column:
  abstained: The last column holds the abstentions.
  invalid: The last column holds the invalid answers, which name none of the classes.
  both: The last column holds abstentions ({abstained:percent} of the rows) and invalid answers ({invalid:percent}).
commonest:
  abstained: Most often it abstains on {actual:name} ({share} of that class).
  invalid: Most often it gives an invalid answer for {actual:name} ({share} of that class).
  both: Most often it abstains, or gives an invalid answer, on {actual:name} ({share} of that class).
