looks-multilabel:
  title: 标签像是多个类别的列表
  when: 任务不是多标签，但 `a|b` 这样的类别其实是其他类别的列表。
  evidence: "{total:amount} 个类别中有 {lists:amount} 个是其他类别的列表，例如{example:name}，像是多标签（multilabel）任务。"
  why: 每种组合都被当作单独的类别，部分判对也算全错，各项平均值因此远低于实际。
  fix: "写明 `task: multilabel`，并用 `labels.split` 指定分隔符。如果每种组合确实是一个类别，请在 `classes` 中列出。"
