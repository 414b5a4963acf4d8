"""Exact statistics of more distances than memory holds."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from headcore import _core
from headcore.arrays import Floats

Parts: TypeAlias = Callable[[], Iterable[Floats]]

MOST_HELD = 2**21
_DIGIT = 16


def pooled_std(means: Floats, stds: Floats, counts: Floats) -> float:
    """Return the standard deviation of all the values that these describe in parts."""
    gaps = means - np.average(means, weights=counts)
    return math.sqrt(np.average(stds**2 + gaps**2, weights=counts))


def _ranks_of(percentile: float, count: int) -> tuple[int, int, float]:
    """Return the two ranks that a percentile lies between, and its share of the way up."""
    position = percentile / 100 * (count - 1)
    low = math.floor(position)
    return low, min(low + 1, count - 1), position - low


def _values_at(values: Floats, ranks: Iterable[int]) -> dict[int, float]:
    """Return the values at `ranks` in sorted order, reordering `values` no more than that takes."""
    found, start = {}, 0
    for rank in sorted(ranks):
        values[start:].partition(rank - start)  # one rank at a time is what numpy vectorises
        found[rank], start = float(values[rank]), rank + 1
    return found


def _select(parts: Parts, count: int, ranks: set[int]) -> dict[int, float]:
    """Return the values at `ranks` in sorted order.

    Floats that are not negative sort as their bits do. So each pass over the parts counts the next
    16 bits, among values with the bits known so far, until few enough are left to sort.
    """
    found: dict[int, float] = {}
    searches = {0: (count, {rank: rank for rank in ranks})}  # by prefix: its values, ranks in them
    known = 0
    while searches and known < 64:
        held: dict[int, list[NDArray[Any]]] = {
            p: [] for p, s in searches.items() if s[0] <= MOST_HELD
        }
        tallies = {p: np.zeros(1 << _DIGIT, np.int64) for p in searches if p not in held}
        for part in parts():
            for prefix in searches:
                bits = part.view(np.uint64)
                bits = _core.with_prefix(bits, known, prefix) if known else bits
                if prefix in held:
                    held[prefix].append(bits)
                else:
                    _core.tally_digits(bits, known, tallies[prefix])
        for prefix, pieces in held.items():
            values = np.concatenate(pieces).view(np.float64)
            at = _values_at(values, searches[prefix][1].values())
            found |= {rank: at[within] for rank, within in searches[prefix][1].items()}
        narrower: dict[int, tuple[int, dict[int, int]]] = {}
        for prefix, tally in tallies.items():
            ends = np.cumsum(tally)
            for rank, within in searches[prefix][1].items():
                digit = int(np.searchsorted(ends, within, "right"))
                search = narrower.setdefault(prefix << _DIGIT | digit, (int(tally[digit]), {}))
                search[1][rank] = within - int(ends[digit] - tally[digit])
        searches, known = narrower, known + _DIGIT
    for bits_of_value, (_, within_ranks) in searches.items():
        found |= dict.fromkeys(within_ranks, float(np.uint64(bits_of_value).view(np.float64)))
    return found


def _interpolated(
    select: Callable[[set[int]], dict[int, float]], count: int, percentiles: Sequence[float]
) -> list[float]:
    places = [_ranks_of(percentile, count) for percentile in percentiles]
    value = select({rank for low, high, _ in places for rank in (low, high)})
    return [value[low] * (1 - share) + value[high] * share for low, high, share in places]


def percentiles_in_place(values: Floats, percentiles: Sequence[float]) -> list[float]:
    """Return percentiles, interpolated linearly, of values that may be reordered."""
    return _interpolated(partial(_values_at, values), len(values), percentiles)


def pooled_percentiles(parts: Parts, count: int, percentiles: Sequence[float]) -> list[float]:
    """Return percentiles, interpolated linearly, of `count` distances that `parts()` yields."""
    return _interpolated(partial(_select, parts, count), count, percentiles)
