"""The heat maps of a report, on one scale."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from headcore.report.heat_maps import HeatMap, heat_map, ranked_rows, round_up
from headcore.report.runs import Run


class Gallery(NamedTuple):
    """Each list has an entry per run."""

    ranked: list[list[HeatMap]]
    """Its best, median and worst item."""
    chosen: list[list[HeatMap]]
    """Those of the items that were asked for that it scored."""
    left_out: list[list[str]]
    """Why any are absent."""
    limit: float
    """The error in mm at which the colours end."""


def chosen_rows(run: Run, items: Sequence[str]) -> list[int]:
    """Return the rows of those of `items` that a run scored."""
    table = run.result.items
    rows = {table.names[row]: row for row in table.scored().tolist()} if items else {}
    return [rows[item] for item in items if item in rows]


def _drawn(run: Run, ranks: dict[int, str], left_out: list[str]) -> list[HeatMap]:
    maps, causes = [], {}
    for row, rank in ranks.items():
        try:
            maps.append(heat_map(run.result, row, rank))
        except ValueError as error:
            causes[row] = run.about(row, str(error))
    if len(set(causes.values())) == 1 and not maps:
        left_out.append(f"Heat maps are left out: {causes.popitem()[1]}.")
    else:
        left_out += [f"The heat map of {run.item(r)} is left out: {c}." for r, c in causes.items()]
    return maps


def make_gallery(runs: Sequence[Run], items: Sequence[str], limit: float | None) -> Gallery:
    """Draw the runs' heat maps. By default the scale fits all but an outlying worst item."""
    left_out: list[list[str]] = [[] for _ in runs]
    ranked, chosen = [], []
    for run, causes in zip(runs, left_out, strict=True):
        ranked.append(_drawn(run, ranked_rows(run.result) if run.result.sides else {}, causes))
        chosen.append(_drawn(run, dict.fromkeys(chosen_rows(run, items), "chosen"), causes))
    maps = [each for some in ranked + chosen for each in some]
    usual = [each.high for each in maps if each.rank != "worst"] or [each.high for each in maps]
    high = min(max((each.high for each in maps), default=0), 2 * max(usual, default=0))
    return Gallery(
        ranked, chosen, [list(dict.fromkeys(c)) for c in left_out], limit or round_up(high)
    )
