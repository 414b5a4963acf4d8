"""Files for papers: tables, figures and coloured meshes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from headcore.io.meshes import write_mesh
from headcore.report.contents import Contents
from headcore.report.gallery import chosen_rows
from headcore.report.heat_maps import colours, meshes_with_errors
from headcore.report.output import Output, content
from headcore.report.scene import load_scene
from headcore.report.table_formats import TABLE_FORMATS

FIGURE_FORMATS = ("pdf", "svg", "png")


def add_tables(output: Output, contents: Contents, kinds: Sequence[str]) -> None:
    """Plan the scores and every breakdown, in full. Each carries the cautions and signatures."""
    tables = contents.tables
    for table in [tables.headline(), *map(tables.breakdown, tables.labels)]:
        table.notes = [*contents.cautions, *table.notes, *contents.signatures]
        for kind in kinds:
            output.add(table.title, kind, content(TABLE_FORMATS[kind](table).encode()))


def add_figures(output: Output, contents: Contents, kinds: Sequence[str]) -> None:
    """Plan the curves, the breakdowns and the heat maps."""
    from headcore.report import figures

    names, gallery = contents.names, contents.gallery
    drawn = [(f"curve {c.title}", figures.curves_figure(c, names)) for c in contents.curves[0]]
    drawn += [(t.title, figures.breakdown_figure(t, names)) for t in contents.breakdowns]
    for title, maps in (("heat maps", gallery.ranked), ("heat maps chosen", gallery.chosen)):
        rows = [
            [
                (
                    f"{run.name}: {run.item(each.row) if each.rank == 'chosen' else each.rank}\n"
                    + contents.item_score(run, each.row),
                    each,
                )
                for each in own
            ]
            for run, own in zip(contents.runs, maps, strict=True)
            if own
        ]
        drawn += [(title, figures.heat_maps_figure(rows, gallery.limit))] if rows else []
    for title, figure in drawn:
        for kind in kinds:
            output.add(title, kind, content(figures.encoded(figure, kind)))


def add_meshes(output: Output, contents: Contents) -> None:
    """Plan the chosen items' coloured meshes, on the scale of the heat maps."""
    with_meshes = [run for run in contents.runs if run.result.settings_known]
    for run in with_meshes or contents.runs:
        for row in chosen_rows(run, contents.items):
            title = f"{run.name} {run.item(row)}"
            try:
                scene = load_scene(run.result, row)
            except ValueError as error:
                raise ValueError(f"there can be no PLY of {title}: {error}") from None
            for part, (mesh, errors) in meshes_with_errors(scene).items():
                painted = colours(errors, contents.gallery.limit)
                write = partial(
                    write_mesh, mesh=mesh, colours=painted, quality=np.nan_to_num(errors, nan=-1)
                )
                output.add(f"mesh {title} {part}", "ply", write)
