"""What a report holds, each part worked out once and only if it is asked for."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from headcore.report.curves import Curves, over_items, over_vertices
from headcore.report.gallery import Gallery, make_gallery
from headcore.report.runs import Run, cautions, public, unlike
from headcore.report.tables import Table, Tables
from headcore.results.text import format_score

MOST_VALUES = 70
"""Of a label's values, on the page and in a figure: enough for 68 landmarks."""


class Contents:
    """The tables, curves and heat maps of some runs."""

    def __init__(
        self,
        runs: Sequence[Run],
        items: Sequence[str],
        max_error: float | None,
        decimals: int | None,
    ) -> None:
        self.runs, self.items, self._max_error = runs, items, max_error
        self.names = [run.name for run in runs]
        self.tables = Tables(runs, not unlike(runs), decimals)
        self.cautions = cautions(runs)
        self.signatures = [f"{run.name}: {public(run.result.signature)}" for run in runs]

    @cached_property
    def curves(self) -> tuple[list[Curves], list[str]]:
        """The cumulative curves, and why any are absent. Scans get one curve over items."""
        pooled, notes = over_vertices(self.runs)
        metrics = self.tables.metrics[: 1 if self.runs[0].result.sides else 8]
        found = [pooled, *(over_items(self.runs, metric) for metric in metrics)]
        return [curves for curves in found if curves], notes

    @cached_property
    def gallery(self) -> Gallery:
        """The heat maps."""
        return make_gallery(self.runs, self.items, self._max_error)

    @cached_property
    def breakdowns(self) -> list[Table]:
        """A table per label, of a length that can be read."""
        return [self.tables.breakdown(label, MOST_VALUES) for label in self.tables.labels]

    def left_out(self) -> list[str]:
        """Return why any curves or heat maps are absent."""
        causes = zip(self.names, self.gallery.left_out, strict=True)
        return self.curves[1] + [f"{name}: {cause}" for name, own in causes for cause in own]

    @staticmethod
    def item_score(run: Run, row: int) -> str:
        """Return the score that a scan's item is ranked by."""
        metric = run.result.headline[0]
        return f"{metric} error {format_score(metric, run.result.items.metrics[metric][row])} mm"
