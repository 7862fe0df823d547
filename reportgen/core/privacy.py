"""The rule that keeps a single row out of reports, notifications and the history."""

# A value is written only if so many rows share it, and a smaller group shows only its size. The
# names of classes and slices are exempt.
FEWEST_ROWS = 5
