"""A table as LaTeX, Markdown or CSV. In each, names stay text."""

from __future__ import annotations

import csv
import io
import re

from headcore.report.tables import Cell, Table
from headcore.results.items import as_text_cell

_TEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # which a row's end would swallow
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "…": r"\dots{}",
        "°": r"$^\circ$",
        "↑": r"$\uparrow$",
    }
)


def latex(table: Table) -> str:
    """Return a tabular for the booktabs package, with the table's notes as comments."""

    def line(cells: list[Cell]) -> str:
        texts = [re.sub("-(?=-)", "-{}", cell.text.translate(_TEX)) for cell in cells]
        marked = (rf"\textbf{{{t}}}" if c.best else t for t, c in zip(texts, cells, strict=True))
        return " & ".join(marked) + r" \\"

    columns = "l" * table.text_columns + "r" * (len(table.headings) - table.text_columns)
    lines = [
        *(f"% {note}" for note in table.notes),
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        line([Cell(heading) for heading in table.headings]),
        r"\midrule",
        *map(line, table.rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _markdown_text(text: str) -> str:
    # Within a word an underscore marks nothing. A colon, a dot or an at sign could make a link.
    special = r"[\\`*\[\]<>|&~$#!{}@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+](?= )"
    return re.sub(special, r"\\\g<0>", text)


def markdown(table: Table) -> str:
    """Return a pipe table, with the table's notes below it."""
    rows = [
        [_markdown_text(heading) for heading in table.headings],
        [":--"] * table.text_columns + ["--:"] * (len(table.headings) - table.text_columns),
        *([f"**{c.text}**" if c.best else _markdown_text(c.text) for c in r] for r in table.rows),
    ]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join(lines + [f"\n{_markdown_text(note)}" for note in table.notes]) + "\n"


def comma_separated(table: Table) -> str:
    """Return CSV, with numbers at full precision."""
    text, split = io.StringIO(), table.text_columns
    writer = csv.writer(text)
    writer.writerow(as_text_cell(heading.removesuffix(" ↑")) for heading in table.headings)
    for row in table.rows:
        writer.writerow(
            [*(as_text_cell(c.text) for c in row[:split]), *(c.value for c in row[split:])]
        )
    return text.getvalue()


TABLE_FORMATS = {"tex": latex, "md": markdown, "csv": comma_separated}
