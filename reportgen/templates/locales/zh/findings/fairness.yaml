disparate-impact:
  title: 有群体得到有利结果的比例明显偏低
  when: 某个不少于 30 条的群体，获选率之比低于 0.8，且显著小于 1（已考虑群体数量）。未指定参照群体时，最大的群体也会与其余各群体比较。
  evidence: "{column:name}为{group:name}的群体有 {rate:percent} 得到有利结果，{reference:name}为 {reference_rate:percent}，两者之比为 {ratio:metric}。"
  several: 该列共有 {count:amount} 个群体不足五分之四。
  why: 比值低于五分之四通常被视为存在不利影响，无论基础率能否解释这一差距。
  fix: 在「公平性」一节对比各群体的基础率和错误率，再调整模型或阈值，或在 `acknowledge` 中说明理由。
