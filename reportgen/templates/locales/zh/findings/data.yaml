rows-dropped:
  title: 有样本被剔除
  when: 样本没有标签、其 ID 不在标签文件中，或是表格的合计行。
  evidence: 共剔除 {rows:amount} 条：{causes}。
  with_spellings: 写作{spellings:names}的标签被当作缺失值；若它是一个类别，请在配置项「classes」中列出全部类别。
  unlabelled: 无标签的 {rows:amount} 条
  unmatched: ID 不在标签文件中的 {rows:amount} 条
  totals: 合计行 {rows:amount} 条
  why: 若这些样本与其余样本不同，指标就不能代表总体。
  fix: 查明缺少标签的原因，补齐标签，或对本条作出说明。
labels-merged:
  title: 同一类别的不同写法已合并
  when: 同一列中，一个类别有多种写法。
  evidence: "{file:name}的{column:name}列中，{spellings:names}均按{label:name}处理。"
  why: 写法不一往往说明数据来源不一。若它们其实是不同类别，指标就是错的。
  fix: 清洗该列，或在 `classes` 中分别列出这些写法。
rows-unscored:
  title: 部分带标签样本没有分数
  when: 某个模型对部分带标签样本没有输出；按样本数或权重计，超过任一类别的 5% 时为错误。
  evidence: 有 {rows:amount} 条带标签样本（{share:percent}）缺少{models:names}的输出，已对所有模型统一剔除。
  with_label: "按样本数或权重计，{label:name}因此少了 {class_share:percent}。"
  with_spellings: 写作{spellings:names}的回答被当作缺失值；要保留它们，请在配置项「classes」中列出全部类别，或在模型的「map」中注明其类别。
  why: 模型打不出分的往往是难样本，剔除后所有模型的效果都可能被高估。
  fix: 按线上的兜底逻辑为每条样本打分，并检查 ID 是否匹配。若要把预测列中缺失的回答只算作该模型的错误，请在它的 `abstain.answers` 中列出 `NA`。
paired-by-position:
  title: 样本是按行序对齐的
  when: 标签与预测在不同文件中，且没有配置 `id`。
  evidence: "{files:names}的 {rows:amount} 条样本按行序与标签对齐。"
  why: 任一文件只要经过排序或筛选，对应关系就会出错，而且无从察觉。
  fix: 在两个文件中都保留 ID 列，并配置为 `id`。
few-examples:
  title: 有类别样本过少
  when: 某类别不足 30 条样本；配置了 `cluster` 时，则是不足 30 个簇。
  evidence: "{label:name}只有 {rows:amount} 条样本。"
  of_clusters: "{label:name}的样本只来自 {clusters:amount} 个簇。"
  several: 共有 {count:amount} 个类别的数量不足 30。
  why: 样本这么少，一条样本就能让该类的指标变动好几个百分点。
  fix: 以置信区间而非点估计为准，并为该类补充标注。
miscalibrated:
  title: 概率未校准
  when: 预测概率与实际发生率的差异既显著又不可忽略；或正类实际总数显著偏离预期总数，且相差超过 15%。
  evidence: 校准误差为 {ece:metric}。模型给出 {predicted:percent} 时，实际发生率为 {observed:percent}。
  with_ratio: 总体上，正类实际数是按概率预期的 {ratio:metric} 倍。
  why: 排序也许没问题，但分数不能当作概率解读，也不能用来计算期望代价。
  fix: 在留出集上重新校准（Platt 缩放或保序回归），或只把分数用于排序。
slice-underperforms:
  title: 有分组表现偏弱
  when: 某分组比其余样本差，且差异显著（已考虑分组数量）、不可忽略。
  evidence: "{column:name}为{slice:name}的分组（{rows:amount} 条）{metric}为 {value:metric}，其余样本为 {others:metric}。"
  several: 该列共有 {count:amount} 个分组偏弱。
  why: 整体指标掩盖了效果较差的群体。
  fix: 排查该分组的数据和错例，改进模型或注明局限；可用带 `slice` 的门禁持续把关。
