# Word 和 Excel 文件。
summary: 摘要
sheet: 工作表
section: 章节
table: 表
columns: {low: 下限, high: 上限, beside: 附加数值, note: 说明, status: 状态}
