"""Z_n from the full table of distances."""

from __future__ import annotations

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from headcore.arrays import as_points


def z_accuracy(
    truth: ArrayLike,
    prediction: ArrayLike,
    n: int = 5,
    partners: Literal["neighbours", "dad"] = "neighbours",
    workers: int = 1,
) -> float:
    """The twin of `headcore.z_accuracy`."""
    true, predicted = as_points(truth, "truth"), as_points(prediction, "prediction")
    if partners == "dad":
        squares = ((true[:, None] - true[1 : n + 1]) ** 2).sum(-1)
        partner = np.argsort(squares, 0, kind="stable")
    else:
        squares = ((true[:, None] - true) ** 2).sum(-1)
        np.fill_diagonal(squares, np.inf)
        partner = np.argsort(squares, 1, kind="stable")[:, :n]
    agree = (true[:, 2:] >= true[partner, 2]) == (predicted[:, 2:] >= predicted[partner, 2])
    return float(agree.mean())
