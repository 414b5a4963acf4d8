"""Scoring facial landmarks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from headcore.io.files import PathLike
from headcore.protocols.landmarks import LandmarkSettings, Reading, score_landmarks
from headcore.protocols.pairing import PerSide, per_side, shared_options
from headcore.results.folder import save
from headcore.results.result import Result


def evaluate_landmarks(
    truth: Any,
    prediction: Any,
    *,
    protocol: str | None = None,
    normaliser: Any = None,
    threshold: float | None = None,
    radii: Sequence[float] | None = None,
    points: int | None = None,
    scheme: str | None = None,
    yaw: Any = None,
    array: PerSide[str] = None,
    axes: PerSide[str] = None,
    origin: PerSide[int] = None,
    unit: PerSide[str] = None,
    labels: Any = None,
    out: PathLike | None = None,
    workers: int = 1,
) -> Result:
    """Score predicted landmarks: by NME in images, or in millimetres on scans.

    Parameters
    ----------
    truth, prediction : path, array_like or mapping
        A folder with a file per item, a table, a .npy or .npz file, or one item's file; an array
        of shape (items, points, axes) or (items, axes, points); or a mapping from id to points.
        A point that is NaN on every axis is missing.
    protocol : {"300w", "aflw2000-3d", "scans"}, optional
        By default "scans" if both sides are 3D and no normaliser is given; otherwise NME.
    normaliser : str or array_like, optional
        "inter-ocular" (the default), "inter-pupil", "box" (AFLW2000-3D's), "diagonal", two point
        indices such as "60,72", a column of the truth, or a length per true item.
    threshold : float, optional
        For the AUC and the failure rate, in percent, from 1. By default 7 with "box", otherwise 8.
    radii : sequence of float, optional
        For the precision rate on scans, in millimetres.
    points : {68, 51, 7}, optional
        Score only this subset of both sides.
    scheme : {"ibug", "other"}, optional
        What 68 or 51 points are. By default they are checked to be in iBUG order.
    yaw : str or array_like, optional
        The truth's column of yaws in degrees, or the yaws. By default "yaw" or "yaw_fitted".
    array, axes, origin, unit : value or pair of values, optional
        How to read both sides, or the truth and the prediction: the array of an .npz file or the
        group of .ljson files; "xy" or "yx"; the first pixel's number, 0 or 1; "mm", "cm" or "m".
        Only a pair overrides the axes and the origin of .pts and .ljson files.
    labels : path or mapping, optional
        More to group by: a table with ids, or names with a value per true item.
    out : path, optional
        The results folder to write.
    workers : int, default 1
        Threads, or -1 for every CPU.

    Examples
    --------
    >>> truth = [[[0, 0], [100, 0], [0, 100], [100, 100]]]
    >>> guess = [[[8, 0], [100, 0], [0, 100], [100, 100]]]
    >>> evaluate_landmarks(truth, guess, normaliser="box").overall["nme"]
    2.0
    """
    settings = LandmarkSettings(protocol, normaliser, threshold, radii, points, scheme, yaw)
    options: list[Any] = [array, axes, origin, unit]
    shared = shared_options(axes=axes, origin=origin)
    readings = list(map(Reading, *map(per_side, options), shared))
    return save(score_landmarks([truth, prediction], readings, settings, labels, workers), out)
