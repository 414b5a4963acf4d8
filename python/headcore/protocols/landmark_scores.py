"""From each point's error to the scores of a landmark run."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from headcore.arrays import Floats, Ints
from headcore.metrics.landmarks import mean_of_present, precision_rate
from headcore.results.items import Items
from headcore.results.means import mean_scores, overall_and_groups
from headcore.results.result import Groups, Scores


def precision_name(radius: float) -> str:
    """Return the name of the precision rate at a radius in millimetres."""
    return f"precision_{radius:g}mm"


def image_columns(
    errors: Floats, sizes: Floats, threshold: float, regions: dict[str, slice]
) -> dict[str, Floats]:
    """Return each image's metrics. The means of `auc` and `failure_rate` are those of the set."""
    percent, means = 100 / sizes, mean_of_present(errors)
    nme = means * percent
    columns = {
        "nme": nme,
        "auc": 100 * np.maximum(1 - nme / threshold, 0),
        "failure_rate": 100.0 * (nme > threshold),
        "mean_error": means,
    }
    parts = {f"{name}_nme": mean_of_present(errors[:, rows]) for name, rows in regions.items()}
    return columns | {name: values * percent for name, values in parts.items()}


def scan_columns(errors: Floats, regions: dict[str, slice]) -> dict[str, Floats]:
    """Return each scan's metrics."""
    parts = {f"{name}_error": mean_of_present(errors[:, rows]) for name, rows in regions.items()}
    return {"mean_error": mean_of_present(errors), "max": np.fmax.reduce(errors, 1)} | parts


def _with_total(items: Items, rows: Ints, scores: Scores) -> Scores:
    return scores | {"missing_points": float(items.metrics["missing_points"][rows].sum())}


def summarise_images(items: Items, regions: dict[str, slice]) -> tuple[Scores, Groups]:
    """Return the means over images, overall and by label, region and yaw bin."""
    overall, groups = overall_and_groups(
        items, lambda rows: _with_total(items, rows, mean_scores(items, rows))
    )
    by_region = {n: {"nme": overall[f"{n}_nme"]} for n in regions if f"{n}_nme" in overall}
    if len(bins := groups.get("yaw_bin", {})) == 3:
        means = np.array([bins[name]["nme"] for name in sorted(bins)])
        overall |= {"nme_bin_mean": float(means.mean()), "nme_bin_std": float(means.std())}
    return overall, groups | ({"region": by_region} if by_region else {})


def _pooled(errors: Floats, radii: Sequence[float] = ()) -> Scores:
    present = errors[~np.isnan(errors)]
    if not len(present):
        return {}
    scores = {"mean_error": present.mean(), "std": present.std(), "max": present.max()}
    scores |= zip(map(precision_name, radii), precision_rate(present, radii), strict=True)
    return {name: float(value) for name, value in scores.items()}


def summarise_scans(
    items: Items, errors: Floats, regions: dict[str, slice], radii: Sequence[float]
) -> tuple[Scores, Groups]:
    """Return statistics pooled over points, overall and by label, region and landmark."""

    def scores_of(rows: Ints) -> Scores:
        own = errors[rows]
        scores = _pooled(own, radii)
        for name, part in regions.items():
            if pooled := _pooled(own[:, part]):
                scores |= {f"{name}_error": pooled["mean_error"], f"{name}_std": pooled["std"]}
        return _with_total(items, rows, scores)

    overall, groups = overall_and_groups(items, scores_of)
    scored = errors[items.scored()]
    points = {str(point): slice(point, point + 1) for point in range(errors.shape[1])}
    for label, parts in (("region", regions), ("landmark", points)):
        pooled = {name: _pooled(scored[:, part], radii) for name, part in parts.items()}
        if any(pooled.values()):
            groups[label] = {name: scores for name, scores in pooled.items() if scores}
    return overall, groups
