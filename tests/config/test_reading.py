import json

import jsonschema
import pytest
import yaml

from reportgen.config.load import job_from_file
from reportgen.core.errors import InputError
from tests.helpers import ROOT, cli

START = "labels: {file: a.csv, column: y}\nmodels:\n  2.10: {score: s}\n"


def read(tmp_path, text="", *overrides, encoding="utf-8"):
    (tmp_path / "c.yaml").write_text(START + text, encoding=encoding)
    return job_from_file(tmp_path / "c.yaml", overrides).config


@pytest.mark.parametrize("label", ["yes", "no", "on", "01", "2.10", "1e3", "2026-01-01", "1:30"])
def test_names_stay_text_as_typed(tmp_path, label):
    config = read(tmp_path, f"positive_label: {label}\nclasses: [{label}, null]")
    assert (config.positive_label, config.classes) == (label, (label, "null"))
    assert list(config.models) == ["2.10"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_saved_by_a_windows_editor_reads_the_same(tmp_path, encoding):
    assert read(tmp_path, "title: 评审\r\n", encoding=encoding).title == "评审"


def test_a_merge_key_shares_settings_and_own_keys_win(tmp_path):
    models = read(tmp_path, "  a: &a {file: b.csv, score: p}\n  b: {<<: *a, score: q}").models
    assert (models["b"].file, models["b"].score) == (("b.csv",), "q")


def test_a_key_with_no_value_is_a_key_left_out(tmp_path):
    assert read(tmp_path, "threshold:\ngates:\ndocument:\n") == read(tmp_path)


@pytest.mark.parametrize(
    ("before", "override", "after"),
    [
        ("", "language=zh", "language: zh"),
        ("", "positive_label=01", "positive_label: 01"),
        ("", "slices=[a, b]", "slices: [a, b]"),
        ("", "intervals.seed=7", "intervals: {seed: 7}"),
        ("threshold: 0.3", "threshold=", ""),
        ("threshold: 0.3", "threshold.reason=A: b", "threshold: {value: 0.3, reason: 'A: b'}"),
        ("gates: [{metric: f1, min: 0.5}]", "gates.0.min=0.8", "gates: [{metric: f1, min: 0.8}]"),
    ],
)
def test_an_override_is_the_same_as_an_edit(tmp_path, before, override, after):
    assert read(tmp_path, before, override) == read(tmp_path, after)


def test_an_override_finds_a_model_with_a_dot_in_its_name(tmp_path):
    assert read(tmp_path, "", "models.2.10.score=t").models["2.10"].score == "t"


@pytest.mark.parametrize("override", ["language", "langauge=zh", "beta=x", "gates.3.min=1"])
def test_a_bad_override_is_blamed_on_the_flag(tmp_path, override):
    with pytest.raises(InputError, match="--set"):
        read(tmp_path, "gates: [{metric: f1, min: 0.5}]", override)


def test_the_schema_accepts_the_examples_and_no_unknown_key():
    validator = jsonschema.Draft202012Validator(json.loads(cli("schema", "config").stdout))
    for path in (ROOT / "configs").glob("*.yaml"):
        # Editors read YAML 1.2, in which a date is text.
        validator.validate(json.loads(json.dumps(yaml.safe_load(path.read_bytes()), default=str)))
    valid = {"labels": {"file": "a.csv"}, "models": {"m": {"score": "s"}}}
    assert validator.is_valid(valid)
    assert not validator.is_valid(valid | {"treshold": 0.5})
