"""The rows of a run, by column, and items.csv."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from headcore import _core
from headcore.arrays import Floats, Ints
from headcore.io.files import PathLike, reading

OK, FLAGGED, FAILED, MISSING = "ok", "flagged", "failed", "missing"

_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def as_text_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _from_text_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def is_count(metric: str) -> bool:
    """Whether a metric counts things, and so is written as an integer."""
    return metric.endswith(("count", "_points"))


@dataclass
class Items:
    """A row per expected item, in input order. Every column has one entry per name."""

    names: list[str]
    statuses: list[str]
    """OK, FLAGGED (scored, with a problem), FAILED or MISSING."""
    problems: list[str]
    labels: dict[str, list[str]] = field(default_factory=dict)
    """What to group by. An empty value is in no group."""
    metrics: dict[str, Floats] = field(default_factory=dict)
    """NaN where an item has no value."""
    inputs: dict[str, list[str]] = field(default_factory=dict)
    """Paths; empty for what was given in memory."""
    arrays: dict[str, list[str]] = field(default_factory=dict)
    """Where the run's store keeps each item's arrays; empty where it has none."""

    def __len__(self) -> int:
        return len(self.names)

    def scored(self) -> Ints:
        """Return the rows that have a score."""
        return np.flatnonzero([status in (OK, FLAGGED) for status in self.statuses])

    def groups(self) -> Iterator[tuple[str, str, Ints]]:
        """Yield each label and value with its scored rows, values in order of first appearance."""
        scored = self.scored().tolist()
        for label, values in self.labels.items():
            rows: dict[str, list[int]] = {}
            for row in scored:
                rows.setdefault(values[row], []).append(row)
            yield from ((label, value, np.array(each)) for value, each in rows.items() if value)

    def layout(self) -> dict[str, list[str]]:
        """Return the names of the columns of each kind."""
        kinds = ("labels", "metrics", "inputs", "arrays")
        return {kind: list(getattr(self, kind)) for kind in kinds}

    def columns(self) -> dict[str, Any]:
        """Return every column by its heading in items.csv."""
        own = {"name": self.names, "status": self.statuses, "problem": self.problems}
        rest = self.metrics | self.inputs | {f"{k}_file": v for k, v in self.arrays.items()}
        labels: dict[str, list[str]] = {}
        for label, values in self.labels.items():
            while label in own or label in rest or label in labels:
                label += "_label"
            labels[label] = values
        return own | labels | rest

    def write_csv(self, file: BinaryIO) -> None:
        """Write items.csv. Floats read back to the bit."""
        columns = self.columns()
        text = io.TextIOWrapper(file, "utf-8", errors="backslashreplace", newline="")
        writer = csv.writer(text)
        writer.writerow(map(as_text_cell, columns))
        for start in range(0, len(self), 4096):
            parts = [_cells(name, column[start : start + 4096]) for name, column in columns.items()]
            writer.writerows(zip(*parts, strict=True))
        text.detach()

    @classmethod
    def read_csv(cls, path: PathLike, layout: Mapping[str, Sequence[str]]) -> Items:
        """Read items.csv, given the layout that it was written with."""
        with reading(path), Path(path).open(encoding="utf-8-sig", newline="") as file:
            try:
                rows = [row for row in csv.reader(file) if row]
            except csv.Error as error:
                raise ValueError(str(error)) from None
            width = 3 + sum(map(len, layout.values()))
            if {len(row) for row in rows} != {width} or rows[0][:3] != [
                "name",
                "status",
                "problem",
            ]:
                raise ValueError(
                    "its columns are not those that summary.json lists; was it edited?"
                )
            columns = (column[1:] for column in zip(*rows, strict=True))

            def texts() -> list[str]:
                return [_from_text_cell(cell) for cell in next(columns)]

            def numbers() -> Floats:
                return np.array([float(cell or "nan") for cell in next(columns)])

            return cls(
                texts(), texts(), texts(),
                {name: texts() for name in layout["labels"]},
                {name: numbers() for name in layout["metrics"]},
                {name: texts() for name in layout["inputs"]},
                {name: texts() for name in layout["arrays"]},
            )  # fmt: skip


def _cells(name: str, column: Any) -> list[str]:
    if not isinstance(column, np.ndarray):
        safe = {text: as_text_cell(text) for text in set(column)}
        return [safe[text] for text in column]
    values = np.where(np.isnan(column), np.nan, column)  # a NaN may carry a sign
    text = _core.format_rows(values, 1, int(is_count(name)), "", ",").decode()
    return text.replace("nan", "").split(",")[:-1]
