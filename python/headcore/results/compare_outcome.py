"""What a comparison finds, and how it is shown."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass
from typing import Any

from headcore.results.compare_runs import sense
from headcore.results.text import format_score, notebook_html, printable, text_table


@dataclass(frozen=True)
class Difference:
    """One metric of both runs, on the items that have it in both."""

    metric: str
    over: str
    """How items are summarised, such as "pooled vertices" or "mean of items"."""
    a: float
    b: float
    difference: float
    """b - a."""
    low: float | None
    high: float | None
    """The ends of its confidence interval; None if there is only one group."""
    items: int
    groups: int

    @property
    def verdict(self) -> str:
        """Which run is better, if the interval leaves out zero."""
        if self.low is None or self.high is None:
            return "no interval"
        if self.low <= 0 <= self.high or math.isclose(self.a, self.b, rel_tol=1e-12):
            return "no clear difference"
        if not sense(self.metric):
            return "B is higher" if self.difference > 0 else "B is lower"
        return "B is better" if self.difference * sense(self.metric) > 0 else "A is better"


@dataclass(frozen=True)
class Move:
    """One item's own value in both runs."""

    name: str
    a: float
    b: float
    difference: float


def _signed(value: float, score: float) -> str:
    """Show a difference as its score is shown, unless that would hide it."""
    if abs(value) >= 1e-4 and "e" not in format_score("", score):
        return f"{value:+.4f}"
    return "+" * (value > 0) + format_score("", value)


@dataclass(frozen=True, repr=False)
class Comparison:
    """Two runs on the items that both scored. Index it by a metric for that Difference."""

    a: str
    b: str
    """The runs' names."""
    differences: list[Difference]
    moved: list[Move]
    """The items that moved most in the first metric."""
    items: int
    by: str
    """The label that was resampled, or "item"."""
    confidence: float
    seed: int
    notes: list[str]

    def __getitem__(self, metric: str) -> Difference:
        return {each.metric: each for each in self.differences}[metric]

    def summary(self) -> dict[str, Any]:
        """Return everything as JSON values."""
        rows = [asdict(each) | {"verdict": each.verdict} for each in self.differences]
        return asdict(self) | {"differences": rows}

    def _parts(self) -> list[tuple[list[list[str]], list[str]]]:
        """Return tables, each with the lines that follow it."""
        scores = [["", "A", "B", "B - A", f"{100 * self.confidence:g}% interval", ""]]
        for each in self.differences:
            ends = " to ".join(
                _signed(end, each.a) for end in (each.low, each.high) if end is not None
            )
            values = (
                format_score("", each.a),
                format_score("", each.b),
                _signed(each.difference, each.a),
            )
            scores.append([f"{each.metric} ({each.over})", *values, ends or "-", each.verdict])
        groups = max(each.groups for each in self.differences)
        lines = [
            f"A is {self.a}, and B is {self.b}.",
            f"{self.items} paired items, resampled by {self.by} ({groups}) with seed {self.seed}.",
            *self.notes,
        ]
        moved = [[f"Items that moved most in {self.differences[0].metric}", "A", "B", "B - A"]]
        moved += [
            [
                move.name,
                format_score("", move.a),
                format_score("", move.b),
                _signed(move.difference, move.a),
            ]
            for move in self.moved
        ]
        return [(scores, lines)] + [(moved, [])] * bool(self.moved)

    def __repr__(self) -> str:
        texts = (
            (text_table(rows), "\n".join(map(printable, below))) for rows, below in self._parts()
        )
        return "\n\n".join(text for both in texts for text in both if text)

    def _repr_html_(self) -> str:
        return "".join(notebook_html(rows, below) for rows, below in self._parts())
