fails: "{period} 需要处理：{name}"
recovered: "{period} 已恢复正常：{name}"
broken: "{period} 的监控未能完成：{name}"
no_report: 本次运行没有生成报告，本期情况未知。
input_error: 配置或数据有误（退出码 2），具体原因见本次运行的输出。
machine_error: 运行环境或服务器出错（退出码 3），具体原因见本次运行的输出。
crash: reportgen 自身出错：{kind}（退出码 3），详见本次运行的输出。
late: "本消息来自 {day} 的运行，当时未能送达。"
constant: "这些样本的 {feature} 已变为常量。"
new_category: "这些样本的 {feature} 出现了新的取值。"
