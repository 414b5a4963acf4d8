"""The DAD-3DHeads benchmark."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from headcore.batch.runner import RunOptions, run
from headcore.io.files import PathLike
from headcore.io.flame import Flame
from headcore.io.images import pillow
from headcore.protocols.dad.items import GroundTruth, attach_predictions, index_submission
from headcore.protocols.dad.protocol import DadProtocol
from headcore.results.result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _indexed(
    submission: Any, ground_truth: Any, subset: str, workers: int
) -> tuple[Mapping[str, Any], GroundTruth]:
    if workers == 1:
        return index_submission(submission), GroundTruth(ground_truth, subset)
    with ThreadPoolExecutor(1) as pool:
        truth = pool.submit(GroundTruth, ground_truth, subset)
        return index_submission(submission), truth.result()


def score_dad(
    submission: Any,
    ground_truth: Any,
    checkout: PathLike | Flame | None,
    subset: str,
    options: RunOptions,
) -> tuple[Result, GroundTruth]:
    """As `evaluate_dad`, and also return the ground truth's index."""
    flame = checkout if isinstance(checkout, Flame) else Flame(checkout)
    predictions, truth = _indexed(submission, ground_truth, subset, options.get("workers", 1))
    if any("image" in item.inputs for item in truth.items):
        pillow()
    notes = attach_predictions(truth.items, predictions)
    return run(DadProtocol(flame), truth.items, notes, **options), truth


def evaluate_dad(
    submission: Any,
    ground_truth: Any,
    *,
    checkout: PathLike | Flame | None = None,
    subset: str = "val",
    **options: Unpack[RunOptions],
) -> Result:
    """Score a DAD-3DHeads submission. Nothing is written unless `out` is given.

    Parameters
    ----------
    submission : path, or mapping of id to a mapping with the submission's keys
    ground_truth : path, or sequence of mappings with the official JSON's keys
        The official JSON, or the raw data set's folder.
    checkout : path or Flame, optional
        A clone of DAD-3DHeads, for its static files. See `Flame` for the default.
    subset : str, default "val"
        Which subset of the raw data set.
    out, workers, resume, executor, progress
        See `headcore.batch.runner.RunOptions`.
    """
    return score_dad(submission, ground_truth, checkout, subset, options)[0]
