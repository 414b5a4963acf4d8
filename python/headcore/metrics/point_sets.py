"""Chamfer distance, with every variant named."""

from __future__ import annotations

from typing import Any, Literal

from numpy.typing import ArrayLike

from headcore.arrays import Floats
from headcore.kernels.neighbours import KDTree
from headcore.metrics.batches import per_item

Direction = Literal["truth-to-prediction", "prediction-to-truth", "both"]


def chamfer(
    truth: ArrayLike,
    prediction: ArrayLike,
    *,
    direction: Direction,
    squared: bool,
    reduction: Literal["mean", "sum"],
    workers: int = 1,
) -> Any:
    """Return the Chamfer distance between point sets. Papers differ, so no choice has a default.

    Parameters
    ----------
    truth, prediction : array_like, shape (n, 3) and (m, 3), or batches of them
        Nothing is aligned.
    direction : {"truth-to-prediction", "prediction-to-truth", "both"}
        Whose points look for their nearest in the other set. "both" adds the two results.
    squared : bool
        Whether each distance is squared.
    reduction : {"mean", "sum"}
        Over the points of each direction.

    Returns
    -------
    float, or ndarray of shape (b,)

    Examples
    --------
    >>> one, two = [[0, 0, 0]], [[0, 0, 2], [0, 4, 0]]
    >>> chamfer(one, two, direction="both", squared=False, reduction="mean")
    5.0
    """
    if direction not in ("truth-to-prediction", "prediction-to-truth", "both"):
        raise ValueError("direction must be 'truth-to-prediction', 'prediction-to-truth' or 'both'")
    if reduction not in ("mean", "sum"):
        raise ValueError("reduction must be 'mean' or 'sum'")

    def one_way(source: Floats, target: Floats) -> float:
        if not len(source):
            raise ValueError("a set has no points")
        distances = KDTree(target).query(source, workers=workers)[0]
        total = float((distances * distances if squared else distances).sum())
        return total / len(source) if reduction == "mean" else total

    def score(true: Floats, predicted: Floats) -> float:
        forth = one_way(true, predicted) if direction != "prediction-to-truth" else 0.0
        return forth + (one_way(predicted, true) if direction != "truth-to-prediction" else 0.0)

    return per_item(score, truth=truth, prediction=prediction)
