# What the HTML's scripts add to the page.
dark: Dark theme
light: Light theme
keys: The left and right arrow keys read its values. Up and down change the line.
share_of: "Share of all {label:name} rows"
now: Now
sort: Sort by this column
filter: Filter rows
count: "{shown} of {total} rows"
copy: Copy table
copied: Copied
low: (low)
high: (high)
note: (note)
