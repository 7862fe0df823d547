fail_gate: 未通过：未达到评审标准
fail_gates: 未通过：{total:amount} 项评审标准中有 {failed:amount} 项未达标
unshown_gate: 证据不足：这批样本无法判定是否达到评审标准
unshown_gates: 证据不足：{total:amount} 项评审标准中有 {failed:amount} 项无法判定
also_unshown: 另有 {count:amount} 项检查证据不足。
pass_amber: 通过，但有 {count:amount} 项预警级标准发出警告
amber: 没有导致不通过的项目，但有 {count:amount} 项预警级检查发出警告。
fail_findings: 未通过：{count:amount} 个问题需要修正或说明
pass_gate: 通过：已达到评审标准
pass_gates: 通过：{total:amount} 项评审标准全部达标
pass_findings: 通过：没有阻断性问题
to_read: 有 {tally}需要关注
clean: 没有待处理的警告或错误。
closest: 最接近限值的一项：{outcome}
errors: "{count:amount} 个错误"
warnings: "{count:amount} 个警告"
more_findings: 另有 {count:amount} 个。
no_gates: 未设置评审标准，因此不判定是否通过。
no_gate_tested: 未检验任何评审标准。
gates_met: 所有评审标准均已达标。
also_open: 另有 {tally}待处理。
behind: 可能的原因：{titles}
remaining: 仍有 {tally}待处理，但不影响结论。
also_blocking: 另有 {count:amount} 个问题同样导致不通过。
blocks: 此问题导致结论为不通过。
next:
  errors_first: 错误修正之前，这些数字可能有误导性。
  nothing: 没有发现阻碍。请确认这批样本与模型上线后遇到的数据相似。
  add_gates: 没有需要修正的问题。如需判定是否通过，请在配置中添加 `gates`。
  undefined: 先补齐缺失的样本，或消除导致指标无定义的原因；无法检验的评审标准一律不通过。
  more_cases: 请补充标注数量不足的那类样本。
  more_labels: 请标注其余样本，或从全部样本中随机抽样标注。
  real_slices: 请补全分组列，并为每个待检验的分组提供足够的样本。
  nothing_to_fall_from: 请按当前的指标和分组重新生成上一版本的报告。
  distinct_rows: 请去除重复样本，或将它们共有的列配置为 `labels.cluster`。
  more_groups: 汇总值已达标，但置信区间未达标。请增加组数（如研究中心或训练次数）以收窄区间。
  larger_groups: 请为较小的组补充样本或将其合并，或改用不受小样本偏差影响的 ROC AUC 设评审标准。
  exact_scores: 数值几乎正好落在门限上。请在内存中评估，此时分数不会分箱。
  more_rows: 点估计已达标，但置信区间未达标。请补充标注样本以收窄区间。
  other_cut: 在这批样本上，阈值取 {cut:threshold} 左右即可达标，此时召回率为 {recall}，精确率为 {precision}。请同时检查其他评审标准，并在另一批样本上验证。
  improve: 针对未达标之处改进模型，然后重新运行。
  worse_classes: 请查看变差类别的错例，再判断其他类别的提升是否足以弥补。
  confirm_gate: 最接近限值的一项虽已达标，但余量小于抽样误差，换一批样本可能不达标。请用更多样本确认。
