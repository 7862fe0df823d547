"""MODEL_CARD.md: a model card, with the metadata that Hugging Face reads. It holds no rows."""

from collections.abc import Iterator
from math import inf
from pathlib import PurePath

import yaml

from reportgen.document.blocks import Figure, Table, walk
from reportgen.document.document import Document
from reportgen.document.locale import shortened
from reportgen.result.report import Result
from reportgen.writers.draft import Draft
from reportgen.writers.formats import OutputFormat, md

# People add to a card by hand, so its mark tells them how to make it their own.
FORMAT = OutputFormat(
    "MODEL_CARD.md", b"<!-- reportgen replaces this file. Delete this line to keep your edits. -->"
)
SECTIONS = ("metrics", "classes", "samples", "slices", "fairness")
HUB_METRICS = {"mcc": "matthews_correlation", "brier": "brier_score"}  # the others are named alike
# Any other id would link to whichever public data set has the same name.
OWN_DATASET = "custom"


def write(draft: Draft) -> bytes:
    blocks = [_front_matter(draft.document), FORMAT.mark.decode(), *_body(draft.document)]
    return ("\n\n".join(blocks) + "\n").encode()


class _Quoted(str):
    """Text that is always in quotes, since YAML's versions differ on what is a number."""


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(
    _Quoted, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", str(text), '"')
)


def _front_matter(document: Document) -> str:
    """The card's YAML metadata.

    One model only: huggingface_hub credits every result in `model-index` to its last name.
    """
    result = document.result
    metadata: dict[str, object] = {"tags": ["classification"]}
    metrics = [
        {"type": _Quoted(HUB_METRICS.get(metric, metric)), "name": _Quoted(name), "value": value}
        for metric, (name, value) in document.metric_values().items()
    ]
    if metrics:
        task = {"type": "classification", "name": _Quoted(document.say("card.task"))}
        results = [{"task": task, "dataset": _dataset(result), "metrics": metrics}]
        name = _Quoted(shortened(result.conclusions.focus or "", 200))
        metadata["model-index"] = [{"name": name, "results": results}]
    text = yaml.dump(metadata, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=inf)
    return f"---\n{text}---"


def _dataset(result: Result) -> dict[str, str]:
    """The labels' source, with the sample or the period that was judged."""
    sources = [*result.config.labels.file, *(each.path for each in result.inputs), OWN_DATASET]
    dataset = {"type": OWN_DATASET, "name": PurePath(sources[0]).name or sources[0]}
    judged = (name for name, each in (result.samples or {}).items() if each.role == "judged")
    if split := result.monitor.judged if result.monitor else next(judged, None):
        dataset["split"] = split
    return {key: _Quoted(shortened(text, 200)) for key, text in dataset.items()}


def _body(document: Document) -> Iterator[str]:
    say, result = document.say, document.result
    digest = document.digest(most_gates=md.MOST_GATES, most_models=md.MOST_MODELS)
    page, settings, model = digest.overview, result.config.document, result.conclusions.focus
    yield f"# {md.plain(say('card.title', model=shortened(model)) if model else document.title)}"
    title = [document.title] if result.config.title and model else []
    yield md.at_line_start(" · ".join([*title, *page.facts]))
    yield f"> **{md.plain(page.verdict.marked)}**\n>\n> {md.at_line_start(page.verdict.detail)}"
    if summary := (settings.notes or {}).get("summary"):
        yield md.note(say, summary)
    yield "\n".join(f"- **{heading}** – {md.plain(text)}" for heading, text in page.in_short)
    for key in ("intended_use", "limitations"):
        yield f"## {say(f'summary.purpose.{key}')}"
        text = getattr(settings, key)
        yield md.block_quote(text) if text else say("card.not_stated")
    yield f"## {say('card.evaluation')}"
    yield from _captioned(say("summary.results"), page.results)
    if page.gates:
        yield from _captioned(say("gates.title"), page.gates)
    for section in document.sections:
        for block in walk(section.blocks) if section.id in SECTIONS else ():
            if isinstance(block, Table):
                yield from _captioned(block.title, block)
            elif isinstance(block, Figure) and block.table:
                yield from _captioned(block.title, block.table)
    if digest.findings:
        yield f"## {say('common.findings')}"
        yield "\n".join(md.finding(say, card) for card in digest.findings)


def _captioned(title: str, table: Table) -> list[str]:
    caption = " · ".join(map(md.plain, filter(None, (title, table.scope))))
    return [f"### {caption}", *md.table_of(table)]
