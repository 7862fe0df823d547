fail_gate: 未通过：门禁未达标
fail_gates: 未通过：{total:amount} 项门禁检查中有 {failed:amount} 项未达标
unshown_gate: 证据不足：这批样本无法判定门禁是否达标
unshown_gates: 证据不足：{total:amount} 项门禁检查中有 {failed:amount} 项无法判定
also_unshown: 另有 {count:amount} 项检查证据不足。
pass_amber: 通过，但有 {count:amount} 项预警级门禁检查发出警告
amber: 没有门禁阻断，但有 {count:amount} 项预警级检查发出警告。
fail_findings: 未通过：{count:amount} 个问题需要修正或说明
pass_gate: 通过：门禁已达标
pass_gates: 通过：{total:amount} 项门禁检查全部达标
pass_findings: 通过：没有阻断性问题
to_read: 有 {tally}需要关注
clean: 没有待处理的警告或错误。
closest: 余量最小的一项：{outcome}
errors: "{count:amount} 个错误"
warnings: "{count:amount} 个警告"
more_findings: 另有 {count:amount} 个。
no_gates: 未设置门禁，因此不判定是否通过。
no_gate_tested: 未检验任何门禁。
gates_met: 所有门禁均已达标。
remaining: 仍有 {tally}待处理，但不影响结论。
also_blocking: 另有 {count:amount} 个问题同样导致不通过。
blocks: 此问题导致结论为不通过。
next:
  errors_first: 错误修正之前，这些数字可能有误导性。
  nothing: 没有发现阻碍。请确认这批样本与模型上线后遇到的数据相似。
  add_gates: 没有需要修正的问题。如需判定是否通过，请在配置中添加 `gates`。
  undefined: 先补齐缺失的样本，或消除导致指标无定义的原因；无法检验的门禁一律不通过。
  more_cases: 请补充标注门禁所缺的那类样本。若这是特意挑选的小样本集，请在门禁的 `min_cases` 中写明所需数量。
  more_labels: 请标注其余样本，或从全部样本中随机抽样标注。
  real_slices: 请补全分组列、调低 `min_rows`，或去掉门禁的 `slice`。
  nothing_to_fall_from: 请按当前的指标和分组重新生成上一版本的报告，或本次改用固定限值。
  distinct_rows: 请去除重复样本，或将它们共有的列配置为 `labels.cluster`。
  more_groups: 汇总值已达标，但置信区间未达标。请增加组数（如研究中心或训练次数）以收窄区间。
  larger_groups: 请为较小的组补充样本或将其合并，或改用不受小样本偏差影响的 ROC AUC 设门禁。
  exact_scores: 数值几乎正好落在门限上。请在内存中评估，此时分数不会分箱。
  more_rows: 点估计已达标，但置信区间未达标。请补充标注样本以收窄区间。
  other_cut: 在这批样本上，阈值取 {cut:threshold} 左右即可满足该门禁，此时召回率为 {recall}，精确率为 {precision}。请同时检查其他门禁，并在另一批样本上验证。
  improve: 针对未达标之处改进模型，或先商定新的标准再重新运行。
