"""Umeyama's fit by numpy's SVD."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from headcore.arrays import Floats, as_floats
from headcore.kernels.alignment import Similarity


def _centred(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    anchor = points[..., :1, :]  # subtracted first, so that a far origin costs no digits
    shift = (weights * (points - anchor)).sum(-2, keepdims=True)
    return points - anchor - shift, (anchor + shift)[..., 0, :]


def umeyama(
    source: ArrayLike,
    target: ArrayLike,
    scale: bool = True,
    reflection: bool = False,
    weights: ArrayLike | None = None,
    workers: int = 1,
) -> Similarity:
    """The twin of `headcore.umeyama`."""
    start, end = as_floats(source, "source"), as_floats(target, "target")
    shares = np.ones(start.shape[-2]) if weights is None else as_floats(weights, "weights")
    shares = (shares / shares.sum(-1, keepdims=True))[..., None]
    (start, start_mean), (end, end_mean) = _centred(start, shares), _centred(end, shares)

    u, sizes, vt = np.linalg.svd((shares * end).swapaxes(-1, -2) @ start)
    noise = 256 * np.finfo(float).eps * sizes[..., 0]
    keep_mirror = reflection & (sizes[..., 2] > noise)
    signs = np.ones_like(sizes)
    signs[..., 2] = np.where(keep_mirror, 1, np.sign(np.linalg.det(u @ vt)))
    if np.any((signs * sizes)[..., 1:].sum(-1) <= noise):
        raise ValueError("the points fix no single rotation")
    rotation = (u * signs[..., None, :]) @ vt
    factor = (signs * sizes).sum(-1) / (shares * start**2).sum((-1, -2)) if scale else np.ones(())
    shift = end_mean - factor[..., None] * (rotation @ start_mean[..., None])[..., 0]
    return Similarity(factor, rotation, shift)
