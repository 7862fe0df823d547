title: Slices
slice: Slice
intro: Values with an order of their own keep it; otherwise the gravest come first, and those under 30 rows last. To fall short, a slice must be worse than the other rows both significantly and by enough to matter.
precision_untested: Precision moves with a slice’s positive rate, so it is shown but not tested.
figure: "{metric} by {column:name}"
scale: From {low} to {high}
guide: The vertical line is the value on all rows, {value}.
guides: The vertical line is that model’s value on all rows.
score_ranges: These slices are ranges of a score, so their error rates differ by construction and are not tested.
weak: "{count:# slice falls|# slices fall} short."
none_weak: No slice is shown to fall short.
falls_short: "falls short: {metrics}"
miscalibrated: "{count:# slice is|# slices are} miscalibrated."
explained: "{count:# slice has a gap that its|# slices have gaps that their} own risks explain."
off_scores: "miscalibrated: {observed:percent} (others with its scores: {others:percent})"
by_its_risks: "its risks explain: {metrics}"
one_cluster: In a slice that is one cluster, the intervals rest on its rows, and speak for that cluster alone.
chosen: These are the gravest and the largest {count:amount} of {total:amount} slices; the rest is in report.json.
too_small: too small to judge
positives@binary: "{count:amount} positive"
