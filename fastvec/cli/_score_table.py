"""The results of `fastvec evaluate` as plain data, and as a table with models side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from itertools import chain, groupby
from typing import Any

from fastvec.evaluation.analogies import AnalogyScore, SectionScore
from fastvec.evaluation.relations import Relation, RelationScores
from fastvec.evaluation.sets import Covered

type Report = dict[str, Any]
type Cells = list[str]

# For each kind of score: its label, its key in a report, and its format.
_MEASURES = {
    "analogies": ("", "accuracy", ".2%"),
    "similarity": ("Spearman", "spearman", ".3f"),
    "synonyms": ("accuracy", "accuracy", ".2%"),
    "categories": ("purity", "purity", ".3f"),
    "relations": ("line", "cosine", ".3f"),
}
_INTERVAL_NOTE = "A range is a 95% confidence interval."
_NOTES = {
    "analogies": "A margin is the mean lead of the best answer over the second best.",
    "similarity": _INTERVAL_NOTE,
    "synonyms": _INTERVAL_NOTE,
    "relations": "line: the mean cosine of a relation's offsets with their top singular vector.",
}


def report_of(score: Covered, parts: bool = False) -> Report:
    """A score's single figures, and with `parts`, those of its sections or relations."""
    report = {field.name: getattr(score, field.name) for field in fields(score) if field.repr}
    report["coverage"] = score.coverage
    if isinstance(score, SectionScore):
        name = report.pop("name")
        return {"section": name, "accuracy": score.accuracy, "margin": score.margin, **report}
    if isinstance(score, Relation):
        return {"relation": report.pop("name"), **report}
    if parts and isinstance(score, AnalogyScore):
        report["sections"] = [report_of(section) for section in score.sections]
    if parts and isinstance(score, RelationScores):
        report["relations"] = [report_of(relation) for relation in score.relations]
    return report


def _shown(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)


def _detail(report: Report, style: str) -> str:
    if report.get("margin") is not None:
        return f"margin {report['margin']:.3f}"
    if "interval" in report:
        return " to ".join(format(end, style.replace("2%", "0%")) for end in report["interval"])
    if "second_cosine" in report:
        held_out = _shown(report["held_out_cosine"], ".2f")
        return f"held out {held_out}, second {report['second_cosine']:.2f}"
    return ""


def _cells(report: Report | None, kind: str) -> Cells:
    """Score, coverage, used and detail."""
    if report is None:
        return ["-", "-", "-", ""]
    _, key, style = _MEASURES[kind]
    counts = _shown(report["coverage"], ".1%"), f"{report['used']}/{report['total']}"
    return [_shown(report[key], style), *counts, _detail(report, style)]


def _parts(report: Report) -> dict[tuple[str, int], Report]:
    """Sections or relations, by their name and the number of earlier ones with that name."""
    parts: dict[tuple[str, int], Report] = {}
    for part in report.get("sections") or report.get("relations") or []:
        name = part.get("section", part.get("relation"))
        parts[name, sum(earlier == name for earlier, _ in parts)] = part
    return parts


def _lines(group: Sequence[Report], models: Sequence[str]) -> Iterator[tuple[Cells, list[Cells]]]:
    """The labels of each line for one measure on one set, and each model's cells."""
    first, by_model = group[0], {report["model"]: report for report in group}
    kind = first["kind"]
    measure = first.get("solver", _MEASURES[kind][0]) + "*" * first.get("sees_test_set", False)
    yield [first["set"], measure], [_cells(by_model.get(model), kind) for model in models]
    parts = [_parts(by_model.get(model, {})) for model in models]
    if len(names := dict.fromkeys(chain(*parts))) > 1:
        for name in names:
            yield [f"  {name[0]}", measure], [_cells(own.get(name), kind) for own in parts]


def _rows(
    groups: Sequence[Sequence[Report]], models: Sequence[str], shared: bool
) -> Iterator[Cells]:
    def row(labels: Cells, cells: Sequence[Cells]) -> Cells:
        if not shared:
            return [*labels, *chain(*cells)]
        scores = chain(*((score, detail) for score, _, _, detail in cells))
        return [*labels, *scores, *max(own[1:3] for own in cells)]

    headings = models if len(models) > 1 else ["score"]
    yield row(["set", "measure"], [[heading, "coverage", "used", ""] for heading in headings])
    for _, members in groupby(groups, lambda group: group[0]["set"]):
        own_coverage: Report = {}
        for group in members:
            yield from (row(*line) for line in _lines(group, models))
            own_coverage |= {report["model"]: report.get("own_coverage") for report in group}
        if shared:
            shares = [_shown(own_coverage.get(model), ".1%") for model in models]
            yield row(["  on its own", "coverage"], [[share, "", "", ""] for share in shares])


def print_table(
    groups: Sequence[Sequence[Report]], models: Sequence[str], shared_words: int | None
) -> None:
    """Each group holds the models' reports for one measure on one set."""
    rows = list(_rows(groups, models, shared_words is not None))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        aligned = (
            cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True) if width
        )
        print("  ".join([name.ljust(widths[0]), *aligned]).rstrip())
    notes = [_NOTES.get(group[0]["kind"]) for group in groups]
    if any(group[0].get("sees_test_set") for group in groups):
        notes.append("* This solver sees the test set's other questions.")
    if shared_words:
        notes.append(f"Scores use only the {shared_words:,} words that the models share.")
    if any(notes):
        print("", *filter(None, dict.fromkeys(notes)), sep="\n")
