"""Writes the data in configs/data. Run it from the project's root; it needs scikit-learn."""

import gzip
import json
import os
from pathlib import Path

import numpy as np
import polars as pl
import yaml
from scipy.special import expit, logit
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import reportgen

DATA = Path("configs/data")
FOLDS = StratifiedKFold(10, shuffle=True, random_state=0)


def save(name, columns, decimals=4):
    text = pl.DataFrame(columns).write_csv(float_precision=decimals).encode()
    (DATA / name).write_bytes(gzip.compress(text, mtime=0) if name.endswith(".gz") else text)


def out_of_fold(model, features, labels):
    return cross_val_predict(model, features, labels, cv=FOLDS, method="predict_proba")


def logistic():
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000))


def breast_cancer():
    data = datasets.load_breast_cancer()
    ids = np.arange(1, len(data.target) + 1)
    save("cancer_labels.csv", {"sample": ids, "diagnosis": data.target_names[data.target]})
    models = {
        "naive_bayes": GaussianNB(),
        "forest": RandomForestClassifier(300, random_state=0),
        "logistic": logistic(),
    }
    # Class 0 is malignant: the usual `predict_proba(X)[:, 1]` would score the wrong class.
    scores = {name: out_of_fold(m, data.data, data.target)[:, 0] for name, m in models.items()}
    save("cancer_scores.csv", {"sample": ids, **scores}, decimals=None)


def digits():
    features, labels = datasets.load_digits(return_X_y=True)
    columns = {"digit": labels}
    # The first model sees only the top half of each image.
    for name, seen in (("top_half", features[:, :32]), ("whole", features)):
        scores = out_of_fold(logistic(), seen, labels)
        columns |= {f"{name}_{digit}": scores[:, digit] for digit in range(10)}
    save("digits.csv.gz", columns, decimals=6)


def calibrated(evidence, shift, prevalence):
    """The probability of a positive, where positives are N(shift, 1) and negatives N(0, 1)."""
    return expit(logit(prevalence) + shift * (evidence - shift / 2))


def churn(rng, rows=4000):
    churned = rng.random(rows) < 0.14
    plan = rng.choice(["monthly", "annual", "prepaid"], rows, p=[0.55, 0.3, 0.15])
    evidence = rng.normal(size=rows) + churned * np.where(plan == "prepaid", 0.5, 1.7)
    columns = {
        "outcome": np.where(churned, "churned", "stayed"),
        "p_churn": calibrated(evidence, 1.5, 0.14),
        "plan": plan,
        "tenure_months": rng.integers(1, 73, rows),
        "split": rng.choice(["validation", "test"], rows, p=[0.3, 0.7]),
    }
    save("churn.csv", columns)


def fraud(rng, rows=24_000):
    is_fraud, shared = rng.random(rows) < 0.02, rng.normal(size=rows)
    columns = {"label": np.where(is_fraud, "fraud", "ok")}
    for name, shift in (("champion", 2.0), ("challenger", 2.3)):
        evidence = 0.8 * shared + 0.6 * rng.normal(size=rows) + shift * is_fraud
        columns[name] = calibrated(evidence, shift, 0.02)
    columns["channel"] = rng.choice(["online", "in store", "phone"], rows, p=[0.55, 0.35, 0.1])
    save("fraud.csv.gz", columns, decimals=5)


def last_release(rng, rows=20_000):
    """The report of the champion's own release, on earlier payments."""
    is_fraud = rng.random(rows) < 0.02
    payments = {
        "label": np.where(is_fraud, "fraud", "ok"),
        "champion": calibrated(rng.normal(size=rows) + 2.0 * is_fraud, 2.0, 0.02),
    }
    today = yaml.safe_load((DATA.parent / "release.yaml").read_text("utf-8"))
    kept = ("positive_label", "threshold", "metrics", "headline", "acknowledge")
    config = {key: today[key] for key in kept} | {
        "title": "Card fraud model 4.1 (simulated data)",
        "labels": {"file": pl.DataFrame(payments), "column": "label"},
        "models": {"champion": {"score": "champion"}},
        "gates": [{"metric": "recall", "min": 0.65}, {"metric": "saved", "min": 0.5}],
        "document": {"ticket": "REL-987"},
    }
    os.environ["SOURCE_DATE_EPOCH"] = "1768435200"  # 2026-01-15
    report = reportgen.evaluate(config).to_dict()
    (DATA / "release_4.1.json").write_text(json.dumps(report, separators=(",", ":")), "utf-8")


def mistakes(rng, rows=2000):
    sick = rng.random(rows) < 0.012
    risk = calibrated(rng.normal(size=rows) + 1.6 * sick, 1.6, 0.012)
    columns = {"sick": sick * 1, "risk": risk, "p_healthy": 1 - risk, "predicted": (risk > 0.1) * 1}
    save("mistakes.csv", columns)


def loans_in_chinese(rng, rows=3000):
    late = rng.random(rows) < 0.08
    columns = {"是否逾期": np.where(late, "逾期", "正常")}
    shared = rng.normal(size=rows)
    for name, shift in (("现行模型", 1.3), ("新模型", 1.65)):
        evidence = 0.8 * shared + 0.6 * rng.normal(size=rows) + shift * late
        columns[name] = calibrated(evidence, shift, 0.08)
    columns["地区"] = rng.choice(["华东", "华南", "华北", "西部"], rows)
    save("loans_zh.csv", columns)


def half_year(rng, weekly_rows=1500):
    """26 weeks. From the 24th the app sends 0 for a feature; the last two are partly labelled."""
    week = np.repeat(np.arange(26), rng.poisson(weekly_rows, 26))
    rows = len(week)
    is_fraud = rng.random(rows) < 0.1
    channel = rng.choice(["web", "app", "in store"], rows, p=[0.4, 0.35, 0.25])
    device_risk = np.clip(np.round(8 + 3 * (rng.normal(size=rows) + 1.6 * is_fraud)), 0, 20)
    device_risk[(week >= 23) & (channel == "app")] = 0
    amount = np.ceil(np.exp(3 + 0.6 * (rng.normal(size=rows) + 1.2 * is_fraud)))
    evidence = 0.8 * (device_risk - 8) / 3 + 0.6 * (np.log(amount) - 3) / 0.6
    days = np.sort(week * 7 + rng.integers(0, 7, rows))
    labels = np.where(is_fraud, "fraud", "ok").tolist()
    is_known = rng.random(rows) < np.select([week == 25, week == 24], [0.3, 0.7], 1)
    columns = {
        "scored_on": np.datetime64("2026-01-05") + days,
        "label": [label if known else None for label, known in zip(labels, is_known, strict=True)],
        "score": calibrated(evidence, 2.0, 0.1),
        "channel": channel,
        "device_risk": device_risk.astype(int),
        "amount": amount.astype(int),
    }
    save("half_year.csv.gz", columns, decimals=3)


if __name__ == "__main__":
    breast_cancer()
    digits()
    for seed, simulate in enumerate((churn, fraud, mistakes, loans_in_chinese, half_year)):
        simulate(np.random.default_rng(seed))
    last_release(np.random.default_rng(5))
