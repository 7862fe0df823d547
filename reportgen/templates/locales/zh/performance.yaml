title: 指标
intro@binary: 各项计数和比率均按当前阈值计算，正类为{label:name}。
no_skill: 「随机水平」指恒定预测或随机排序在这批样本上的得分。
averages:
  title: 宏平均、微平均与加权平均
  values: F1 的宏平均为 {macro:metric}，微平均为 {micro:metric}，加权平均为 {weighted:metric}。
  without: 各项平均均不含{classes:names}。
  agree: 三者相差不到 0.01，选哪一种影响不大。
  small-classes-worse: 宏平均低于加权平均，因为小类总体表现较差，而宏平均把小类与大类同等看待。
  small-classes-better: 宏平均高于加权平均，因为小类总体表现较好，而宏平均把小类与大类同等看待。
  pooling: 类别大小在这里几乎没有影响。微平均之所以不同，是因为它先汇总全部样本，一类的误报与另一类的漏报会相互抵消。
  undefined: 各项平均只计有样本的类别；精确率或 F 值的平均中，没有定义的类别按 0 计。
ranking_title: 模型排名
table_title: 全部指标
averages_title: 三种平均方式
