# What the HTML's scripts add to the page.
dark: 深色模式
light: 浅色模式
keys: 按左右方向键查看数值，按上下方向键切换曲线。
share_of: "占全部{label:name}样本的比例"
now: 当前
sort: 按此列排序
filter: 筛选行
count: 显示 {shown} 行，共 {total} 行
copy: 复制表格
copied: 已复制
low: （下限）
high: （上限）
note: （备注）
