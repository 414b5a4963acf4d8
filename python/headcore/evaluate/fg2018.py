"""The FG2018 benchmark."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from headcore.batch.runner import RunOptions
from headcore.evaluate.scans import listed_pairs, run_scans
from headcore.io.files import PathLike
from headcore.protocols import fg2018
from headcore.results.result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


def evaluate_fg2018(
    source: Any,
    predictions: PathLike | None = None,
    *,
    annotations: PathLike | None = None,
    landmark_indices: Any = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Score predictions by the FG2018 protocol. Nothing is written unless `out` is given.

    Parameters
    ----------
    source
        A pairs file, or mappings with its keys; or, with `predictions`, the data set's folder.
    predictions : path, optional
        The folder that holds ``HQ`` and ``LQ``.
    annotations : path, optional
        The folder of ``.lnd`` files, if it is not the data set's ``annotations``.
    landmark_indices : path or array, optional
        The predictions' landmarks as places on their one topology, in place of landmark files.
    out, workers, resume, executor, progress
        See `headcore.batch.runner.RunOptions`.
    """
    notes: list[str] = []
    if predictions is not None:
        items, notes = fg2018.from_official_folders(source, predictions, annotations)
    elif annotations is not None:
        raise ValueError("a pairs file names its own landmarks, so it takes no annotations folder")
    else:
        items = listed_pairs(source)
        fg2018.keep_qualities_apart(items)
    settings = fg2018.fg2018_settings(landmark_indices)
    return run_scans("fg2018", settings, items, notes, options, fg2018.HEADLINE)
