"""Each protocol's summaries as functions of sums over items, so that they can be resampled."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from headcore.arrays import Floats, Ints
from headcore.results.pooled import pooled_percentiles
from headcore.results.result import Result
from headcore.results.store import in_region

_EDGES = 257

# A scan's means over points, and the column that counts those points.
_POINTS = {
    "mean": "count",
    "normal_consistency": "normal_count",
    "scan_to_mesh_mean": "scan_points",
    "recall": "scan_points",
    "mesh_to_scan_mean": "mesh_points",
    "precision": "mesh_points",
}


class Summary(NamedTuple):
    """One figure of some items."""

    over: str
    """What kind of figure it is, in words."""
    value: float
    sums: Floats
    """(blocks, k): what each block of items adds."""
    of: Callable[[Floats], Floats]
    """From totals of shape (resamples, k) to the figure of each resample."""
    weights: Floats
    """(blocks,): about how much each block counts."""


def item_column(result: Result, metric: str) -> Floats | None:
    """Return the items' own values of a metric, if they have any."""
    name = re.sub(r"mean_of_(mean|median|rmse)s$", r"\1", metric)
    if metric == "nme_bin_mean" and metric in result.overall:
        in_a_bin = np.array(result.items.labels["yaw_bin"]) != ""
        return np.where(in_a_bin, result.items.metrics["nme"], np.nan)
    return result.items.metrics.get(metric, result.items.metrics.get(name))


class Sample:
    """Some rows of a result, each in a block. Blocks are numbered from 0, with none empty."""

    def __init__(self, result: Result, rows: Ints, blocks: Ints) -> None:
        self._result, self._rows, self._blocks = result, rows, blocks

    def _column(self, name: str) -> Floats:
        return self._result.items.metrics[name][self._rows]

    def _by_block(self, values: Floats) -> Floats:
        return np.bincount(self._blocks, values).astype(float)

    def _summed(
        self, over: str, terms: list[Floats], of: Callable[[Floats], Floats], weights: Floats
    ) -> Summary:
        sums = np.column_stack([self._by_block(term) for term in terms])
        value = float(of(sums.sum(0, keepdims=True))[0])
        return Summary(over, value, sums, of, self._by_block(weights))

    def _weighted(self, over: str, values: Floats, weights: Floats) -> Summary:
        return self._summed(over, [values * weights, weights], lambda t: t[:, 0] / t[:, 1], weights)

    def item_mean(self, metric: str) -> Summary:
        """Return the plain mean of the items' own values."""
        column = item_column(self._result, metric)
        assert column is not None
        return self._weighted("mean of items", column[self._rows], np.ones(len(self._rows)))

    def _spread(self, over: str, means: Floats, stds: Floats, counts: Floats) -> Summary:
        """Return the standard deviation of everything that the items' means and stds are of."""
        means = means - means.mean()
        terms = [counts * (stds**2 + means**2), counts * means, counts]

        def of(totals: Floats) -> Floats:
            square, mean = totals[:, :2].T / totals[:, 2]
            return np.asarray(np.sqrt(np.maximum(square - mean**2, 0)))

        return self._summed(over, terms, of, counts)

    def _distances(self, region: str) -> Iterator[tuple[int, Floats]]:
        """Yield the pooled distances an array at a time, each with its block."""
        result = self._result
        bit = list(result.settings["regions"]).index(region) if region else 0
        for row, block in zip(self._rows.tolist(), self._blocks.tolist(), strict=True):
            for side in result.sides:
                values = result.array(row, f"{side}distances")
                if region:
                    values = in_region(values, result.array(row, f"{side}regions"), bit)
                yield block, values

    def _percentile(self, metric: str, region: str, percentile: float, counts: Floats) -> Summary:
        """The value is exact. A resample's is interpolated between exact counts of distances."""
        (value,) = pooled_percentiles(
            lambda: (values for _, values in self._distances(region)),
            int(counts.sum()),
            [percentile],
        )
        # Any pool's percentile lies among those of its items.
        edges = np.quantile(self._column(metric), np.linspace(0, 1, _EDGES))
        sizes = self._by_block(counts)
        below = np.zeros((len(sizes), _EDGES))
        for block, values in self._distances(region):
            below[block] += np.searchsorted(np.sort(values), edges, "right")

        def of(totals: Floats) -> Floats:
            ranks, each = totals[:, -1] * percentile / 100, np.arange(len(totals))
            upper = (totals[:, :-1] < ranks[:, None]).sum(1).clip(1, _EDGES - 1)
            low, high = totals[each, upper - 1], totals[each, upper]
            share = ((ranks - low) / np.maximum(high - low, 1)).clip(0, 1)
            return np.asarray(edges[upper - 1] + share * np.diff(edges)[upper - 1])

        return Summary("pooled vertices", value, np.column_stack([below, sizes]), of, sizes)

    def _fscore(self, metric: str, prefix: str) -> Summary:
        terms = []
        for kind in ("precision", "recall"):
            points = self._column(prefix + _POINTS[kind])
            name = prefix + metric.removeprefix(prefix).replace("fscore", kind)
            terms += [self._column(name) * points, points]

        def of(totals: Floats) -> Floats:
            precision, recall = (totals[:, ::2] / totals[:, 1::2]).T
            return np.asarray(2 * precision * recall / np.maximum(precision + recall, 1e-300))

        return self._summed("pooled vertices", terms, of, terms[-1])

    def _of_scans(self, metric: str) -> Summary:
        region, colon, name = metric.rpartition(":")
        prefix, kind, over = region + colon, name.partition("@")[0], "pooled vertices"
        counts = self._column(prefix + _POINTS.get(kind, "count"))
        if kind in _POINTS:
            return self._weighted(over, self._column(metric), counts)
        if kind == "rmse":
            terms = [self._column(metric) ** 2 * counts, counts]
            return self._summed(over, terms, lambda t: np.sqrt(t[:, 0] / t[:, 1]), counts)
        if kind == "std":
            return self._spread(over, self._column(f"{prefix}mean"), self._column(metric), counts)
        if kind == "fscore":
            return self._fscore(metric, prefix)
        if kind == "median" or re.fullmatch(r"p[\d.]+", kind):
            percentile = 50 if kind == "median" else float(kind[1:])
            if 0 < percentile < 100:
                return self._percentile(metric, region, percentile, counts)
        return self.item_mean(metric)  # a bootstrap says nothing sound about a pool's extremes

    def _bin_mean(self) -> Summary:
        labels = np.array(self._result.items.labels["yaw_bin"])[self._rows]
        members = (labels == np.unique(labels)[:, None]).astype(float)

        def of(totals: Floats) -> Floats:  # a bin that a resample lacks is left out of it
            sums, counts = np.hsplit(totals, 2)
            return np.asarray((sums / np.maximum(counts, 1)).sum(1) / (counts > 0).sum(1))

        terms = [*(members * self._column("nme")), *members]
        weights = (members / members.sum(1, keepdims=True)).sum(0)
        return self._summed(f"mean of {len(members)} yaw bins", terms, of, weights)

    def summary(self, metric: str) -> Summary:
        """Return a metric as the protocol summarises it."""
        result = self._result
        if result.sides:
            return self._of_scans(metric)
        if result.protocol == "sequences" and not metric.startswith("fdd"):
            frames = self._column("frame_count") - 2 * (metric == "acceleration_error")
            return self._weighted("pooled frames", self._column(metric), frames)
        if metric == "nme_bin_mean":
            return self._bin_mean()
        if result.settings.get("protocol") == "scans" and metric == "mean_error":
            points = result.settings["points"] - self._column("missing_points")
            return self._weighted("pooled points", self._column(metric), points)
        return self.item_mean(metric)
