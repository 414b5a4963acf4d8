"""Small text files of numbers that have no standard: points, indices, weights."""

from __future__ import annotations

import re
from collections.abc import Container
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from headcore.arrays import Floats
from headcore.io.files import PathLike, read_text, reading
from headcore.io.tables import column_name, is_summary, split_rows

MAX_BYTES = 2**26

_NUMBER = re.compile(r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_PLAIN = re.compile(r"[-+.0-9eE \t\n]*")
_COMMENT = re.compile(r"(?<!\S)(?:#(?!N/A|[A-Z/0]+[!?])|```)")  # but not a spreadsheet's error
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+(?:e[-+]?\d+)?", re.IGNORECASE)


class NumberRows(NamedTuple):
    """The numeric columns of a file."""

    values: Floats
    """Shape (rows, columns). An empty cell is NaN."""
    names: list[str]
    """Each column's name as `column_name` gives it; empty if there is no header."""


class Rows(NamedTuple):
    """All that a file of numbers holds."""

    numbers: NumberRows
    texts: list[list[str]]
    """The columns that hold no number, such as names."""


def _cells(line: str) -> list[str]:
    """Split a line. A comma is a decimal mark only where something else separates the cells."""
    line = line.replace("\u2212", "-").strip("[]() ")
    separator = next((mark for mark in ";\t|" if mark in line.strip()), None)
    if separator is None and '"' in line and "," in line:
        cells = [cell for _, row in split_rows(line, ",") for cell in row] or [""]
    elif separator is None:
        cells = line.split()
        spaced = len(cells) > 1 and all("," not in c or _DECIMAL_COMMA.fullmatch(c) for c in cells)
        cells = line.split(",") if "," in line and not spaced else cells
    else:
        cells = line.split(separator) if separator != "\t" else re.split(r"\s*\t\s*", line.strip())
    cells = [cell.strip().strip("\"'").strip() for cell in cells]
    if separator == "\t":
        cells = [part for c in cells for part in (c.split() if _NUMBER.match(c) else [c])]
    return [cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell for cell in cells]


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _is_data(cells: list[str]) -> bool:
    """Whether a line is mostly numbers. A mistyped first row must not pass for a title."""
    numbers = sum(map(_is_number, cells))
    return numbers > 0 and 2 * numbers > sum(map(bool, cells)) - (len(cells) > 2)


def _numbers_the_columns(first: list[str], second: list[str]) -> bool:
    """Whether a first row is the header 0, 1, 2 that pandas writes above unnamed columns."""
    headings = first[1:] if not first[0] else first
    if headings != [str(place) for place in range(len(headings))]:
        return False
    if not first[0] and second[0]:  # the blank is above the row numbers
        return True
    return len(headings) > 1 and all("." in cell for cell in second[-len(headings) :])


def _columns(rows: list[tuple[int, list[str]]], header: list[str]) -> Rows:
    width = max(len(cells) for _, cells in rows)
    if width * len(rows) > 4 * sum(len(cells) for _, cells in rows):
        line = max(rows, key=lambda row: len(row[1]))[0]
        raise ValueError(f"line {line}: it has far more values than other lines")
    columns, names, texts = [], [], []
    for position in range(width):
        column = [cells[position] if position < len(cells) else None for _, cells in rows]
        if not any(cell and _is_number(cell) for cell in column):
            texts += [[cell or "" for cell in column]] if any(column) else []
            continue
        for (line, _), cell in zip(rows, column, strict=True):
            if cell is None:
                raise ValueError(f"line {line}: it has fewer values than other lines")
            if cell and not _is_number(cell):
                raise ValueError(f"line {line}: {cell[:40]!r} is not a number")
        columns.append([float(cell or "nan") for cell in column])
        names.append(column_name(header[position]) if position < len(header) else "")
    if not columns:
        raise ValueError("it holds no column of numbers")
    named = abs(len(header) - width) <= 1 and any(names)
    return Rows(NumberRows(np.array(columns).T.copy(), names if named else []), texts)


def parse_rows(text: str) -> Rows:
    """Split the text of a file as `read_number_rows` does, keeping its columns of text."""
    if _PLAIN.fullmatch(text):  # most files, and ten times faster
        plain = [cells for line in text.split("\n") if (cells := line.split())]
        if len(plain) > 1 and not _numbers_the_columns(*plain[:2]):
            with suppress(ValueError):  # the long way names the line
                return Rows(NumberRows(np.array(plain, float), []), [])
    rows: list[tuple[int, list[str]]] = []
    header: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        content, comment = (*_COMMENT.split(line, 1), "")[:2]
        cells = _cells(content)
        if "." in content and not _is_data(cells):  # a label may hold another separator
            plainer = _cells(re.sub(r"[;\t|]", "_", content))
            cells = plainer if _is_data(plainer) else cells
        if not any(cells):
            header = _cells(comment) if comment and not rows and not header else header
        elif _is_data(cells) or (rows and cells != header):
            rows.append((number, cells))
        else:
            header = cells
    if len(rows) > 1 and is_summary(rows[-1][1][0]):
        rows.pop()
    if len(rows) > 1 and _numbers_the_columns(rows[0][1], rows[1][1]):
        rows.pop(0)
    if not rows:
        raise ValueError("it holds no numbers" if text.strip() else "the file is empty")
    return _columns(rows, header)


def without_row_numbers(values: Floats, widths: Container[int]) -> Floats:
    """Drop a first column that numbers the rows from 0 or 1, if that leaves one of `widths`.

    Rows that were sorted some other way are put back in the order of their numbers.
    """
    if len(values) > 1 and values.shape[1] - 1 in widths:
        order = np.argsort(values[:, 0])
        numbers = values[order, 0]
        if numbers[0] in (0, 1) and np.array_equal(numbers, numbers[0] + np.arange(len(values))):
            return values[order, 1:]
    return values


def read_number_rows(path: PathLike) -> NumberRows:
    """Read rows of numbers between spaces, tabs, commas, semicolons or bars.

    Blank lines, comments, titles above the numbers and columns of text are skipped.
    """
    with reading(path):
        return parse_rows(read_text(path, MAX_BYTES)).numbers
