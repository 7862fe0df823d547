thresholds: 每个类别各有阈值
conclusion: 模型的{metric}为 {value:metric}；{exact:percent} 的样本完全判对
data:
  per_row: 每条样本平均有 {mean:ratio} 个类别，因此各类别占比之和不一定是 100%。
  without_class: "{share:percent} 的样本没有任何类别。"
errors:
  overall: "{who}在 {exact:percent} 的样本上判对了全部类别。{true:amount} 个真实类别中漏报 {missed:amount} 个，另误报 {added:amount} 个。"
  overall_weighted: 按权重计，{who}在 {exact:percent} 的样本上判对了全部类别，漏报了 {share:percent} 的真实类别。
  commonest: 常见的错误是漏报{actual:name}的同时误报{predicted:name}（占该类别的 {share:percent}）。
counts:
  title: 各类别的四项计数
  caption: 每个类别都是一次独立的「有或无」判断，因此表中每行之和都等于该类别有标签的样本数。
  some: 这里列出 {total:amount} 个类别中 F1 最低的 {count:amount} 个，其余见 report.json。
averages:
  samples: 按样本平均则为 {value:metric}。此时每条样本只计一次，只有一个类别的样本与有多个类别的样本分量相同。
  without_class: 既无真实类别也无预测类别的样本在其中记为 1，而不计入其他平均。
threshold:
  shared: 分数 ≥ {value:threshold} 即预测为该类别，阈值由配置指定。
  default: 分数 ≥ {value:threshold} 即预测为该类别，这是默认值，并非有意选定。
  fixed: 每个类别各有阈值，介于 {low:threshold} 与 {high:threshold} 之间，由配置指定。
  rule: 每个类别各有阈值，介于 {low:threshold} 与 {high:threshold} 之间，按规则「{rule}」（{aim}）选定。
  none: 规则「{rule}」（{aim}）未能为任何类别给出阈值。
  no_cut: "{classes:names}没有得到阈值，因此从不被预测。"
