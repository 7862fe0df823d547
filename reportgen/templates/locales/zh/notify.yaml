fails: "{period} 需要处理：{name}"
recovered: "{period} 已恢复正常：{name}"
broken: "{period} 的监控未能完成：{name}"
no_report: 本次运行没有生成报告，本期情况未知。
