"""The report as one HTML page, and the call that writes it with the files for papers."""

from __future__ import annotations

import base64
import math
from collections.abc import Callable, Collection, Sequence
from importlib.resources import files
from pathlib import Path

import numpy as np

from headcore._version import __version__
from headcore.io.files import PathLike
from headcore.report.contents import Contents
from headcore.report.exports import FIGURE_FORMATS, add_figures, add_meshes, add_tables
from headcore.report.extra import require_extra
from headcore.report.gallery import chosen_rows
from headcore.report.heat_maps import colours, painted
from headcore.report.output import Output
from headcore.report.runs import Run, Sources, input_files, open_runs, public
from headcore.report.table_formats import TABLE_FORMATS
from headcore.report.tables import problems

DEFAULT_FOLDER = "headcore-report"
_TITLES = {"now": "NoW", "dad": "DAD-3DHeads", "fg2018": "FG2018"}
_MOST_PROBLEMS = 200  # of each kind, for each run


def _inline(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def page_html(contents: Contents) -> str:
    """Return the page. It has no script, and asks for nothing outside itself."""
    import jinja2

    from headcore.report import figures

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = files("headcore.report").joinpath("page.html.jinja").read_text("utf-8")
    (curves, curve_notes), gallery = contents.curves, contents.gallery
    protocol = contents.runs[0].result.protocol
    drawn = [figures.encoded(figures.curves_figure(each, contents.names), "svg") for each in curves]
    return environment.from_string(template).render(
        version=__version__,
        protocol=_TITLES.get(protocol, public(protocol)),
        contents=contents,
        gallery=gallery,
        curves=[(each, _inline(svg, "svg+xml")) for each, svg in zip(curves, drawn, strict=True)],
        curve_notes=curve_notes,
        picture=lambda each: _inline(figures.jpeg(painted(each.views, gallery.limit)), "jpeg"),
        scale=["#" + rgb.tobytes().hex() for rgb in colours(np.linspace(0, 1, 17), 1)],
        method_colours=figures.COLOURS,
        problems=[problems(run, _MOST_PROBLEMS) for run in contents.runs],
        public=public,
    )


def _listed(given: str | Sequence[str]) -> list[str]:
    return list(dict.fromkeys([given] if isinstance(given, str) else given))


def _formats(given: str | Sequence[str], known: Collection[str], what: str) -> list[str]:
    if unknown := [kind for kind in _listed(given) if kind not in known]:
        raise ValueError(f"{what} can be {', '.join(known)}; got {unknown[0]!r}")
    return _listed(given)


def _check_items(runs: Sequence[Run], items: Sequence[str]) -> None:
    if items and not any(run.result.sides for run in runs):
        raise ValueError("only results on scans have heat maps and coloured meshes of items")
    for item in items:
        if not any(chosen_rows(run, [item]) for run in runs):
            raise ValueError(f"no run scored an item called {item!r}; items.csv has the names")


def write_report(
    results: Sources,
    out: PathLike | None = None,
    *,
    figures: str | Sequence[str] = (),
    tables: str | Sequence[str] = (),
    items: str | Sequence[str] = (),
    ply: bool = False,
    page: bool = True,
    max_error: float | None = None,
    decimals: int | None = None,
    on_note: Callable[[str], object] | None = None,
) -> list[Path]:
    """Write a self-contained HTML report, and on request files for papers beside it.

    Parameters
    ----------
    results : Result or path, a list of them, or a mapping from methods' names to them
        A path is a results folder, or a ``.npy`` file of the official NoW tool.
    out : path, default "headcore-report"
        A folder, or the page's own name if it ends in ``.html``.
    figures : any of "pdf", "svg", "png"
    tables : any of "tex", "md", "csv"
    items : names of items
        These get heat maps too, besides each run's best, median and worst.
    ply : bool, default False
        Write the meshes of `items`, aligned and coloured by their errors.
    page : bool, default True
        False leaves out the page. Tables alone do not need the ``report`` extra.
    max_error : float, optional
        The error in mm at which the colours end. By default it fits the items shown.
    decimals : int, optional
        Of the scores in tables. CSV always has full precision.
    on_note : function, optional
        Called with each caution about the scores, each part left out, and the meshes' scale.

    Returns
    -------
    list of Path
        The files written, the page first.
    """
    figures, tables = (
        _formats(figures, FIGURE_FORMATS, "figures"),
        _formats(tables, TABLE_FORMATS, "tables"),
    )
    items = _listed(items)
    if max_error is not None and not 0 < max_error < math.inf:
        raise ValueError(f"the colour scale must end above 0 mm, got {max_error}")
    if decimals is not None and not 0 <= decimals <= 15:
        raise ValueError(f"decimals must be from 0 to 15, got {decimals}")
    if ply and not items:
        raise ValueError("name the items whose meshes to write (--item NAME)")
    if page or figures or ply:
        require_extra()
    elif not tables:
        raise ValueError("without the page there is nothing to write; ask for tables or figures")

    runs = open_runs(results)
    _check_items(runs, items)
    contents = Contents(runs, items, max_error, decimals)
    output = Output(Path(DEFAULT_FOLDER if out is None else out))
    if ply:
        add_meshes(output, contents)
    if tables:
        add_tables(output, contents, tables)
    if figures:
        add_figures(output, contents, figures)
    if page:
        output.add_page(page_html(contents))
    written = output.write(input_files(runs))
    if on_note:
        notes = contents.cautions + (contents.left_out() if page or figures else [])
        if ply:
            notes.append(f"The meshes' colours run from 0 to {contents.gallery.limit:g} mm.")
        for note in notes:
            on_note(note)
    return written
