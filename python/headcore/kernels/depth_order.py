"""Z_n: agreement in depth order."""

from __future__ import annotations

from operator import index
from typing import Literal

from numpy.typing import ArrayLike

from headcore import _core
from headcore.arrays import as_points, resolve_workers


def z_accuracy(
    truth: ArrayLike,
    prediction: ArrayLike,
    n: int = 5,
    partners: Literal["neighbours", "dad"] = "neighbours",
    workers: int = 1,
) -> float:
    """Return the share of (point, partner) pairs whose order in z is the same in both sets.

    Parameters
    ----------
    truth, prediction : array_like, shape (k, 3)
        Corresponding points with z pointing the same way. Nothing is aligned.
    n : int, default 5
        Partners per point, chosen in `truth`. Equal distances go to the lower index.
    partners : {"neighbours", "dad"}
        "neighbours" takes each point's `n` nearest others, as the DAD-3DHeads paper defines Z_n.
        "dad" is the official evaluator's pairing: for j = 1..n, point i meets the point that is
        i-th nearest to point j.
    workers : int, default 1
        Number of threads, or -1 for every CPU.
    """
    if partners not in ("neighbours", "dad"):
        raise ValueError(f"partners must be 'neighbours' or 'dad', got {partners!r}")
    true, predicted = as_points(truth, "truth"), as_points(prediction, "prediction")
    threads = resolve_workers(workers)
    return _core.z_accuracy(true, predicted, max(index(n), 0), partners == "dad", threads)
