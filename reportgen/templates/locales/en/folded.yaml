models: The same for {models:names}
rules: What other rules would choose
usefulness: Gains, score bands and the decision curve
methods: The methods, metric by metric
main_metrics: The main metrics
elsewhere: The HTML report also has the sections, metrics and settings that are not printed here.
curves: The curves in each sample
bins: The bins behind PSI
ks: The KS figure
