"""The official NoW tool's function and output files."""

from __future__ import annotations

import pickle
import sys
from pathlib import Path
from typing import Any

import numpy as np

from headcore.evaluate.now import evaluate_now
from headcore.io.files import PathLike, inside, writing
from headcore.io.meshes import read_mesh, write_mesh
from headcore.mesh import Mesh
from headcore.mesh_tools import part_of
from headcore.protocols.now import Image
from headcore.results.result import Result
from headcore.results.text import problems_text, result_text


class _Portable:
    """Pickles as an array, naming only what numpy 1 and 2 share. `make` is called at that time."""

    def __init__(self, make: Any) -> None:
        self._make = make

    def __reduce__(self) -> tuple[Any, ...]:
        array = self._make()
        return np.ndarray, ((0,),), array.__reduce__()[2]


def official_folder(predictions: PathLike, error_out_path: PathLike | None) -> Path:
    """Return the folder in which the official tool puts its files."""
    return Path(error_out_path) if error_out_path else Path(predictions, "results")


def write_official_files(
    result: Result, folder: PathLike, identifier: str, challenge: str | None
) -> Path:
    """Write the official .npy and .meanmedian files, and return the path of the first."""
    ending = f"_{challenge}" if challenge else ""
    path = inside(folder, f"{identifier}_computed_distances{ending}.npy")
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = result.items.scored().tolist()
    content = {
        "computed_distances": [_Portable(lambda row=row: result.array(row)) for row in rows],
        "num_missing_files": len(result.items) - len(rows),
        "input_files": _Portable(lambda: np.array([result.items.names[row] for row in rows], str)),
    }
    with writing(path) as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "|O", "fortran_order": False, "shape": ()}
        )
        pickler = pickle.Pickler(file, protocol=3)
        pickler.fast = True  # no memo, so that each image's distances are freed once written
        pickler.dump(_Portable(lambda: np.array(content, object)))
    with writing(f"{path}.meanmedian") as file:
        file.write("\n".join(str(result.overall[m]) for m in ("median", "mean")).encode())
    return path


def write_alignment_meshes(result: Result, folder: PathLike) -> None:
    """Write each image's cropped scan, prediction and aligned prediction, to look at."""
    scan_path, cropped = "", Mesh(np.empty((0, 3)))
    for row in result.items.scored().tolist():
        if scan_path != result.items.inputs["scan"][row]:
            scan_path = result.items.inputs["scan"][row]
            scan = read_mesh(scan_path)
            kept = np.isin(np.arange(len(scan.vertices)), result.array(row, "indices"))
            cropped = part_of(scan, kept)
        target = inside(folder, "/".join(Image.parse(result.items.names[row])[1:]))
        target.mkdir(parents=True, exist_ok=True)
        predicted = read_mesh(result.items.inputs["mesh"][row])
        aligned = Mesh(result.transform(row).apply(predicted.vertices), predicted.faces)
        for name, mesh in (
            ("gt_scan_val", cropped),
            ("predicted", predicted),
            ("predicted_aligned", aligned),
        ):
            write_mesh(target / f"{name}.obj", mesh)


def metric_computation(
    dataset_folder: PathLike | None,
    predicted_mesh_folder: PathLike,
    gt_mesh_folder: PathLike | None = None,
    gt_lmk_folder: PathLike | None = None,
    image_set: str = "val",
    imgs_list: PathLike | None = None,
    challenge: str | None = "",
    error_out_path: PathLike | None = None,
    method_identifier: str = "",
    predicted_mesh_unit: str | None = None,
    metrical_eval: bool = False,
    clean_mesh: bool = False,
    check_alignment: bool = False,
    check_alignment_output_dir: PathLike | None = None,
    nproc: int | None = None,
) -> None:
    """Score NoW and write the official files, with the official function's arguments.

    It also prints the scores, and names the images that are missing, failed or flagged.
    """
    if metrical_eval and not predicted_mesh_unit:
        raise ValueError("a metrical run needs predicted_mesh_unit: 'm', 'cm' or 'mm'")
    result = evaluate_now(
        dataset_folder,
        predicted_mesh_folder,
        metrical=bool(metrical_eval),
        unit=predicted_mesh_unit or "m",
        challenge=challenge,
        image_set=image_set,
        imgs_list=imgs_list,
        gt_mesh_folder=gt_mesh_folder,
        gt_lmk_folder=gt_lmk_folder,
        clean_mesh=clean_mesh,
        workers=-1 if nproc is None else max(nproc, 1),
        progress=True,
    )
    if not result.counts["scored"]:
        raise ValueError(f"no image could be scored:\n{problems_text(result)}")
    write_official_files(
        result, official_folder(predicted_mesh_folder, error_out_path), method_identifier, challenge
    )
    if check_alignment:
        write_alignment_meshes(result, check_alignment_output_dir or "check_alignment_outs")
    print(result_text(result))
    print(problems_text(result), file=sys.stderr)
