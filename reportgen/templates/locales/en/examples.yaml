title: Examples of errors
intro: The model’s most confident errors come first. They are no random sample, and some may be wrong labels.
table_title: Wrong rows
note: These are rows of the data. Share them as you would the data.
notice: "This report holds {count:# row|# rows} of the data, as examples of errors. Share it as you would the data."
line: Line
file: File
score: Score
abstained: (abstained)
