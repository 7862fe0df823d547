kind: 模型评审报告
logo: 标志
results: 主要结果
with_intervals: 附 {level} 置信区间
value: 数值
no_skill: 随机水平
scale: 0 至 1
against_baseline: 相对基线
more_models: 另有 {count:amount} 个模型未在此列出。
wrote: 已写入 {path}
quality: 整体效果
best: 最佳模型
next_step: 下一步
facts:
  rows@binary: "{rows:amount} 条样本，其中{label:name}{count:amount} 条（{share:percent}）"
  rows@multiclass: "{rows:amount} 条样本，{classes:amount} 个类别"
  rows@multilabel: "{rows:amount} 条样本，每条样本可属于 {classes:amount} 个类别中的任意多个"
  positive: 正类为{label:name}
  left_out: 剔除 {rows:amount} 条
  tuning: 另有 {rows:amount} 条用于调阈值
  sample: 以样本集{name:name}为准
  other_samples: 另有 {rows:amount} 条属于其他样本集
  filtered: 另有 {rows:amount} 条被筛除
  independent: 各样本视为相互独立
  clusters: "{rows:amount} 条样本分属 {clusters:amount} 个簇"
  hashed_clusters: "{rows:amount} 条样本分属 {clusters:amount} 个簇，归并为 {groups:amount} 组"
  not_monitored: 各周期合并评估，不做告警
  all: 无剔除
  weighted: 已加权
  threshold: 阈值 {value:threshold}
  thresholds: 阈值：{each}
  for_model: "{model:name}为 {value:threshold}"
  own_thresholds: 各模型阈值不同
conclusion:
  real: "{model:name}的{metric}显著领先"
  unsure: "{model:name}的{metric}最好，但未显著优于{other:name}"
  tie: 没有模型在{metric}上领先
  binary: 模型找出了 {recall:percent} 的{label:name}，精确率为 {precision:percent}
  none_caught: 模型没有找出任何{label:name}样本
  accuracy: 模型的准确率为 {accuracy:percent}，全猜多数类为 {baseline:percent}
standing:
  undefined: 因{cause}，{metric}无定义。
  alone: "{metric}为 {value}。"
  against_chance: "{metric}为 {value}，随机水平为 {chance}。"
  tie: "{model:name}与{other:name}的{metric}持平，均为 {value}。"
  best: "{model:name}的{metric}最好，为 {value}。"
lead:
  real: 与{other:name}之差为 {lead}，差异显著。
  unsure: 与{other:name}之差为 {lead}，可能只是随机波动。
  untested: 与{other:name}之差为 {lead}。
  settle: 约需 {rows:about} 条带标签样本才能下结论。
errors:
  it: 模型
  model: "{model:name}"
  binary: 在 {positives:amount} 条{label:name}样本中，{who}找出 {caught:amount} 条，漏报 {missed:amount} 条，另有误报 {false_alarms:amount} 条。
  weighted: 按权重计，{who}找出了 {recall:percent} 的{label:name}，误报了其余样本的 {fpr:percent}。
  change: "基线{baseline:name}找出 {caught:amount} 条，误报 {false_alarms:amount} 条。"
  none: "{who}在这批样本上没有出错。"
  many: 在 {total:amount} 条样本中，{who}判错 {wrong:amount} 条（{share:percent}）。
  many_weighted: 按权重计，{who}判错了 {share:percent}。
  commonest: 最常见的错误是把{actual:name}判成{predicted:name}（占该类的 {share}）。
  common: 最常见的错误之一是把{actual:name}判成{predicted:name}（占该类的 {share}）。
purpose:
  title: 用途与局限
  intended_use: 预期用途
  limitations: 局限
sign_off: {title: 签批, table_title: 签字栏, role: 角色, name: 姓名, date: 日期, signature: 签字}
title: 摘要
scroll: 左右滑动可查看所有列 →
checklist_item: 检查清单第 {number} 项：{name}
notes:
  title: 作者附注
  label: 作者附注
  left_out: 关于{block:name}（本报告不含该部分）
