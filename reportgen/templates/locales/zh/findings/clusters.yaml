few-clusters:
  title: 群组数量太少
  when: "`labels.cluster` 划分出的群组不足 20 个。"
  evidence: "{rows:amount} 条样本只来自 {clusters:amount} 个群组。"
  why: 置信区间取决于群组之间的差异。群组这么少，区间会很宽，却仍可能低估不确定性。
  fix: 补充来自更多群组的样本；只在现有群组里增加样本，帮助不大。
