# MODEL_CARD.md
title: "模型卡：{model}"
task@binary: 二分类
task@multiclass: 多分类
task@multilabel: 多标签分类
evaluation: 评估结果
not_stated: 作者未作说明。
