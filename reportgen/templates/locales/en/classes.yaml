title: Classes
all: Each class is scored against all the others.
some: Each class is scored against all the others. These are the {count:amount} of {total:amount} with the lowest F1; the rest is in report.json.
weakest:
  title: F1 by class
  caption: Weakest first; {count:amount} of {total:amount} classes.
table_title: Each class against the rest
