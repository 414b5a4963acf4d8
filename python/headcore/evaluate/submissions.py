"""Checks of a submission that need no ground truth."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from headcore.batch.runner import RunOptions, run
from headcore.evaluate.now import listed_images
from headcore.io.files import PathLike
from headcore.io.flame import Flame
from headcore.protocols import now
from headcore.protocols.base import Item
from headcore.protocols.dad.items import GroundTruth, attach_predictions, index_submission
from headcore.protocols.scans.pairs import expect_landmarks
from headcore.protocols.submissions import DadCheck, NowCheck
from headcore.results.result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


def check_now(
    dataset: PathLike | None,
    predictions: Any,
    *,
    metrical: bool = False,
    unit: str = "m",
    challenge: str | None = None,
    image_set: str = "val",
    imgs_list: PathLike | None = None,
    landmark_indices: Any = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Check NoW predictions against the image list alone. Arguments are as for `evaluate_now`."""
    settings = now.now_settings(metrical, unit, landmark_indices=landmark_indices)
    layout = now.Layout(predictions)
    items = list(
        map(layout.item, listed_images(dataset, predictions, image_set, imgs_list, challenge))
    )
    if landmark_indices is None:
        expect_landmarks(items)
    return run(NowCheck(settings), items, **options)


def check_dad(
    submission: Any,
    index: Any = None,
    *,
    checkout: PathLike | None = None,
    subset: str = "test",
    **options: Unpack[RunOptions],
) -> Result:
    """Check a DAD-3DHeads submission.

    `index` is the subset's list of items, such as ``test.json``, or the data set's folder. Without
    it, missing items cannot be found. Without a checkout, FLAME meshes are known by size alone.
    """
    flame = Flame(checkout) if checkout else None
    with suppress(ValueError):
        flame = flame or Flame()
    predictions = index_submission(submission)
    items = (
        [Item(name) for name in predictions] if index is None else GroundTruth(index, subset).items
    )
    notes = attach_predictions(items, predictions)
    if index is None:
        notes.append("No list of items was given, so missing ones cannot be found.")
    return run(DadCheck(flame), items, notes, **options)
