import random

import pytest

from reportgen.config.load import job_from_file
from reportgen.core.errors import InputError
from tests.helpers import cli

START = "labels: {file: a.csv, column: y}\nmodels:\n  m: {score: s}\n"


def message_for(tmp_path, text):
    path = tmp_path / "c.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(InputError) as caught:
        job_from_file(path)
    return str(caught.value)


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("treshold: 0.5", "Did you mean 'threshold'?"),
        ("threshold: yuden", "Did you mean 'youden'?"),
        ("threshold: {rule: min_recall}", "needs a value"),
        ("threshold: {rule: min_recall, value: 90}", "Write 90% as 0.9"),
        ("threshold: {rule: capacity, value: 0.1}", "whole number"),
        ("threshold: {rule: youden, value: 0.1}", "takes no value"),
        ("threshold: {value: 0.5, tune_on: {split: a}}", "is not tuned"),
        ("threshold: cost", "needs costs"),
        ("beta: .nan", "number"),
        ("beta: 0,5", "decimal point"),
        ("costs: {false_positive: 1}", "false_negative"),
        ("costs: {false_positive: 0, false_negative: 0}", "above 0"),
        ("expected_prevalence: 2", "less than 1"),
        ("intervals: maybe", "`off`"),
        ("baseline: n", "no model is called 'n'"),
        ("classes: [a, a]", "listed twice"),
        ("classes: a", "at least two"),
        ("gates: [{metric: recal, min: 0.5}]", "Did you mean 'recall'?"),
        ("gates: [{metric: recall}]", "no limit"),
        ("gates: [{metric: recall, min: 80}]", "Write 80% as 0.8"),
        ("gates: [{metric: recall, min: 0.9, max: 0.1}]", "Swap them"),
        ("gates: [{metric: recall, max_drop: 0.1}]", "applies to no model"),
        ("gates: [{metric: cost, max: 10}]", "needs costs"),
        ("acknowledge: {imbalence: Known.}", "Did you mean 'imbalance'?"),
        ("acknowledge: {imbalance: false}", "reason in words"),
        ("document: {accent: blue}", "#1f5c99"),
        ("monitor: {time: t, timezone: Asia/Shangai}", "Did you mean 'Asia/Shanghai'?"),
        ("monitor: {time: t, reference: 0}", "from 1 up"),
        ("monitor: {time: t, reference: {from: 2026-02-01, to: 2026-01-01}}", "Swap them"),
        ("models: {n: {score: s}}", "already set on line 2"),
        ("\ttitle: x", "not tabs"),
        ('title: "C:\\data"', "single quotes"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_fix(tmp_path, line, fix):
    message = message_for(tmp_path, f"{START}{line}\n")
    assert "line 4" in message
    assert fix in message


def test_all_mistakes_come_at_once_in_the_order_of_their_lines(tmp_path):
    lines = message_for(tmp_path, f"langauge: zh\n{START}  n: {{scor: s}}\nbeta: two\n").split("\n")
    assert len(lines) == 3
    for text, (number, key) in zip(lines, [(1, "langauge"), (5, "scor"), (6, "beta")], strict=True):
        assert f"line {number}" in text
        assert key in text


def expanding_aliases():
    levels = (f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12))
    return "\n".join(["a0: &a0 [x]", *levels])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# " + "x" * 500_000, "limit of 500,000 bytes"),
        ("title: " + "[" * 30 + "]" * 30, "limit of 20 levels"),
        ("title: " + "[" * 3000, "limit of 20 levels"),
        ("title: &a [*a]", "limit of 20 levels"),
        (expanding_aliases(), "aliases expand"),
        (START + "".join(f"  m{n}: {{score: s}}\n" for n in range(100)), "limit of 100"),
        ("", "is not a config"),
        ("y,s\n1,0.5\n", "reportgen quick"),
        ("title: 模型".encode("gbk"), "UTF-8"),
    ],
    ids=["size", "depth", "recursion", "cycle", "aliases", "models", "empty", "data", "encoding"],
)
def test_what_is_no_usable_config_is_refused(tmp_path, text, cause):
    assert cause in message_for(tmp_path, text)


FULL = """\
positive_label: 1
labels: {file: rows.csv, column: y}
models:
  old: {score: old, threshold: youden}
  new: {score: new}
costs: {false_positive: 1, false_negative: 5}
threshold: {rule: min_recall, value: 0.8}
intervals: {level: 0.9, seed: 3}
slices: [y]
gates:
  - {metric: recall, min: 0.5, bound: interval}
  - {metric: roc_auc, max_drop: 0.01}
document: {author: a, sign_off: [b]}
"""
SCRAPS = [
    "",
    "[]",
    "{}",
    "null",
    "-1",
    "0",
    "1e999",
    "old",
    "y",
    "[a, [b]]",
    "{a: b}",
    "*x",
    "\x00",
]


def test_a_mangled_config_gives_a_report_or_a_refusal(project):
    rng, statuses = random.Random(0), set()
    for _ in range(150):
        words = FULL.split(" ")
        place = rng.randrange(len(words))
        ending = words[place][len(words[place].rstrip(",}]\n")) :]
        words[place] = rng.choice([rng.choice(SCRAPS) + ending, rng.choice(words)])
        (project / "review.yaml").write_text(" ".join(words))
        done = cli("build", "review.yaml", "--format", "json")
        assert done.exit_code in (0, 1, 2), " ".join(words) + done.stderr
        statuses.add(done.exit_code)
    assert {0, 2} <= statuses
