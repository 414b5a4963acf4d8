"""Cumulative error curves: over all vertices, read one item at a time, and over items."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from headcore.arrays import Floats
from headcore.report.heat_maps import round_up
from headcore.report.runs import Run, public
from headcore.results.compare_runs import sense, with_unit
from headcore.results.items import is_count
from headcore.results.result import Result

_STEPS = 400


class Curves(NamedTuple):
    """For each run, the percentage of errors that are at most each of `errors`."""

    title: str
    error_label: str
    share_label: str
    errors: Floats
    shares: dict[int, Floats]
    """By the run's place among the runs. One that lacks the metric is left out."""


def _vertex_shares(result: Result, limit: float) -> Floats:
    tally = np.zeros(_STEPS + 2)
    for row in result.items.scored().tolist():
        for side in result.sides:
            steps = result.array(row, f"{side}distances") * (_STEPS / limit)
            np.minimum(np.ceil(steps, out=steps), _STEPS + 1, out=steps)
            tally += np.bincount(steps.astype(np.intp), minlength=_STEPS + 2)
    return np.asarray(100 * tally.cumsum()[:-1] / tally.sum())


def over_vertices(runs: Sequence[Run]) -> tuple[Curves | None, list[str]]:
    """Return the curves of all distances pooled, and why any run has none."""
    results = {
        n: run.result for n, run in enumerate(runs) if run.result.sides and run.result.overall
    }
    # The typical item sets the range, so that one misplaced mesh does not squeeze the curves.
    columns = [result.items.metrics for result in results.values()]
    limit = round_up(max((np.nanmedian(c["mean"] + 4 * c["std"]) for c in columns), default=0))
    shares, notes = {}, []
    for number, result in results.items():
        try:
            shares[number] = _vertex_shares(result, limit)
        except ValueError as error:
            notes.append(public(f"{runs[number].name} has no curve over vertices: {error}"))
    errors = np.linspace(0, limit, _STEPS + 1)
    curves = Curves("vertices", "error (mm)", "vertices within the error (%)", errors, shares)
    return curves if shares else None, notes


def over_items(runs: Sequence[Run], metric: str) -> Curves | None:
    """Return the curves of a per-item metric, unless it is a count or means nothing for one."""
    columns = {n: run.result.items.metrics.get(metric, np.empty(0)) for n, run in enumerate(runs)}
    values = {n: np.sort(v[np.isfinite(v)]) for n, v in columns.items() if np.isfinite(v).any()}
    if not values or is_count(metric) or metric in ("auc", "failure_rate"):
        return None
    sizes = [np.quantile(np.abs(each), [0.9, 0.99, 1]) for each in values.values()]
    high = round_up(max(min(3 * most, nearly) or largest for most, nearly, largest in sizes))
    low = -high if any(each[0] < 0 for each in values.values()) else 0.0
    if sense(metric) > 0:  # accuracies crowd under their maximum
        lowest = min(np.quantile(each, 0.01) for each in values.values())
        low = max(low, high - round_up(high - lowest))
    errors = np.linspace(low, high, _STEPS + 1)
    shares = {n: 100 * np.searchsorted(v, errors, "right") / len(v) for n, v in values.items()}
    kind = "score" if sense(metric) > 0 else "error"
    label = public(f"{kind} per item: {with_unit(runs[0].result, metric)}")
    return Curves(f"items {public(metric)}", label, "items at or under it (%)", errors, shares)
