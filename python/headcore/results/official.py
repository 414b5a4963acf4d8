"""The official NoW tool's .npy file, opened as a result whose settings are unknown."""

from __future__ import annotations

import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from headcore.arrays import Floats, Ints
from headcore.io.files import PathLike, reading
from headcore.io.pickles import read_pickled_arrays
from headcore.results.items import FAILED, MISSING, OK, Items
from headcore.results.means import overall_and_groups
from headcore.results.pooled import pooled_percentiles, pooled_std
from headcore.results.result import Result, Scores
from headcore.results.store import SpillStore, Store

_METRICS = ("count", "mean", "median", "std", "rmse", "max")
_MOST_MISSING = 10**6


def _checked(content: dict[str, Any]) -> tuple[list[str], list[Any], int]:
    """Return the images' names, their distances, and how many images gave no result."""
    try:
        names = [n.decode() if isinstance(n, bytes) else n for n in content["input_files"]]
        distances, missing = list(content["computed_distances"]), content["num_missing_files"]
    except (KeyError, TypeError):
        raise ValueError(
            "it is not a result of the official NoW tool, which has computed_distances, "
            "input_files and num_missing_files"
        ) from None
    if len(names) != len(distances) or not all(isinstance(name, str) for name in names):
        raise ValueError(f"input_files does not name each of its {len(distances)} images")
    if not all(
        isinstance(d, np.ndarray) and d.ndim == 1 and d.dtype.kind == "f" for d in distances
    ):
        raise ValueError("computed_distances is not a list of one-dimensional arrays of floats")
    if not isinstance(missing, int) or not 0 <= missing <= _MOST_MISSING:
        raise ValueError("num_missing_files is not a count of images")
    if not names:
        raise ValueError("it holds no image's distances")
    return [str(name).strip() for name in names], distances, missing


def _item_scores(distances: Floats) -> list[float]:
    mean, std = float(distances.mean()), float(distances.std())
    median = float(np.median(distances))
    return [len(distances), mean, median, std, math.hypot(mean, std), float(distances.max())]


def _pooled_scores(items: Items, store: Store, rows: Ints) -> Scores:
    counts, means, _, stds, _, largest = (items.metrics[name][rows] for name in _METRICS)
    count, mean = int(counts.sum()), float(np.average(means, weights=counts))
    std = pooled_std(means, stds, counts)
    files = [items.arrays["distances"][row] for row in rows]
    (median,) = pooled_percentiles(lambda: map(store.get, files), count, [50])
    values = count, mean, median, std, math.hypot(mean, std), float(largest.max())
    return dict(zip(_METRICS, values, strict=True))


def _labels(names: list[str]) -> dict[str, list[str]]:
    parts = [re.split(r"[\\/]+", name) for name in names]
    return {
        "challenge": [each[-2].lower() if len(each) > 2 else "" for each in parts],
        "subject": [each[-3] if len(each) > 2 else "" for each in parts],
    }


def read_official(path: PathLike) -> Result:
    """Open ``NAME_computed_distances.npy``. Its pickle is read as data, and runs no code."""
    with reading(path):
        names, distances, missing = _checked(read_pickled_arrays(path))
    identifier, _, challenge = Path(path).stem.partition("_computed_distances")
    notes = []
    if challenge and missing:
        notes.append(f"{missing} images were missing or of other challenges; the file cannot tell")
        missing = 0
    names += [f"(unnamed {number + 1})" for number in range(missing)]
    table = np.full((len(_METRICS), len(names)), np.nan)
    items = Items(
        names,
        [MISSING] * len(names),
        ["the official file counts missing images, and does not name them"] * len(names),
        _labels(names),
        dict(zip(_METRICS, table, strict=True)),
        arrays={"distances": [""] * len(names)},
    )
    store = SpillStore()
    for row, given in enumerate(distances):
        if not (len(given) and given.min() >= 0 and given.max() < 1e100):
            items.statuses[row] = FAILED
            items.problems[row] = "its distances are empty, negative or not finite"
            continue
        values = np.abs(given, dtype=np.float64)  # pooled percentiles cannot take -0.0
        items.statuses[row], items.problems[row] = OK, ""
        items.arrays["distances"][row] = reference = f"arrays/{row:x}.distances.npy"
        store.put(reference, values)
        table[:, row] = _item_scores(values)
    overall, groups = overall_and_groups(items, lambda rows: _pooled_scores(items, store, rows))
    settings = {"metrical": True} if identifier.endswith("_metrical") else {}
    return Result(
        "now", settings, items, overall, groups, ["median", "mean", "std"],
        notes=notes, store=store, settings_known=False,
    )  # fmt: skip
