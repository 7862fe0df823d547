# MODEL_CARD.md
title: "Model card: {model}"
task@binary: Binary classification
task@multiclass: Multiclass classification
task@multilabel: Multilabel classification
evaluation: Evaluation
not_stated: The author has not stated this.
