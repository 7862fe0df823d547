title: 术语
term: 术语
meaning: 含义
gate:
  name: 评审标准
  means: 作者为某项指标设定的限值；只有样本足以证明模型达到该限值，才算通过。
interval:
  name: 置信区间
  means: 考虑抽样误差后，真实值很可能所在的范围（置信水平 {level}）。
baseline:
  name: 基线
  means: 用作比较对象的模型，通常是现行模型。
no_skill:
  name: 随机水平
  means: 随机猜测或始终给出同一答案，在这批样本上能得到的数值。
reference:
  name: 参照期
  means: 被视为正常的早期各周期；与之相似的周期应落在正常范围内。
psi:
  name: PSI
  means: 群体稳定性指数，衡量分数分布相对参照期的偏移；0 表示没有偏移。
