"""The usual summary: each metric's mean over the items that have it."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from headcore.arrays import Ints
from headcore.results.items import Items
from headcore.results.result import Groups, Scores


def mean_scores(items: Items, rows: Ints) -> Scores:
    """Return each metric's mean over those of `rows` that have it."""
    present = {
        name: values[rows][~np.isnan(values[rows])] for name, values in items.metrics.items()
    }
    return {name: float(values.mean()) for name, values in present.items() if len(values)}


def overall_and_groups(items: Items, scores_of: Callable[[Ints], Scores]) -> tuple[Scores, Groups]:
    """Apply `scores_of` to all scored rows, and to those of each label's each value."""
    scored = items.scored()
    overall = scores_of(scored) if len(scored) else {}
    groups: Groups = {}
    for label, value, rows in items.groups():
        scores = dict(overall) if len(rows) == len(scored) else scores_of(rows)
        groups.setdefault(label, {})[value] = scores
    return overall, groups
