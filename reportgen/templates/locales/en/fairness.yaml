title: Fairness
intro: The prediction {favourable:name} counts as the favourable outcome, and here the selection rate is the share of a group that gets it. The base rate is the share whose true class is {label:name}. A small group has wide intervals, and is called uncertain, never unfair.
means:
  selection_ratio: The group’s selection rate over the reference group’s. Under 0.8, it gets the favourable outcome less than four fifths as often.
  recall_gap: The group’s recall minus the reference group’s. Below 0, its {label:name} cases are missed more often.
  fpr_gap: The group’s false positive rate minus the reference group’s. Above 0, its members are more often wrongly predicted {label:name}.
  precision_gap: The group’s precision minus the reference group’s. Below 0, the prediction {label:name} is right less often for its members.
trade_off: When base rates differ, no model that makes mistakes can close all these gaps at once, so which of them matters most is a decision about its use. The numbers take the labels as true, and are no legal assessment.
method: Rates have Wilson’s interval, gaps Newcombe’s and ratios Koopman’s, allowing for any weights and clusters.
rates: Rates by {column:name}
unlabelled: The rows and the selection rates include {rows:# row|# rows} with no label. The other rates are of the labelled rows.
positive: positive
base_rate: Base rate
selection_rate: Selection rate
given: predicted {label:name}
figure: Groups of {column:name} against {reference:name}
no_reference: Groups of {column:name}, whose reference group has no rows here
disadvantaged: "{count:# group has|# groups have} a selection ratio under 0.8 that chance does not explain."
none: No group is shown to have a selection ratio under 0.8.
favoured: The reference group itself falls under four fifths of the selection rate of {groups:names}.
guide: The vertical line is at 0.8.
standing:
  reference: reference
  disadvantaged: under four fifths
  favoured: favoured
  too_small: "uncertain: too few to judge"
  uncertain: "uncertain: may be chance"
