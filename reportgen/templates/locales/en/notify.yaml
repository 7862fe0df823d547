fails: "Needs action in {period}: {name}"
recovered: "Recovered in {period}: {name}"
broken: "Could not finish for {period}: {name}"
no_report: The run wrote no report, so nothing is known of this period.
