title: 自动发现的细分群体
heading: 最差的细分群体
searched: "在{columns}中搜索了由一到两个条件界定的细分群体。"
no_columns: 没有可供搜索的列。
sample: "搜索使用 {total:amount} 条样本中固定抽取的 {rows:amount} 条，因此群体规模为估计值。"
clusters: 留出数据按整簇划分，因此问题须在多个簇中同时出现才能确认。
found: "有 {count:amount} 个细分群体在未参与搜索的样本上得到确认，差于基线模型的排在前面，其余按该检验中的额外错误数排列。"
none: 没有细分群体在未参与搜索的样本上得到确认，但不排除存在规模较小或程度较轻的问题。
is: "{column}为{value}"
size: "{rows:amount} 条样本（{share:percent}）"
page_1: "{name}的群体中，{cost}"
its: "该群体的{cost}"
errors: 错误
misses: 漏报
false_alarms: 误报
weighted: "加权{what}"
weakness:
  name: 差于其他样本
  cost: "{size}的{what}比分数相近的其他样本多约 {amount} 个。"
  no_cost: "{size}经检验差于分数相近的其他样本，但留作度量的样本中未见额外错误。"
regression:
  name: 差于基线模型
  cost: "{size}的{what}比基线模型多约 {amount} 个。"
  no_cost: "{size}经检验差于基线模型，但留作度量的样本中未见额外错误。"
also: "{models:names}也有基本相同的细分群体。"
inside: 群体内
baseline: "{name:name}在群体内"
rest: 其余样本
measured: "指标来自未参与搜索和检验的 30% 样本，其中 {rows:amount} 条属于该群体。"
like_scores: 其余样本的分数分布不同，因此这些指标看不出分数相近的样本之间的差距。
gates: 每个群体下方的配置可为其设置评审标准，请并入配置文件的 `segments` 和 `gates`。限值要求问题至少修复一半，可自行调整。
not_searched:
  label: "以下列是标签或其副本，未搜索：{columns:names}。"
  output: "以下列是模型输出，未搜索：{columns:names}。"
  id: "以下列是标识，未搜索：{columns:names}。"
  design: "以下列是权重、计数或数据划分，未搜索：{columns:names}。"
  no-groups: "以下列分不出两个各有 30 条样本的组，未搜索：{columns:names}。"
  too-many: "以下列超出 100 列的上限，未搜索：{columns:names}。"
table_title: 该细分群体与其余样本的对比
