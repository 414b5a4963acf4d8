"""Scan metrics: of one item from its distances, and pooled over items from their rows."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from headcore.arrays import Floats, Ints
from headcore.protocols.scans.measure import Measured
from headcore.protocols.scans.settings import ScanSettings
from headcore.results.items import Items
from headcore.results.means import Mapper, overall_and_groups
from headcore.results.pooled import percentiles_in_place, pooled_percentiles, pooled_std
from headcore.results.result import Groups, Scores
from headcore.results.store import MESH, SCAN, Store, counted_sides, in_region

# When both sides are measured: each one's mean, its count, and its share within a threshold.
_BY_SIDE = {
    SCAN: ("scan_to_mesh_mean", "scan_points", "recall"),
    MESH: ("mesh_to_scan_mean", "mesh_points", "precision"),
}


def _number(value: float) -> str:
    return f"{value:.12g}"


def _percentiles(settings: ScanSettings) -> dict[str, float]:
    return {"median": 50.0} | {f"p{_number(value)}": value for value in settings.percentiles}


def metric_names(settings: ScanSettings) -> list[str]:
    """Return the metrics of a whole item. Each region has them again, as ``region:metric``."""
    names = ["count", "mean", "median", "std", "rmse", "max", *list(_percentiles(settings))[1:]]
    for threshold in settings.thresholds:
        names += [f"{kind}@{_number(threshold)}" for kind in ("precision", "recall", "fscore")]
    if settings.normals:
        names += ["normal_consistency", "normal_count"]
    if settings.measures_scan and settings.measures_mesh:
        names += ["scan_to_mesh_mean", "mesh_to_scan_mean", "scan_points", "mesh_points"]
    return names


def _with_fscores(scores: Scores, settings: ScanSettings) -> Scores:
    for at in map(_number, settings.thresholds):
        precision, recall = scores.get(f"precision@{at}"), scores.get(f"recall@{at}")
        if precision is not None and recall is not None:
            scores[f"fscore@{at}"] = 2 * precision * recall / (precision + recall or 1)
    return scores


def _scores(sides: dict[str, Measured], settings: ScanSettings, bit: int | None) -> Scores:
    def chosen(side: Measured, values: Any) -> Floats:
        return (
            values if bit is None or side.regions is None else in_region(values, side.regions, bit)
        )

    counted = [sides[prefix] for prefix in counted_sides(settings.direction)]
    distances = np.concatenate([chosen(side, side.distances) for side in counted])
    count = len(distances)
    if not count:
        return {}
    mean, wanted = float(distances.mean()), _percentiles(settings)
    scores = {"count": float(count), "mean": mean, "max": float(distances.max())}
    scores["std"] = math.sqrt(np.square(distances - mean).mean())
    scores |= zip(wanted, percentiles_in_place(distances, list(wanted.values())), strict=True)
    scores["rmse"] = math.hypot(mean, scores["std"])

    if settings.normals:
        cosines = np.concatenate([chosen(side, side.cosines) for side in counted])
        if len(cosines := cosines[~np.isnan(cosines)]):
            scores |= {"normal_consistency": float(cosines.mean()), "normal_count": len(cosines)}
    if len(sides) == 2:
        for prefix, (mean_name, size_name, kind) in _BY_SIDE.items():
            if len(own := chosen(sides[prefix], sides[prefix].distances)):
                scores |= {mean_name: float(own.mean()), size_name: len(own)}
                scores |= {
                    f"{kind}@{_number(t)}": float((own <= t).mean()) for t in settings.thresholds
                }
    return _with_fscores(scores, settings)


def item_scores(sides: dict[str, Measured], settings: ScanSettings) -> Scores:
    """Return one item's metrics, whole and by region."""
    scores = _scores(sides, settings, None)
    for bit, region in enumerate(settings.regions):
        scores |= {f"{region}:{name}": v for name, v in _scores(sides, settings, bit).items()}
    return scores


class Pool:
    """Pools items over their vertices. Only percentiles need the distances read again."""

    def __init__(self, items: Items, store: Store, settings: ScanSettings) -> None:
        self._items, self._store, self._settings = items, store, settings

    def _distances(self, rows: Ints, bit: int | None) -> Iterator[Floats]:
        for row in rows:
            for side in counted_sides(self._settings.direction):
                values = self._store.get(self._items.arrays[f"{side}distances"][row])
                if bit is not None:
                    regions = self._store.get(self._items.arrays[f"{side}regions"][row])
                    values = in_region(values, regions, bit)
                yield values

    def scores(self, rows: Ints, bit: int | None = None) -> Scores:
        """Return the metrics of `rows`, in the region of number `bit` if one is given."""
        settings = self._settings
        prefix = "" if bit is None else f"{list(settings.regions)[bit]}:"
        rows = rows[self._items.metrics[f"{prefix}count"][rows] > 0]
        if not len(rows):
            return {}
        column = {name: self._items.metrics[prefix + name][rows] for name in metric_names(settings)}

        # Each mean over points, with the count of points that weighs it.
        weighed = {"mean": "count", "normal_consistency": "normal_count"}
        for mean_name, size_name, kind in _BY_SIDE.values():
            shares = [f"{kind}@{_number(threshold)}" for threshold in settings.thresholds]
            weighed |= dict.fromkeys([mean_name, *shares], size_name)
        scores: Scores = {"max": float(column["max"].max())}
        for name, size in weighed.items():
            if name in column and (total := int(np.nansum(column[size]))):
                scores |= {name: float(np.nansum(column[name] * column[size])) / total, size: total}

        scores["std"] = pooled_std(column["mean"], column["std"], column["count"])
        scores["rmse"] = math.hypot(scores["mean"], scores["std"])
        wanted, count = _percentiles(settings), int(scores["count"])
        found = pooled_percentiles(lambda: self._distances(rows, bit), count, list(wanted.values()))
        scores = _with_fscores(scores | dict(zip(wanted, found, strict=True)), settings)

        scores = {name: scores[name] for name in column if name in scores}
        for name in ("mean", "median", "rmse"):
            scores[f"mean_of_{name}s"] = float(column[name].mean())
            scores[f"std_of_{name}s"] = float(column[name].std())
        return scores | {"item_count": len(rows)}

    def summarise(self, mapper: Mapper) -> tuple[Scores, Groups]:
        """Return the scores overall, by label, and under the label "region" by region."""
        overall, groups = overall_and_groups(self._items, self.scores, mapper)
        scored, regions = self._items.scored(), self._settings.regions
        found = mapper(lambda bit: self.scores(scored, bit), range(len(regions)))
        if by_region := {name: s for name, s in zip(regions, found, strict=True) if s}:
            groups["region"] = by_region
        return overall, groups
