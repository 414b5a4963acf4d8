"""Figures, drawn without pyplot and without changing matplotlib's settings."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.image import imsave
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from numpy.typing import NDArray

from headcore.report.curves import Curves
from headcore.report.heat_maps import COLOUR_MAP, HeatMap, painted
from headcore.report.tables import Table

# Okabe and Ito's colours. Dashes and markers tell the methods apart in grey too.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "osD^v"
_SIZE = 9  # points
_AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False, "fontsize": _SIZE}


def _short(text: str, most: int = 44) -> str:
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}"


def _figure(width: float, height: float) -> Figure:
    return Figure((width, height), facecolor="white", layout="constrained")


def _plot(width: float, height: float, x_label: str) -> tuple[Figure, Axes]:
    figure = _figure(width, height)
    axes = figure.add_subplot()
    axes.set_xlabel(_short(x_label), **_AS_TYPED)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=_SIZE - 1)
    axes.locator_params(nbins=6)
    axes.ticklabel_format(axis="x", scilimits=(-2, 5))
    axes.grid(color="#e6e6e6", linewidth=0.6)
    axes.set_axisbelow(True)
    return figure, axes


def _legend(owner: Figure | Axes, lines: list[Any], names: Sequence[str], **place: Any) -> None:
    # Names are set afterwards, as a legend drops those that begin with an underscore.
    legend = owner.legend(lines, ["x"] * len(lines), frameon=False, fontsize=_SIZE, **place)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=_short(name, 30), **_AS_TYPED)


def curves_figure(curves: Curves, names: Sequence[str]) -> Figure:
    """Draw cumulative curves, one column of a paper wide."""
    figure, axes = _plot(3.5, max(2.7, 0.8 + 0.2 * len(curves.shares)), curves.error_label)
    lines = [
        axes.plot(
            curves.errors,
            shares,
            color=COLOURS[number % len(COLOURS)],
            linestyle=_DASHES[number % len(_DASHES)],
            linewidth=1.5,
            clip_on=False,
        )[0]
        for number, shares in curves.shares.items()
    ]
    axes.set(xlim=curves.errors[[0, -1]], ylim=(0, 100))
    axes.set_ylabel(curves.share_label, **_AS_TYPED)
    every = np.array(list(curves.shares.values()))
    left, right = np.array_split(every, 2, axis=1)
    place = "upper left" if (left > 70).sum() < (right < 30).sum() else "lower right"
    _legend(axes, lines, [names[number] for number in curves.shares], loc=place)
    return figure


def breakdown_figure(table: Table, names: Sequence[str]) -> Figure:
    """Draw a breakdown's first score: a line per value, and on it a mark per method."""
    values = [_short(row[0].text, 30) for row in table.rows[:: len(names)]]
    letters = sum(min(max(map(len, texts)), 30) for texts in (values, names))
    height = 0.9 + 0.2 * max(len(values), len(names))
    figure, axes = _plot(3 + 0.08 * letters, height, table.headings[table.text_columns])
    scores = np.array([row[table.text_columns].value for row in table.rows], float)
    lines = [
        axes.plot(
            scores[number :: len(names)],
            range(len(values)),
            _MARKERS[number % len(_MARKERS)],
            color=COLOURS[number % len(COLOURS)],
            markersize=5,
            clip_on=False,
        )[0]
        for number in range(len(names))
    ]
    axes.set_yticks(range(len(values)), values, **_AS_TYPED)
    axes.set(ylim=(len(values) - 0.5, -0.5), xlim=(min(0, axes.get_xlim()[0]), None))
    axes.set_title(" ".join(table.notes).partition(".")[0], **_AS_TYPED)
    _legend(axes, lines, names, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0)
    return figure


def heat_maps_figure(rows: Sequence[Sequence[tuple[str, HeatMap]]], limit: float) -> Figure:
    """Draw rows of titled heat maps over one colour bar, the width of a paper's page."""
    columns = max(map(len, rows))
    width = min(7.0, 3.0 * columns)
    maps = [each for row in rows for _, each in row]
    widest = max(sum(view.values.shape[1] for view in each.views) for each in maps)
    tall = len(maps[0].views[0].values)
    figure = _figure(width, len(rows) * (width / columns * tall / widest + 0.45) + 0.5)
    grid = figure.subplots(len(rows), columns, squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    for row, places in zip(rows, grid, strict=True):
        for (title, each), axes in zip(row, places, strict=False):
            image = painted(each.views, limit)
            axes.imshow(image, interpolation="antialiased", origin="upper", aspect="equal")
            axes.set_xlim((image.shape[1] - widest) / 2, (image.shape[1] + widest) / 2)
            axes.set_title(
                "\n".join(_short(t, 100 // max(columns, 3)) for t in title.split("\n")), **_AS_TYPED
            )
    scale = ScalarMappable(Normalize(0, limit), COLOUR_MAP)
    bar = figure.colorbar(
        scale, ax=grid, location="bottom", extend="max", shrink=0.5, aspect=30, pad=0.03
    )
    bar.set_label("error (mm)", **_AS_TYPED)
    bar.ax.tick_params(labelsize=_SIZE - 1)
    return figure


def encoded(figure: Figure, kind: str) -> bytes:
    """Return a figure as "pdf", "svg" or "png".

    Letters become outlines: publishers refuse matplotlib's Type 3 fonts, and only its global
    settings can choose others.
    """
    if kind == "pdf":
        figure.draw_without_rendering()  # which makes the ticks' labels
        for text in figure.findobj(Text):
            text.set_path_effects([Normal()])
    file = io.BytesIO()
    undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(kind)
    figure.savefig(file, format=kind, dpi=300, metadata=undated, facecolor="white")
    return file.getvalue()


def jpeg(image: NDArray[np.uint8]) -> bytes:
    """Return a picture as a JPEG file."""
    file = io.BytesIO()
    imsave(file, image, format="jpeg", origin="upper", pil_kwargs={"quality": 90, "subsampling": 0})
    return file.getvalue()
