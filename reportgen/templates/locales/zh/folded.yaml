models: "{models:names}的同类图表"
rules: 其他规则会选出的阈值
usefulness: 增益、分数段与决策曲线
methods: 各指标所用的方法
main_metrics: 主要指标
elsewhere: 此处未列出的章节、指标和设置见 HTML 版报告。
curves: 各样本上的曲线
bins: PSI 的分箱明细
ks: KS 曲线
