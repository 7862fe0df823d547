title: 各类别表现
all: 每个类别均按一对其余评估。
some: 每个类别均按一对其余评估。此处为 {total:amount} 个类别中 F1 最低的 {count:amount} 个，其余见 report.json。
weakest:
  title: 各类别的 F1
  caption: 从弱到强，列出 {total:amount} 类中的 {count:amount} 类。
table_title: 各类别相对其余类别的表现
