weak-segment:
  title: 模型在某个细分群体中表现差
  when: "`discover` 发现某个细分群体的错误多于分数相近的其他样本，且在留出样本上得到确认。"
  evidence: "在满足{conditions:names}的 {rows:amount} 条样本中，模型的错误多于分数相近的其他样本。"
  several: 这样的群体共有 {count:amount} 个。
  why: 同样的分数在该群体中含义不同，而总体指标看不出来。
  fix: 检查该群体的输入和标签，把相关列加入模型，并用报告给出的配置为其设置评审标准。
segment-regressed:
  title: 某个细分群体差于基线模型
  when: "`discover` 发现模型在某个细分群体中差于基线模型，差距大于其他样本，且在留出样本上得到确认。"
  evidence: "在满足{conditions:names}的 {rows:amount} 条样本中，模型差于基线模型。"
  several: 这样的群体共有 {count:amount} 个。
  why: 其他样本上的提升会掩盖这一退步，而该群体得到的结果会比现在更差。
  fix: 查明该群体的输入或训练样本有何变化，并用报告给出的配置为其设置评审标准。
