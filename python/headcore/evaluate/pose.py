"""Scoring head poses."""

from __future__ import annotations

from typing import Any

from headcore.io.files import PathLike
from headcore.protocols.pairing import PerSide, per_side, shared_options
from headcore.protocols.pose import PoseSettings, Reading, score_poses
from headcore.results.folder import save
from headcore.results.result import Result


def evaluate_pose(
    truth: Any,
    prediction: Any,
    *,
    protocol: str | None = None,
    array: PerSide[str] = None,
    order: PerSide[str] = None,
    frame: PerSide[str] = None,
    unit: PerSide[str] = None,
    angle_error: str = "shortest",
    align: bool | str = False,
    align_by: str | None = None,
    camera: str = "depth",
    labels: Any = None,
    out: PathLike | None = None,
    workers: int = 1,
) -> Result:
    """Score predicted head poses, in degrees.

    Parameters
    ----------
    truth, prediction : path, array_like or mapping
        A table, a .npy or .npz file, or an AFLW2000-3D or BIWI folder; (n, 3) yaw, pitch and roll
        or (n, 3, 3) matrices; or a mapping from column name to column, or from id to pose.
    protocol : {"aflw2000", "biwi"}, optional
        "aflw2000" leaves out items with a true angle beyond 99 degrees. "biwi" groups and aligns
        by sequence.
    array, order, frame, unit : str or (str, str), optional
        How to read both sides, or the truth and the prediction: the array of an .npz file; the
        order of unnamed columns, such as "pitch,yaw,roll"; "aflw", "opencv", "6drepnet" or "opal";
        "degrees" or "radians". What a file itself states comes first. A minus, as in
        "yaw,pitch,-roll", negates an angle; given for one side, it does so in named columns too.
    angle_error : {"shortest", "plain", "nearest"}
        See `headcore.metrics.pose.angle_errors`.
    align : bool or {"camera", "head"}
        Also score without the mean offset, which True takes on the camera's side.
    align_by : str, optional
        The label whose groups each get an offset, or "all". By default "sequence" if there is one.
    camera : {"depth", "rgb"}
        The camera in which a BIWI folder's true poses are taken.
    labels : path or mapping, optional
        More to group by: a table with ids, or names with a value per true item.
    out : path, optional
        The results folder to write.
    workers : int, default 1
        Threads, or -1 for every CPU.

    Examples
    --------
    >>> evaluate_pose([[30, 0, 179]], [[34, 0, -179]]).overall["mae"]
    2.0
    """
    side = "camera" if align is True else align or None
    settings = PoseSettings(protocol, angle_error, side, align_by, camera)
    shared = shared_options(order=order, frame=frame, unit=unit)
    readings = list(map(Reading, *map(per_side, (array, order, frame, unit)), shared))
    return save(score_poses([truth, prediction], readings, settings, labels, workers), out)
