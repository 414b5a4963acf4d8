"""The paired difference between two runs, with a confidence interval."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from headcore.arrays import Floats, Ints
from headcore.io.files import FileError
from headcore.results.compare_bootstrap import blocks_of, margin
from headcore.results.compare_outcome import Comparison, Difference, Move
from headcore.results.compare_runs import Source, differences, method_names, opened
from headcore.results.compare_summaries import Sample, Summary, item_column
from headcore.results.items import FLAGGED, is_count
from headcore.results.result import Result
from headcore.results.text import format_score

_DEPENDENT = ("subject", "sequence")
_FEW_GROUPS = 10


def _scored_rows(result: Result, name: str) -> dict[str, int]:
    names = [result.items.names[row] for row in result.items.scored().tolist()]
    rows = dict(zip(names, result.items.scored().tolist(), strict=True))
    if len(rows) < len(names):
        twice = Counter(names).most_common(1)[0][0]
        raise ValueError(f"{name} has more than one item called {twice!r}, so it cannot be paired")
    return rows


class _Pairs:
    """The items that two runs both scored, and notes on what a reader should know about them."""

    def __init__(self, results: Sequence[Result], names: Sequence[str]) -> None:
        self.results, self.names = results, names
        self.notes: list[str] = []
        first, second = scored = list(map(_scored_rows, results, names))
        self.items = [item for item in first if item in second]
        if not self.items:
            examples = (next(iter(rows), "nothing") for rows in scored)
            seen = ", and ".join(f"{n} has {e}" for n, e in zip(names, examples, strict=True))
            raise ValueError(f"no item was scored in both runs: {seen}")
        self.rows: list[Ints] = [np.array([rows[item] for item in self.items]) for rows in scored]
        for result, name, rows in zip(results, names, self.rows, strict=True):
            self._describe(result, name, rows)
        if all(result.sides == [""] for result in results):
            a, b = (
                r.items.metrics["count"][rows] for r, rows in zip(results, self.rows, strict=True)
            )
            if unequal := int(np.sum(a != b)):
                self.notes.append(
                    f"{unequal} items have unequal numbers of scan vertices in the two runs, so "
                    "their scans or crops differ."
                )

    def _describe(self, result: Result, name: str, rows: Ints) -> None:
        counts = result.counts
        if not result.settings_known:
            self.notes.append(f"{name} has unknown settings; make sure that they match.")
        if alone := counts["scored"] - len(rows):
            self.notes.append(f"{alone} items that only {name} scored are left out.")
        if unscored := counts["expected"] - counts["scored"]:
            self.notes.append(f"{name} is incomplete: {unscored} items are missing or failed.")
        if flagged := sum(result.items.statuses[row] == FLAGGED for row in rows.tolist()):
            self.notes.append(f"{flagged} of the paired items are flagged in {name}.")

    def groups(self, by: str | None) -> tuple[str, list[str]]:
        """Return what is resampled, and each item's group. One without a value is its own."""
        labels: dict[str, list[str]] = {}
        for label in _DEPENDENT if by is None else [by]:
            for result, rows in zip(self.results, self.rows, strict=True):
                values = result.items.labels.get(label)
                own = [values[row] for row in rows.tolist()] if values else []
                if any(own) and labels.setdefault(label, own) != own:
                    raise ValueError(f"the runs give the same items different {label} labels")
        # With a single subject, sequences still give an interval, which holds for that person.
        by = by or next(
            (n for n, own in labels.items() if len(set(own)) > 1), next(iter(labels), "item")
        )
        if by == "item" and by not in labels:
            return by, self.items
        if by not in labels:
            known = dict.fromkeys(label for r in self.results for label in r.items.labels)
            raise ValueError(f"there is no label {by!r}; choose from {', '.join([*known, 'item'])}")
        pairs = zip(labels[by], self.items, strict=True)
        return by, [f"group {value}" if value else f"item {item}" for value, item in pairs]

    def values(self, metric: str) -> Floats:
        """Return both runs' own values of each item, as (2, items), with NaN where it has none."""
        columns = (item_column(result, metric) for result in self.results)
        return np.array(
            [
                np.full(len(rows), np.nan) if column is None else column[rows]
                for column, rows in zip(columns, self.rows, strict=True)
            ]
        )

    def summaries(self, metric: str, kept: Ints, blocks: Ints) -> list[Summary]:
        """Return both runs' figures of the `kept` items, and note any that is not the run's own."""
        samples = [
            Sample(r, rows[kept], blocks) for r, rows in zip(self.results, self.rows, strict=True)
        ]
        try:
            found = [sample.summary(metric) for sample in samples]
        except FileError as error:
            self.notes.append(f"The {metric} cannot be pooled: {error}")
            found = [sample.item_mean(metric) for sample in samples]
        if len(kept) < len(self.items):
            self.notes.append(f"{metric} is of the {len(kept)} items that have it in both runs.")
        for result, name, summary in zip(self.results, self.names, found, strict=True):
            own = result.overall.get(metric, summary.value)
            if not math.isclose(own, summary.value, rel_tol=1e-9, abs_tol=1e-300) and (
                len(kept) == result.counts["scored"]
            ):
                self.notes.append(
                    f"{metric} is compared as the {summary.over}, which is not the "
                    f"{format_score(metric, own)} in the summary of {name}."
                )
        return found

    def moved(self, metric: str, count: int) -> list[Move]:
        """Return the items whose own values differ most."""
        a, b = self.values(metric)
        rows = np.argsort(-np.abs(b - a), kind="stable")[:count].tolist()
        moves = (Move(self.items[r], float(a[r]), float(b[r]), float(b[r] - a[r])) for r in rows)
        return [move for move in moves if abs(move.difference) > 0]


def _metrics(pairs: _Pairs, asked: str | Sequence[str] | None) -> list[str]:
    def shared(metrics: Sequence[str]) -> list[str]:
        known = (m for m in dict.fromkeys(metrics) if not is_count(m))
        return [m for m in known if np.isfinite(pairs.values(m)).all(0).any()]

    a, b = pairs.results
    usual = [metric for metric in (*a.headline, *b.headline) if not is_count(metric)]
    wanted = [asked] if isinstance(asked, str) else list(asked or usual)
    found = shared(wanted)
    lacking = ", ".join(metric for metric in dict.fromkeys(wanted) if metric not in found)
    if not found or (asked and lacking):
        choices = ", ".join(shared([*a.overall, *a.items.metrics])) or "no metric"
        raise ValueError(f"cannot compare {lacking}: the runs' items share {choices}")
    if lacking:
        pairs.notes.append(
            f"Not compared, as it needs each item's own value in both runs: {lacking}."
        )
    return found


def compare(
    a: Source,
    b: Source,
    *,
    metrics: str | Sequence[str] | None = None,
    by: str | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    moved: int = 10,
) -> Comparison:
    """Find b - a on the items that both runs scored, with a bootstrap confidence interval.

    Parameters
    ----------
    a, b : Result or path
        A path is a results folder, or a ``.npy`` file of the official NoW tool.
    metrics : str or list of str, optional
        By default the headline metrics. Each is summarised as its protocol does.
    by : str, optional
        The label whose values are resampled whole, or "item". By default "subject", or else
        "sequence", or else "item".
    confidence : float, default 0.95
    seed : int, default 0
    moved : int, default 10
        How many of the items that moved most in the first metric to list.

    Raises
    ------
    ValueError
        If the protocols or their settings differ, or no item was scored in both.
    """
    if not 0.5 <= confidence <= 0.999:
        raise ValueError(f"confidence must be a share from 0.5 to 0.999, got {confidence}")
    if seed < 0 or moved < 0:
        raise ValueError("seed and moved cannot be negative")
    results, names = [opened(a), opened(b)], method_names([a, b])
    if unlike := differences(*results):
        raise ValueError(f"{names[0]} and {names[1]} cannot be compared: {'; '.join(unlike)}")
    pairs = _Pairs(results, names)
    by, labels = pairs.groups(by)
    numbers = {label: number for number, label in enumerate(sorted(set(labels)))}
    groups = np.array([numbers[label] for label in labels])

    found = []
    for metric in _metrics(pairs, metrics):
        rng = np.random.default_rng(seed)  # so that no interval depends on the other metrics
        kept = np.flatnonzero(np.isfinite(pairs.values(metric)).all(0))
        blocks, count = blocks_of(groups[kept], rng)
        first, second = pairs.summaries(metric, kept, blocks)
        change, half = second.value - first.value, margin(first, second, confidence, rng)
        low, high = (None, None) if half is None else (change - half, change + half)
        found.append(
            Difference(
                metric, first.over, first.value, second.value, change, low, high, len(kept), count
            )
        )

    fewest = min(each.groups for each in found)
    if fewest < 2:
        pairs.notes.append(f"An interval needs more than one {by}.")
    elif fewest < _FEW_GROUPS:
        pairs.notes.append(f"With only {fewest} values of {by} to resample, intervals are rough.")
    if by == "item":
        pairs.notes.append(
            "Items are taken as independent. If several show one person, the intervals are too "
            "narrow: label them by subject."
        )
    return Comparison(
        names[0], names[1], found, pairs.moved(found[0].metric, moved), len(pairs.items),
        by, confidence, seed, pairs.notes,
    )  # fmt: skip
