"""The usual summary: each metric's mean over the items that have it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np

from headcore.arrays import Ints
from headcore.results.items import Items
from headcore.results.result import Groups, Scores

Mapper: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""The built-in `map`, or one that uses threads."""


def mean_scores(items: Items, rows: Ints) -> Scores:
    """Return each metric's mean over those of `rows` that have it."""
    present = {
        name: values[rows][~np.isnan(values[rows])] for name, values in items.metrics.items()
    }
    return {name: float(values.mean()) for name, values in present.items() if len(values)}


def overall_and_groups(
    items: Items, scores_of: Callable[[Ints], Scores], mapper: Mapper = map
) -> tuple[Scores, Groups]:
    """Apply `scores_of` to all scored rows, and to those of each label's each value."""
    scored, named = items.scored(), list(items.groups())
    if not len(scored):
        return {}, {}
    found = mapper(scores_of, [scored, *(rows for *_, rows in named if len(rows) < len(scored))])
    overall: Scores = next(found)
    groups: Groups = {}
    for label, value, rows in named:
        scores = next(found) if len(rows) < len(scored) else dict(overall)
        groups.setdefault(label, {})[value] = scores
    return overall, groups
