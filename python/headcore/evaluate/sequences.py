"""Scoring 4D sequences."""

from __future__ import annotations

from typing import Any

from headcore.batch.runner import run
from headcore.io.files import PathLike
from headcore.protocols.pairing import PerSide, per_side
from headcore.protocols.sequences import SequenceProtocol, find_items, read_neutrals, stored_extras
from headcore.results.result import Result


def evaluate_sequences(
    truth: Any,
    prediction: Any,
    *,
    lips: Any = None,
    upper: Any = None,
    neutral: Any = None,
    trim: bool = False,
    array: PerSide[str] = None,
    labels: Any = None,
    out: PathLike | None = None,
    workers: int = 1,
    progress: bool = False,
) -> Result:
    """Score predicted sequences of meshes with one topology, in their own unit.

    Parameters
    ----------
    truth, prediction : path, array_like or mapping
        A .npy or .npz file, or a folder of them or of folders of meshes; one sequence of shape
        (frames, vertices, 3); a list or batch of sequences; or a mapping from name to sequence.
    lips, upper : path or array_like, optional
        The indices of the lip vertices, for the lip vertex error, and of the upper face, for FDD.
    neutral : path, array_like, Mesh or mapping, optional
        For FDD: the mesh at rest, or one for each subject whose name starts a sequence's.
    trim : bool, default False
        Cut two sequences of unequal length to the shorter. Otherwise that item fails.
    array : str or (str, str), optional
        The arrays of an .npz file, such as "gt_*", for both sides or for each.
    labels : path or mapping, optional
        What to group by: a table with ids, or names with a value per true sequence.
    out : path, optional
        The results folder to write.
    workers : int, default 1
        Threads, or -1 for every CPU.
    progress : bool, default False
        Show a progress bar on standard error.

    Examples
    --------
    >>> truth = [[[0, 0, 0], [9, 0, 0]]] * 3
    >>> evaluate_sequences(truth, [[[0, 0, 4], [9, 0, 0]]] * 3).overall["mve"]
    2.0
    """
    stored = stored_extras(truth)
    lips = stored.get("lips") if lips is None else lips
    if upper is None and (neutral is not None or "neutral" in stored):
        upper = stored.get("upper")
    if neutral is None and upper is not None:
        neutral = stored.get("neutral")
    neutrals = {} if neutral is None else read_neutrals(neutral)
    protocol = SequenceProtocol(lips, upper, neutrals, trim)
    items, notes = find_items(truth, prediction, per_side(array), neutrals, labels)
    return run(protocol, items, notes, out=out, workers=workers, progress=progress)
