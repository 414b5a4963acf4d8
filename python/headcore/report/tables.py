"""What a report tabulates."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from headcore.io.records import by_number
from headcore.report.runs import Run, public
from headcore.results.compare_runs import sense, with_unit
from headcore.results.items import FAILED, FLAGGED, MISSING, is_count
from headcore.results.result import Scores
from headcore.results.text import format_score


@dataclass
class Cell:
    """Text, or a number and how it is shown."""

    text: str
    value: float | None = None
    best: bool = False


@dataclass
class Table:
    """Rows whose first `text_columns` cells are text, and whose others are numbers."""

    title: str
    headings: list[str]
    rows: list[list[Cell]]
    text_columns: int
    notes: list[str] = field(default_factory=list)


def _count(value: float | None) -> Cell:
    return Cell(format_score("count", value), value)


class Tables:
    """The tables of some runs. If they are `ranked`, the best of each score is marked."""

    def __init__(self, runs: Sequence[Run], ranked: bool, decimals: int | None) -> None:
        self._runs, self._decimals, self._ranked = runs, decimals, ranked and len(runs) > 1
        self.metrics = list(dict.fromkeys(m for run in runs for m in run.result.headline))
        self.labels = list(dict.fromkeys(label for run in runs for label in run.result.groups))
        self._sizes = [
            {(label, value): len(rows) for label, value, rows in run.result.items.groups()}
            for run in runs
        ]

    def heading(self, metric: str) -> str:
        """Return a metric's name and unit, with an arrow if higher is better."""
        return public(with_unit(self._runs[0].result, metric)) + " ↑" * (sense(metric) > 0)

    def _score(self, metric: str, value: float | None) -> Cell:
        if value is None or math.isnan(value):
            return Cell("-")
        text = format_score(metric, value)
        if self._decimals is not None and not is_count(metric):
            vanishes = "e" in text and not round(value, self._decimals)
            text = format(value, f".{self._decimals}{'e' if vanishes else 'f'}")
        return Cell(text, float(value))

    def _block(self, metrics: Sequence[str], scores: Sequence[Scores]) -> list[list[Cell]]:
        """Return a row of scores per run. Those that look the same share the mark of the best."""
        rows = [[self._score(metric, own.get(metric)) for metric in metrics] for own in scores]
        for metric, cells in zip(metrics, zip(*rows, strict=True), strict=True):
            shown = {sense(metric) * float(c.text): c.text for c in cells if c.value is not None}
            for cell in cells if self._ranked and len(shown) > 1 else ():
                cell.best = cell.text == shown[max(shown)]
        return rows

    def headline(self) -> Table:
        """Return each method's scores and counts."""
        results = [run.result for run in self._runs]
        kinds = ["scored", "expected"]
        kinds += [s for s in (FLAGGED, FAILED, MISSING) if any(r.counts[s] for r in results)]
        block = self._block(self.metrics, [result.overall for result in results])
        rows = [
            [Cell(run.name), *scores, *(_count(run.result.counts[kind]) for kind in kinds)]
            for run, scores in zip(self._runs, block, strict=True)
        ]
        notes = [
            public(f"{run.name}: {metric} is of {count} items only.")
            for run in self._runs
            for metric, count in run.result.metric_counts.items()
            if metric in self.metrics and count < run.result.counts["scored"]
        ]
        return Table("scores", ["method", *map(self.heading, self.metrics), *kinds], rows, 1, notes)

    def other_scores(self) -> Table:
        """Return the overall figures that the headline leaves out, a row each."""
        overall = [run.result.overall for run in self._runs]
        others = dict.fromkeys(m for scores in overall for m in scores if m not in self.metrics)
        rows = [
            [Cell(self.heading(m)), *(self._score(m, scores.get(m)) for scores in overall)]
            for m in others
        ]
        return Table("other scores", ["", *(run.name for run in self._runs)], rows, 1)

    def breakdown(self, label: str, most: int | None = None) -> Table:
        """Return a row per value of a label and method; of over `most` values, only the worst."""
        groups = [run.result.groups.get(label, {}) for run in self._runs]
        present = dict.fromkeys(m for group in groups for scores in group.values() for m in scores)
        metrics = [metric for metric in self.metrics if metric in present] or list(present)
        values, notes = sorted(set().union(*groups), key=by_number), []
        if most and len(values) > most:
            notes = [f"The worst {most} of {len(values)} values. summary.json has them all."]
            values.sort(key=lambda v: -max(g.get(v, {}).get(metrics[0], -math.inf) for g in groups))
            values = values[:most]
        several, rows = len(self._runs) > 1, []
        for value in values:
            scores = [group.get(value, {}) for group in groups]
            block = self._block(metrics, scores)
            for run, sizes, own, cells in zip(self._runs, self._sizes, scores, block, strict=True):
                size = _count(sizes.get((label, value), own.get("item_count")))
                rows.append([Cell(public(value)), *[Cell(run.name)] * several, *cells, size])
        headings = [public(label), *["method"] * several, *map(self.heading, metrics), "items"]
        if all(row[-1].value is None for row in rows):  # parts of a face are not sets of items
            headings, rows = headings[:-1], [row[:-1] for row in rows]
        return Table(f"by {public(label)}", headings, rows, 1 + several, notes)

    def worst(self, run: Run, count: int = 10) -> Table:
        """Return a run's items with the greatest error."""
        columns = run.result.items.metrics
        metrics = [metric for metric in run.result.headline if metric in columns]
        rows = [
            [Cell(run.item(row)), *(self._score(m, columns[m][row]) for m in metrics)]
            for row in run.result.worst(count)
        ]
        return Table("worst items", ["item", *map(self.heading, metrics)], rows, 1)


def problems(run: Run, most: int) -> list[Table]:
    """Return the failed, the missing and the flagged items with their causes, `most` of each.

    Of more than that, one of each kind of cause comes first, so that a common one hides no other.
    """
    items, tables = run.result.items, []
    for status in (FAILED, MISSING, FLAGGED):
        rows = [row for row, each in enumerate(items.statuses) if each == status]
        title, notes = f"{len(rows)} {status}", []
        if len(rows) > most:
            notes = [f"{most} are shown, different causes first. items.csv names them all."]
            kinds = {re.sub(r"\S*[\d/\\]\S*", "", items.problems[row]): row for row in rows[::-1]}
            rows = list(dict.fromkeys([*sorted(kinds.values()), *rows]))[:most]
        cells = [[Cell(run.item(r)), Cell(run.about(r, items.problems[r])[:1000])] for r in rows]
        tables += [Table(title, ["item", "cause"], cells, 2, notes)] if rows else []
    return tables
