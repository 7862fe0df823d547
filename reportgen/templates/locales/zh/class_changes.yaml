title: 哪些类别变差了
worse: "换用{model:name}后，{total:amount} 个类别中有 {fallen:amount} 个的{metric:lower}下降，其中{classes}的降幅超出随机波动。"
by_chance: "换用{model:name}后，{total:amount} 个类别中有 {fallen:amount} 个的{metric:lower}下降，但降幅都可能只是随机波动。"
none_fell: "换用{model:name}后，{total:amount} 个类别的{metric:lower}均未下降。"
corrected: 类别一多，总有一些会因偶然而下降，因此结论已按全部 {tests:amount} 次检验做了 Holm 校正。样本少的类别即使确实变差，也未必能得到证实。
of_model: "各类别的{metric}：{model:name}减去{baseline:name}"
before: 基线
after: 本模型
caption: "{level} 置信区间只针对单个类别，因此可能区间不含 0，结论却仍不确定。"
shown: 此处列出 {total:amount} 个类别中最差的 {count:amount} 个，完整结果见 report.json。
