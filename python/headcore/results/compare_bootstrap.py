"""A confidence interval from resampling whole groups of items."""

from __future__ import annotations

import math

import numpy as np

from headcore.arrays import Floats, Ints
from headcore.results.compare_summaries import Summary

RESAMPLES = 4000
_MOST_BLOCKS = 2000
_AT_ONCE = 250  # resamples


def student_quantile(confidence: float, freedom: float) -> float:
    """Return t, such that Student's distribution lies within ±t with that probability."""
    # With t = sqrt(freedom) tan(angle), the density is cos(angle) ** (freedom - 1).
    edges = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(freedom)), 20_001)
    mass = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    angle = np.interp(confidence * mass[-1], np.r_[0, mass], edges)
    return math.sqrt(freedom) * math.tan(angle)


def blocks_of(groups: Ints, rng: np.random.Generator) -> tuple[Ints, int]:
    """Return the block that each item is resampled with, and the number of groups.

    A block is one group. Very many groups are dealt at random into fewer blocks, which are as
    independent as the groups, and bound the time and the memory.
    """
    present, places = np.unique(groups, return_inverse=True)
    return rng.permutation(len(present))[places] % _MOST_BLOCKS, len(present)


def margin(a: Summary, b: Summary, confidence: float, rng: np.random.Generator) -> float | None:
    """Return the half-width of the interval of b - a, or None if there is only one block.

    The percentiles of a bootstrap are too narrow for the 5 to 20 subjects of many sets. So this is
    its standard error, freed of its bias, times Student's t. Blocks of unequal weight count as
    fewer (Kish's effective number).
    """
    count = len(a.sums)
    if count < 2:
        return None
    differences: list[Floats] = []
    sums = [np.ascontiguousarray(each.sums.T) for each in (a, b)]
    for _ in range(RESAMPLES // _AT_ONCE):
        drawn = rng.integers(0, count, (_AT_ONCE, count)) + count * np.arange(_AT_ONCE)[:, None]
        times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)
        # Not a matrix product, whose BLAS would start threads of its own.
        first, second = (np.einsum("rb,kb->rk", times, each) for each in sums)
        differences.append(b.of(second) - a.of(first))
    weights = a.weights / a.weights.sum() + b.weights / b.weights.sum()
    freedom = max(weights.sum() ** 2 / (weights**2).sum() - 1, 1)
    error = float(np.std(differences)) * math.sqrt(1 + 1 / freedom)
    return student_quantile(confidence, freedom) * error
