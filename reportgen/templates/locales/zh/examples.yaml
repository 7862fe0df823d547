title: 错误样例
intro: 模型最有把握却判错的样本排在最前。它们不是随机抽取的，其中有些可能是标签有误。
table_title: 判错的样本
note: 表中是原始数据，请按原始数据的保密要求传阅。
notice: "本报告含有 {count:amount} 条原始数据作为错误样例，请按原始数据的保密要求传阅。"
line: 行号
file: 文件
score: 分数
abstained: （拒答）
