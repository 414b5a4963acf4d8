"""Tables with named columns, as people type them and spreadsheets save them."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from headcore.io.files import FileError, PathLike, read_text, reading

_SEPARATORS = ",;\t|"
_MAX_TITLE_LINES = 100


class NoHeaderError(FileError):
    """A file in which no row is the wanted header."""


class Table(NamedTuple):
    """The rows under a header, as stripped text."""

    columns: dict[str, list[str]]
    """By `column_name`, in the file's order. Columns that have no name are left out."""
    lines: list[int]
    """Each row's line in the file, for messages."""


def column_name(heading: str) -> str:
    """Return a heading in lower case, with underscores for its spaces and hyphens."""
    return re.sub(r"[\s_-]+", "_", heading.strip().lstrip("#").strip().casefold())


def is_summary(name: str) -> bool:
    """Whether a last row of this name is one that a spreadsheet adds under the data."""
    return name.casefold().rstrip(":") in ("total", "totals", "sum", "mean", "average")


def split_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the stripped cells of each row that is not blank."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}; is a quote left open?") from None


def _find_header(text: str, is_header: Callable[[list[str]], bool]) -> tuple[int, str] | None:
    """Return the line that is a header under some separator, and that separator.

    A title may mention the columns too, so spaces are tried last, and of several such lines in a
    row the last is taken.
    """
    top = [line[:100_000] for line in islice(io.StringIO(text), _MAX_TITLE_LINES)]
    for separators in (_SEPARATORS, " "):
        found = None
        for number, line in enumerate(top):
            fitting = [
                separator
                for separator in separators
                for _, cells in split_rows(line, separator)
                if is_header([column_name(cell) for cell in cells])
            ]
            if fitting:
                found = number, fitting[0]
            elif found and line.strip(_SEPARATORS + " \n"):
                break
        if found:
            return found
    return None


def read_table(
    path: PathLike, is_header: Callable[[list[str]], bool], wanted: str, *, index: str = ""
) -> Table:
    """Read the table under the first row whose column names satisfy `is_header`.

    Cells may be separated by commas, semicolons, tabs, bars or spaces. Titles above the header,
    blank rows, comment lines and repeats of the header are skipped. `wanted` describes the header,
    for the message if there is none. `index` names the first column if the file does not.
    """
    text = read_text(path)
    with reading(path):
        found = _find_header(text, is_header)
        if found is None:
            raise NoHeaderError(f"{path}: no header row was found; it must name {wanted}")
        body = text.split("\n", found[0])[-1]
        body = body.lstrip("# ") if found[1] == " " else body  # as numpy.savetxt writes a header
        rows = split_rows("\n" * found[0] + body, found[1])
        header = [column_name(cell) for cell in next(rows)[1]]
        while not header[-1]:
            header.pop()
        names = [header[0] or index, *header[1:]]
        table = Table({name: [] for name in names if name}, [])
        if len(table.columns) < len(names) - names.count(""):
            raise ValueError(f"line {found[0] + 1}: two columns have the same name")
        for line, cells in rows:
            if cells[0].startswith(("#", "```")) and (found[1] == " " or not any(cells[1:])):
                continue
            if (
                column_name(cells[0]) == header[0]
                and list(map(column_name, cells))[: len(header)] == header
            ):
                continue
            if any(cells[len(header) :]):
                raise ValueError(
                    f"line {line}: there are more cells than the header's {len(header)}; "
                    f"put quotes round a cell that contains {found[1]!r}"
                )
            if any("\n" in cell and found[1] in cell.partition("\n")[2] for cell in cells):
                raise ValueError(
                    f"line {line}: a cell runs over several rows; is a quote left open?"
                )
            for name, cell in zip(names, cells + [""] * len(header), strict=False):
                if name:
                    table.columns[name].append(cell)
            table.lines.append(line)
        return table
