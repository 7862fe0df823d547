overfit:
  title: 模型在参照集之外表现变差
  when: 首要指标在评判集上显著差于参照集，且差距达到 0.05。
  evidence: "{metric}在{reference:name}上为 {before:metric}，在{judged:name}上为 {after:metric}，差了 {fall:metric}（{low:metric}–{high:metric}）。"
  why: 若模型是用参照集训练的，说明它学到了无法泛化的噪声，即过拟合；也可能是样本总体发生了变化。
  fix: 引用效果时以评判集为准。若 PSI 和正类占比都稳定，请简化模型或加强正则化；否则请用较新的样本重新训练。
