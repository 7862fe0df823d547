"""Each model's threshold and metrics on the reference: exact from its rows, and then kept."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date

from reportgen.config.job import Job
from reportgen.evaluation.slices import has_weight
from reportgen.metrics.tally import Tally
from reportgen.metrics.thresholds import TuningGoal
from reportgen.monitoring.history.records import History
from reportgen.monitoring.record import (
    HistorySchema,
    PeriodSize,
    PooledCounts,
    ReferenceRecord,
    binned_scores,
    labelled_metrics,
    size_of,
)
from reportgen.monitoring.stored_sample import StoredSample
from reportgen.result.model import Metrics, Threshold
from reportgen.sample.fields import IsLabelled, PeriodStart
from reportgen.sample.partition import Partition
from reportgen.sample.rows import Sample, judged_rows, scored_rows, tuning_rows
from reportgen.tasks.binary.decision_rule import tally_of
from reportgen.tasks.binary.thresholds import given_threshold, tuned_threshold
from reportgen.tasks.multilabel.task import MultilabelTask
from reportgen.tasks.task import Settings

SETTINGS_OF_RULES = {"f_beta": {"beta"}, "cost": {"costs"}, "payoff": {"metrics"}}


@dataclass(frozen=True)
class ReferenceRows:
    """The reference's periods, from which each model's threshold and metrics are found."""

    job: Job
    sample: Sample
    by_period: Partition
    history: History  # as the run found it
    schema: HistorySchema  # with the classes that these files add
    sizes: Mapping[date, PeriodSize]  # of the reference's periods
    fresh: Mapping[date, Sample]  # those of them that the files hold whole

    @property
    def settings(self) -> Settings:
        return Settings.of(self.job.config)

    @property
    def whole(self) -> Sample | None:
        """All the reference's rows, if the files still hold them."""
        if len(self.fresh) < len(self.sizes):
            return None
        periods = self.by_period.subset([PeriodStart.number(start) for start in self.fresh])
        return periods.subset(IsLabelled(), [True])

    def _scored_by(self, model: str) -> Sample:
        """The files' rows of the reference that this model scored, whatever another left out."""
        numbers = [PeriodStart.number(start) for start in self.fresh]
        return scored_rows(judged_rows(self.sample).subset(PeriodStart(), numbers), model)

    def _to_tune(self, model: str) -> Sample | None:
        """The model's own labelled rows, if the files hold the whole reference."""
        if self.sample.facts.unscored_models and self.whole:
            return self._scored_by(model).subset(IsLabelled(), [True])
        return self.whole

    def _tuning_basis(self, model: str) -> str:
        config = self.job.config
        stated, columns = config.threshold_of(model), config.models[model]
        parameters = SETTINGS_OF_RULES.get(stated.rule, set()) if stated else set()
        # Histories hold this text, so a key that is not set must not enter it.
        unset = {"per_class"} if stated and stated.per_class is None else set()
        return json.dumps(
            [
                [[str(start), *size] for start, size in self.sizes.items()],
                stated.model_dump(exclude={"reason", *unset}) if stated else None,
                [columns.prediction is None, columns.score_for],
                config.model_dump(include=parameters),
            ]
        )

    def _kept(self, model: str) -> ReferenceRecord | None:
        kept = self.history.references.get(model)
        is_valid = kept and kept.tuning_basis == self._tuning_basis(model)
        return kept if is_valid and not self.whole else None

    def kept_threshold(self, model: str) -> Threshold | None:
        """The history's, if the reference's rows are gone and nothing that it rests on differs."""
        kept, stated = self._kept(model), self.job.config.threshold_of(model)
        return kept.threshold.replacing(reason=stated.reason if stated else None) if kept else None

    def one_threshold(self, model: str) -> Threshold:
        """For two classes: as stated, or tuned on the tuning rows or else on the reference."""
        output = self.sample.facts.outputs[model]
        goal = given_threshold(model, output, self.settings)
        if not isinstance(goal, TuningGoal):
            return goal
        if tuning := tuning_rows(self.sample, model):
            tally = tally_of(tuning, model)
            return tuned_threshold(
                model, output, goal, tally, tuning, self.settings, tuned_on="other-rows"
            )
        return self._tuned_on_reference(model, goal)

    def _tuned_on_reference(self, model: str, goal: TuningGoal) -> Threshold:
        tally, output = self._tally(model), self.sample.facts.outputs[model]
        if not tally.total.weight:
            raise self.job.refusal(
                ("monitor", "reference"),
                f"the reference has no labelled row to tune the rule {goal.rule} on. "
                "Choose a later reference, or state the threshold as a number.",
            )
        # A capacity is for one period, and the reference holds several.
        target = goal.target
        if goal.rule == "capacity" and target:
            sizes = [size_of(self._scored_by(model))] if self.whole else self.sizes.values()
            rows_in_all, labelled = map(sum, zip(*sizes, strict=True))
            periods = len(self.sizes) * labelled / rows_in_all
            goal = replace(goal, target=target * periods)
        rows = self._to_tune(model) or StoredSample.of([], self.schema)
        tuned = tuned_threshold(
            model, output, goal, tally, rows, self.settings, tuned_on="reference"
        )
        return tuned.replacing(target=target)

    def thresholds_of_classes(self, model: str) -> Threshold:
        """For multilabel. The history keeps no class's scores, so tuning needs the rows."""
        tuning, whole = tuning_rows(self.sample, model), self._to_tune(model)
        stated = self.job.config.threshold_of(model)
        goal = given_threshold(model, self.sample.facts.outputs[model], self.settings)
        if isinstance(goal, TuningGoal) and not tuning:
            if not (whole and has_weight(whole)) or (stated and stated.rule == "capacity"):
                raise self.job.refusal(
                    ("monitor", "reference"),
                    "a threshold for each class is tuned on the labelled rows of the whole "
                    "reference, by any rule but capacity. Give files that hold them, or state "
                    "the thresholds with `per_class`.",
                )
            tuned = MultilabelTask().measure(whole, model, self.settings, tuning=whole).threshold
            by_class = (tuned.per_class or {}).items()
            own = {name: each.replacing(tuned_on="reference") for name, each in by_class}
            return tuned.replacing(tuned_on="reference", per_class=own)
        return MultilabelTask().measure(self.sample, model, self.settings, tuning=tuning).threshold

    def _tally(self, model: str) -> Tally:
        if whole := self._to_tune(model):
            return tally_of(whole, model)
        older = [self.history.periods[start] for start in self.sizes if start not in self.fresh]
        tables = [period.models[model].binned for period in older if model in period.models]
        return PooledCounts.of(
            [*tables, *(binned_scores(part, model, None) for part in self.fresh.values())]
        ).tally()

    def record(
        self, model: str, threshold: Threshold, from_records: Callable[[], Metrics]
    ) -> ReferenceRecord:
        """The model on the reference. `from_records` serves if its rows are gone."""
        basis = self.job.config.model_dump_json(include={"beta", "costs", "intervals"})
        basis += "".join(key + each.definition for key, each in self.job.config.metrics.items())
        if (kept := self._kept(model)) and kept.basis == basis:
            metrics = kept.metrics
        elif whole := self.whole:
            metrics = labelled_metrics(whole, model, threshold, self.settings)
        else:
            metrics = from_records()
        return ReferenceRecord(
            tuning_basis=self._tuning_basis(model),
            basis=basis,
            threshold=threshold,
            metrics=metrics,
        )
