"""MODEL_CARD.md, read as huggingface_hub's `RepoCard` reads it."""

import re

import numpy as np
import pytest
import yaml
from markdown_it import MarkdownIt
from sklearn.metrics import matthews_corrcoef, roc_auc_score

from reportgen.app.saved import open_result
from tests.document.helpers import Parsed, result_of, text_in, three_models
from tests.helpers import ROOT, simulated


def read(card):
    _, front, body = re.split(r"^---\n", card, maxsplit=2, flags=re.M)
    assert card.startswith("---\n")
    return yaml.safe_load(front), body


def test_the_metadata_holds_the_values_of_the_model_under_review():
    columns, result = three_models(threshold=0.5)
    (model,) = read(text_in(result, "card"))[0]["model-index"]
    (found,) = model["results"]
    values = {each["type"]: each["value"] for each in found["metrics"]}
    assert model["name"] == "new" and found["task"]["name"] == "Binary classification"
    assert found["task"]["type"] and found["dataset"]["type"] and found["dataset"]["name"]
    assert values["roc_auc"] == pytest.approx(roc_auc_score(columns["y"], columns["s"]))
    mcc = matthews_corrcoef(columns["y"], np.array(columns["s"]) >= 0.5)
    assert values["matthews_correlation"] == pytest.approx(mcc)


@pytest.mark.parametrize("name", ["1e3", "a\n---\nlicense: mit", "<img src=x> [a](b) | *c* ---"])
def test_users_text_stays_text(name):
    document = {"intended_use": "For **triage** <img src=x>\n\n```", "limitations": "Simulated."}
    result = result_of(simulated(1, 200), models={name: {"score": "s"}}, document=document)
    metadata, body = read(card := text_in(result, "card"))
    one_line = name.replace("\n", " ")
    assert set(metadata) == {"tags", "model-index"} and f'name: "{one_line}"' in card
    page = Parsed(MarkdownIt("commonmark").enable("table").render(body))
    assert one_line in page.text and not page.all("img") and not page.all("a")
    assert page.all("strong") and page.all("table")  # the open fence has swallowed nothing


@pytest.mark.parametrize("path", sorted((ROOT / "tests" / "stored").glob("*/*.json")))
def test_stored_reports_give_a_card(path):
    metadata, body = read(text_in(open_result(path), "card"))
    assert metadata["model-index"][0]["results"][0]["metrics"] and "\n### " in body
