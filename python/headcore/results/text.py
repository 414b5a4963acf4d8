"""A result as plain text, and as HTML for a notebook."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING

from headcore.results.items import FAILED, FLAGGED, MISSING, is_count

if TYPE_CHECKING:
    from headcore.results.result import Result

_MOST_GROUPS = 12
_MOST_NAMED = 10


def printable(text: str) -> str:
    """Escape what would break a line or steer a terminal."""
    return (
        text
        if text.isprintable()
        else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    )


def format_score(metric: str, value: float | None) -> str:
    """Return a score as tables show it."""
    if value is None:
        return "-"
    if is_count(metric):
        return str(int(value))
    return f"{value:.4f}" if value == 0 or 1e-2 <= abs(value) < 1e7 else f"{value:.3e}"


def text_table(rows: Sequence[Sequence[str]]) -> str:
    """Lay rows out with the first column to the left and the others to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join(
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip() for row in cells
    )


def notebook_html(rows: Sequence[Sequence[str]], lines: Sequence[str]) -> str:
    """Return a table with a heading row, and lines below it. All of it stays text."""
    body = "".join(
        "<tr>" + "".join(f"<{tag}>{escape(printable(cell))}</{tag}>" for cell in row) + "</tr>"
        for tag, row in zip(["th"] + ["td"] * len(rows), rows, strict=False)
    )
    below = "".join(f"<p>{escape(printable(line))}</p>" for line in lines)
    # The classes keep a notebook from typesetting what lies between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore"><table>{body}</table>{below}</div>'


def _score_rows(result: Result, metrics: Sequence[str]) -> tuple[list[list[str]], list[str]]:
    named, left_out = [("all", result.overall)], []
    for label, values in result.groups.items():
        if len(values) > _MOST_GROUPS:
            place = "summary.json" if result.folder else "the result's groups"
            left_out.append(printable(f"({len(values)} values of {label} are in {place})"))
        else:
            named += [(f"{label}: {value}", scores) for value, scores in sorted(values.items())]
    rows = [[name, *(format_score(m, scores.get(m)) for m in metrics)] for name, scores in named]
    return [["", *metrics], *rows], left_out


def scores_text(result: Result, metrics: Sequence[str]) -> str:
    """Return some metrics, overall and by group."""
    rows, left_out = _score_rows(result, metrics)
    return "\n".join([text_table(rows), *left_out])


def counts_text(result: Result) -> str:
    """Return one line on how much of the set was scored."""
    counts = result.counts
    others = "".join(f", {counts[s]} {s}" for s in (FLAGGED, FAILED, MISSING) if counts[s])
    ending = "." if result.complete else ". INCOMPLETE: the scores cover only the scored items."
    return f"{counts['scored']} of {counts['expected']} items scored{others}{ending}"


def problems_text(result: Result) -> str:
    """Return the run's notes, and the first items of each kind of trouble with their causes."""
    items, lines = result.items, list(result.notes)
    for status in (FAILED, MISSING, FLAGGED):
        rows = [row for row, each in enumerate(items.statuses) if each == status]
        lines += [f"{status}: {items.names[r]}: {items.problems[r]}" for r in rows[:_MOST_NAMED]]
        if len(rows) > _MOST_NAMED:
            lines.append(f"{status}: {len(rows) - _MOST_NAMED} more, which items.csv names")
    return "\n".join(map(printable, lines))


def worst_text(result: Result) -> str:
    """Return the items with the greatest error."""
    metric = result.headline[0]
    rows = [
        [f"  {result.items.names[row]}", format_score(metric, result.items.metrics[metric][row])]
        for row in result.worst(3)
    ]
    return text_table([["Worst items", metric], *rows]) if len(rows) > 1 else ""


def result_text(result: Result) -> str:
    """Return the scores, the counts and the signature."""
    scores = scores_text(result, result.headline)
    return f"{scores}\n\n{counts_text(result)}\n{printable(result.signature)}"


def result_html(result: Result) -> str:
    """Return the scores, the counts, the problems and the signature, for a notebook."""
    rows, left_out = _score_rows(result, result.headline)
    problems = problems_text(result).splitlines()
    return notebook_html(rows, [*left_out, counts_text(result), *problems, result.signature])
