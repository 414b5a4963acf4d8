"""The NoW benchmark."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from headcore.batch.runner import RunOptions, run
from headcore.io.files import PathLike
from headcore.protocols import now
from headcore.protocols.scans.pairs import expect_landmarks
from headcore.protocols.scans.protocol import ScanProtocol
from headcore.results.result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _in_dataset(dataset: Any, given: PathLike | None, name: str) -> PathLike:
    if not given and not dataset:
        raise ValueError(f"give the data set's folder, or else the place of {name}")
    return given or Path(dataset, name)


def listed_images(
    dataset: Any,
    predictions: Any,
    image_set: str,
    imgs_list: PathLike | None,
    challenge: str | None,
) -> list[now.Image]:
    """Return the images that a run expects."""
    if isinstance(dataset, Mapping) and not imgs_list:
        if not isinstance(predictions, Mapping):
            raise ValueError("with scans in memory, give imgs_list or the predictions as a mapping")
        return now.of_challenge([now.Image.parse(line) for line in predictions], challenge)
    if image_set not in now.IMAGE_LISTS and not imgs_list:
        raise ValueError(f"image_set must be 'val' or 'test', got {image_set!r}")
    path = _in_dataset(dataset, imgs_list, now.IMAGE_LISTS.get(image_set, ""))
    return now.of_challenge(now.read_image_list(path), challenge)


def evaluate_now(
    dataset: PathLike | Mapping[str, now.NowScan] | None,
    predictions: PathLike | Mapping[str, Any],
    *,
    metrical: bool = False,
    unit: str = "m",
    challenge: str | None = None,
    image_set: str = "val",
    imgs_list: PathLike | None = None,
    gt_mesh_folder: PathLike | None = None,
    gt_lmk_folder: PathLike | None = None,
    landmark_indices: Any = None,
    clean_mesh: bool = False,
    **options: Unpack[RunOptions],
) -> Result:
    """Score predictions by the NoW protocol. Nothing is written unless `out` is given.

    Parameters
    ----------
    dataset : path, or mapping of subject to NowScan
        The folder with the image list, ``scans`` and ``scans_lmks_onlypp``. None if `imgs_list`,
        `gt_mesh_folder` and `gt_lmk_folder` give all three.
    predictions : path, or mapping of image-list line to (mesh, landmarks)
    metrical : bool, default False
        True keeps each prediction's size, in its `unit`: "m", "cm" or "mm".
    challenge : str, optional
        Score only this one.
    image_set : {"val", "test"}
        Which of the data set's image lists to use.
    landmark_indices : path or array, optional
        The predictions' landmarks as places on their one topology, in place of landmark files.
    clean_mesh : bool, default False
        Drop predicted triangles that have exactly no area.
    out, workers, resume, executor, progress
        See `headcore.batch.runner.RunOptions`.
    """
    settings = now.now_settings(
        metrical, unit, landmark_indices=landmark_indices, clean_mesh=clean_mesh
    )
    images = listed_images(dataset, predictions, image_set, imgs_list, challenge)
    if isinstance(dataset, Mapping):
        layout = now.Layout(predictions, dataset)
    else:
        scans = _in_dataset(dataset, gt_mesh_folder, "scans")
        layout = now.Layout(
            predictions, scans, _in_dataset(dataset, gt_lmk_folder, "scans_lmks_onlypp")
        )
    items = [layout.item(image) for image in images]
    if landmark_indices is None:
        expect_landmarks(items)
    protocol = ScanProtocol("now", settings, ["median", "mean", "std"])
    protocol.settings = {"metrical": bool(metrical)} | protocol.settings
    protocol.method_settings |= {"challenge": challenge} if challenge else {}
    return run(protocol, items, **options)
