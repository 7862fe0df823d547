"""The public Python names."""

import json
import os
import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from reportgen.app import output, pipeline
from reportgen.app.owner import Owner
from reportgen.config.job import Job, templates_of, word_template_of
from reportgen.config.load import job_from_dict, job_from_file
from reportgen.core.errors import InputError
from reportgen.evaluation.mistakes import Mistakes
from reportgen.result.report import Result

# MLflow takes a key for a relative path, and on Windows refuses a colon.
NOT_IN_A_KEY = re.compile(r"[^\w./ -]|(?<![^/])[./]|/$")


class Report:
    """A finished report, as `evaluate` or `monitor` returns it. In a notebook it shows itself."""

    def __init__(
        self,
        _result: Result,
        _templates: Path | None,
        _mistakes: Mistakes | None = None,
        _owner: Owner | None = None,
        _word_template: Path | None = None,
    ) -> None:
        self._result, self._templates, self._mistakes = _result, _templates, _mistakes
        self._owner, self._word_template = _owner, _word_template

    @property
    def passed(self) -> bool:
        """False if the verdict is `fail`."""
        return self._result.verdict != "fail"

    def metrics(self) -> dict[str, float]:
        """Every defined value by "MODEL/METRIC", as `mlflow.log_metrics` takes them.

        In a model's name, `_` replaces each character that MLflow refuses. Names that then
        coincide gain more of them.
        """
        models, taken = self._result.models, set(self._result.models)
        values = {}
        for name, model in models.items():
            key = NOT_IN_A_KEY.sub("_", name)
            while key != name and key in taken:
                key += "_"
            taken.add(key)
            for metric, estimate in model.metrics.items():
                if estimate.value is not None:
                    values[f"{key}/{metric}"] = float(estimate.value)
        return values

    def to_dict(self) -> dict[str, Any]:
        """The content of report.json."""
        content: dict[str, Any] = json.loads(self._result.to_json())
        return content

    def write(
        self, dir: str | os.PathLike[str], formats: str | Iterable[str] = output.DEFAULT_FORMATS
    ) -> list[Path]:
        """Write the report in `dir`, and give the paths.

        The formats are html, pdf, json, md, card, junit, docx, xlsx, figures and mistakes.
        The format `mistakes` writes `dir`/mistakes.csv, which holds rows.
        A monitoring report also goes into `dir`/archive/ and `dir`/index.html.
        """
        chosen = output.chosen_formats(formats)
        return pipeline.publish(
            self._result,
            Path(dir),
            chosen,
            self._templates,
            self._mistakes,
            owner=self._owner,
            word_template=self._word_template,
        )

    def _repr_html_(self) -> str:
        from reportgen.writers.draft import inline_html

        return inline_html(self._result, self._templates)

    def __repr__(self) -> str:
        result = self._result
        if result.monitor:
            models, period = list(result.config.models), result.monitor.current
            return f"<Report of {models} in {period}: {result.verdict}>"
        return f"<Report of {list(result.models)}, {result.data.rows:,} rows: {result.verdict}>"


def evaluate(config: str | os.PathLike[str] | Mapping[str, Any]) -> Report:
    """Review the models in `config`: the path of a YAML file, or a dict of the same shape.

    In a dict, a pandas, Polars, Arrow or Spark frame may stand for any `file`:

        evaluate({"labels": {"file": frame, "column": "y"}, "models": {"m": {"score": "p"}}})

    Raises ReportgenError, whose message names the cause and the fix.
    """
    job = _job_of(config, "evaluate")
    templates, word_template = templates_of(job), word_template_of(job)
    if job.config.monitor:
        note = pipeline.PASSED_OVER.format(by="evaluate()", instead="reportgen.monitor()")
        warnings.warn(note, stacklevel=2)
    result, mistakes = pipeline.review_with_mistakes(job)
    return Report(result, templates, mistakes, Owner(replace(job, frames={})), word_template)


def monitor(
    config: str | os.PathLike[str] | Mapping[str, Any],
    as_of: date | str | None = None,
    *,
    restate: str | Iterable[str] = (),
) -> Report:
    """Report on the last period that ended before `as_of` (default: today), with its alerts.

    `config` is as for `evaluate`, with a `monitor` section. Its history, if it names one, is
    brought up to date. A time with a zone counts as its date in `monitor.timezone`.
    `restate` names stored periods, or "all", to replace by what the files hold.
    `monitor.notify` is told of a failure or a recovery; a failed delivery is a RuntimeWarning.

    Raises ReportgenError, whose message names the cause and the fix.
    """
    from reportgen.app.notify import Notifier  # a review needs none of monitoring

    job = _job_of(config, "monitor")
    notifier = Notifier(job, _day_of(as_of, job))
    try:
        with notifier.telling_of_errors():
            templates, word_template = templates_of(job), word_template_of(job)
            result = pipeline.monitor(
                job, notifier.as_of, restate=[restate] if isinstance(restate, str) else [*restate]
            )
        notifier.tell(result)
    finally:
        for problem in notifier.problems:
            warnings.warn(problem, RuntimeWarning, stacklevel=2)
    owner = Owner(replace(job, frames={}), is_monitor=True)
    return Report(result, templates, None, owner, word_template)


def _job_of(config: object, function: str) -> Job:
    if isinstance(config, Mapping):
        return job_from_dict(config)
    if isinstance(config, str | os.PathLike):
        return job_from_file(Path(config))
    raise InputError(
        f"{function} takes a config, as a path or a dict, not a {type(config).__name__}. "
        'A data frame goes in the dict: {"labels": {"file": frame, "column": …}, "models": …}.'
    )


def _day_of(as_of: object, job: Job) -> date | None:
    if as_of is None:
        return None
    try:
        # Through text, so that the dates of pandas, NumPy and Airflow are read alike.
        moment = datetime.fromisoformat(str(as_of).strip())
    except ValueError:
        moment = None
    if moment is None or not 1900 <= moment.year <= 9000:
        raise InputError(f'as_of={as_of!r} is not a date. Give one such as "2026-03-30".')
    if moment.tzinfo and job.config.monitor:
        moment = moment.astimezone(ZoneInfo(job.config.monitor.timezone))
    return moment.date()
