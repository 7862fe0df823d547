# The Word and Excel files.
summary: Summary
sheet: Sheet
section: Section
table: Table
columns: {low: low, high: high, beside: second value, note: note, status: status}
