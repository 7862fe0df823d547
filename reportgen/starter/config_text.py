"""Writes a config with the comments that a first reader needs."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from reportgen.config.schema import TaskName
from reportgen.config.yaml_text import NULLS
from reportgen.starter.design import DesignProposal

HEADING = """\
# Written by `reportgen init`. Check what it proposes, then run `reportgen build` on this file.
# Paths are relative to this file. `reportgen schema config` lists every key.
"""
COMMENTS = {
    "positive_label": "the class that the model is meant to find",
    "classes": "the exact classes, in the order of the score vector",
    "column": "the true class",
    "task": "a row may have any number of classes",
    "columns": "one column of 0 and 1 for each class",
    "split": "what separates the classes in a cell",
    "id": "rows are joined on this",
    "cluster": "rows that share this are not independent",
    "score": "higher means more likely positive",
    "score_for": "the class that high scores point to",
    "scores": "one score per class",
    "prediction": "the predicted class",
    "confidence": "the probability of whichever class was predicted",
}
AVERAGE_IDEA = {"average": "macro  # macro, micro or weighted: which one leads"}
TASK_IDEAS: dict[TaskName, dict[str, str]] = {
    "binary": {
        "threshold": "0.5  # or a rule: {rule: min_recall, value: 0.9}",
        "costs": "{false_positive: 1, false_negative: 10}",
    },
    "multiclass": AVERAGE_IDEA,
    "multilabel": AVERAGE_IDEA,
}
IDEAS = {
    "title": "Model review",
    "language": "en  # en or zh",
    "slices": "[region]  # columns to break the metrics down by",
    "gates": "[{metric: recall, min: 0.8}]  # exit status 1 when one fails",
}


def config_text(
    content: Mapping[str, Any], classes: str, design: Sequence[DesignProposal], task: TaskName
) -> str:
    """The config as commented YAML, with the doubtful proposals and more ideas commented out."""
    ideas = TASK_IDEAS[task] | IDEAS
    unused = [f"# {key}: {example}" for key, example in ideas.items() if key not in content]
    lines = [HEADING, f"# {classes}"]
    for key, value in content.items():
        lines += [*_block({key: value}, ()), *_commented(design, (key,))]
    lines += ["", "# Worth deciding:", *_commented(design, ()), *unused]
    return "\n".join(lines) + "\n"


def _commented(design: Sequence[DesignProposal], path: tuple[str, ...]) -> Iterator[str]:
    """The doubtful proposals under `path`, each where deleting its `# ` turns it on."""
    for proposal in design:
        if proposal.key[:-1] == path and not proposal.is_certain:
            setting = f"{proposal.key[-1]}: {_flow(proposal.value)}"
            yield f"{'  ' * len(path)}# {setting}  # {proposal.reason}"


def _block(content: Mapping[str, Any], path: tuple[str, ...]) -> Iterator[str]:
    for key, value in content.items():
        start = f"{'  ' * len(path)}{_flow(key)}:"
        if isinstance(value, dict) and value:
            yield start
            yield from _block(value, (*path, key))
        else:
            yield f"{start} {_flow(value)}" + (f"  # {COMMENTS[key]}" if key in COMMENTS else "")


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(v)}" for key, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    if isinstance(value, str) and re.fullmatch(r"[\w./][\w./-]*", value) and value not in NULLS:
        return value
    # JSON's strings are YAML's too.
    return json.dumps(value, ensure_ascii=isinstance(value, str) and not value.isprintable())
