fails: "Needs action in {period}: {name}"
recovered: "Recovered in {period}: {name}"
broken: "Could not finish for {period}: {name}"
no_report: The run wrote no report, so nothing is known of this period.
input_error: The config or the data is at fault (exit status 2). The run’s own output names the cause.
machine_error: The machine or a server is at fault (exit status 3). The run’s own output names the cause.
crash: reportgen itself failed, with {kind} (exit status 3). See the run’s own output.
late: "This message is from the run of {day}, and could not be delivered then."
constant: "On those rows, {feature} has become constant."
new_category: "On those rows, {feature} has new values."
