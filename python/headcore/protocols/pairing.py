"""For protocols that score whole arrays: pairing the two sides' rows, and each row's status."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from headcore.arrays import Bools, Floats, Ints
from headcore.io.finder import in_one_case
from headcore.io.records import Records, read_columns
from headcore.results.items import FAILED, FLAGGED, MISSING, OK, Items

Value = TypeVar("Value")
PerSide: TypeAlias = "Value | tuple[Value | None, Value | None] | None"
"""An option for both sides, or a pair: the truth's and the prediction's."""

SIDES = ("truth", "prediction")

_ENDING = re.compile(r"(_(rgb|pose|depth))?(\.(jpe?g|png|bmp|tiff?|mat|pts|txt|npy|obj|ply))?$")
_ZEROS = re.compile(r"(?<![^/])0+(?=\d+(/|$))")


class Flags(NamedTuple):
    """An option as a command takes it: a side's own value comes before the one for both."""

    both: Any
    truth: Any
    prediction: Any


def shared_options(**options: Any) -> list[frozenset[str]]:
    """Return the options that the truth, and the prediction, have only as given for both sides."""

    def is_shared(option: Any, side: str) -> bool:
        if isinstance(option, Flags):
            return option.both is not None and getattr(option, side) is None
        return option is not None and not isinstance(option, tuple)

    return [frozenset(n for n, each in options.items() if is_shared(each, side)) for side in SIDES]


def per_side(option: Value | tuple[Value | None, Value | None] | None) -> list[Value | None]:
    """Return an option's value for the truth and for the prediction."""
    if isinstance(option, Flags):
        return [option.both if own is None else own for own in (option.truth, option.prediction)]
    return list(option) if isinstance(option, tuple) and len(option) == 2 else [option, option]


def _plain(name: str) -> str:
    """Drop what tools and spreadsheets change: case, kind of slash, extension, leading zeros."""
    return _ZEROS.sub("", _ENDING.sub("", name.casefold().replace("\\", "/"), 1))


def _last_parts(count: int) -> Callable[[str], str]:
    return lambda name: "/".join(_plain(name).split("/")[-count:])


def check_unique(names: list[str], what: str) -> None:
    """Refuse names that repeat."""
    if len(set(names)) < len(names):
        name, count = Counter(names).most_common(1)[0]
        raise ValueError(f"{what} has {count} items with the id {name!r}; each needs its own")


def rows_by_name(wanted: list[str], given: list[str], what: str) -> Ints:
    """Return the row in `given` of each name in `wanted`, or -1.

    Names that find no exact match are tried without their extension, and then without leading
    folders if one side has none or more of them, but only where that leaves no doubt.
    """
    check_unique(given, what)
    if wanted == given:
        return np.arange(len(wanted))
    exact = {name: row for row, name in enumerate(given)}
    rows = np.array([exact.get(name, -1) for name in wanted], np.int64)
    if (rows >= 0).sum() < min(len(wanted), len(given)):
        depths = [min(_plain(name).count("/") for name in names) + 1 for names in (wanted, given)]
        for key in [_plain] + [_last_parts(min(depths))] * (depths[0] != depths[1]):
            ours, theirs = list(map(key, wanted)), list(map(key, given))
            seen = Counter(ours), Counter(theirs)
            loose = {k: row for row, k in enumerate(theirs) if seen[0][k] == seen[1][k] == 1}
            rows = np.where(rows >= 0, rows, [loose.get(each, -1) for each in ours])
    if rows.max() < 0:
        raise ValueError(
            f"no id in {what} is in the truth: they look like {given[0]!r} and {wanted[0]!r}; "
            "name the items alike"
        )
    return rows


def add_labels(truth: Records, source: Any) -> dict[str, list[str]]:
    """Add the columns of a table or a mapping to `truth`, and return all that it is grouped by."""
    return {name: in_one_case(column) for name, column in _joined_labels(truth, source).items()}


def _joined_labels(truth: Records, source: Any) -> dict[str, list[str]]:
    labels = truth.labels()
    if source is None:
        return labels
    extra = read_columns(source, len(truth.values))
    if extra.names is None:
        truth.columns |= extra.columns
        return labels | extra.columns
    if truth.names is None:
        raise ValueError("the truth has no ids, so the labels cannot be joined to it")
    rows = rows_by_name(truth.names, extra.names, "the table of labels").tolist()
    columns = {n: [c[row] if row >= 0 else "" for row in rows] for n, c in extra.columns.items()}
    truth.columns |= columns
    return labels | Records(truth.values, None, columns).labels(least_repeats=1)


class Pairing:
    """The true items with their predictions, and which of them can still be scored."""

    def __init__(self, truth: Records, prediction: Records, kept: Bools | None = None) -> None:
        """Join on id if both sides have ids, else on position. Only `kept` true rows are items."""
        count, given = len(truth.values), len(prediction.values)
        self.notes: list[str] = []
        self.true_rows = np.arange(count) if kept is None else np.flatnonzero(kept)
        names = truth.names
        if names and prediction.names:
            check_unique(names, "the truth")
            rows = rows_by_name(names, prediction.names, "the prediction")
            if unused := given - int((rows >= 0).sum()):
                self.notes.append(f"{unused} predictions have no true item, and are not scored.")
            self.predicted_rows = rows[self.true_rows]
        elif given in (count, len(self.true_rows)):
            self.predicted_rows = self.true_rows if given == count else np.arange(given)
            names = names or (prediction.names if given == count else None)
            if names and count > 1:
                check_unique(names, "the truth" if truth.names else "the prediction")
                self.notes.append("Only one side has ids, so rows are paired by position.")
        else:
            raise ValueError(
                f"there are {count} true items but {given} predictions; give both sides ids to "
                "score those that match"
            )

        self._sides = truth, prediction
        self.names = self.of_truth(names) if names else list(map(str, self.true_rows.tolist()))
        self.live: Bools = np.ones(len(self.names), bool)
        self._statuses, self._problems = [OK] * len(self.names), [""] * len(self.names)
        for side, rows in zip(self._sides, (self.true_rows, self.predicted_rows), strict=True):
            for row in np.flatnonzero(np.isin(rows, list(side.faults))).tolist():
                self._close([row], FAILED, side.faults[int(rows[row])])
        self._close(np.flatnonzero(self.predicted_rows < 0).tolist(), MISSING, "no prediction")

    def of_truth(self, column: list[str]) -> list[str]:
        """Return the items' cells of a column that has a row per true row."""
        whole = len(column) == len(self.true_rows)
        return column if whole else [column[row] for row in self.true_rows.tolist()]

    def values(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return each item's true and predicted row. A missing prediction's row is another's."""
        true, guess = (
            side.values if np.array_equal(rows, np.arange(len(side.values))) else side.values[rows]
            for side, rows in zip(self._sides, (self.true_rows, self.predicted_rows), strict=True)
        )
        return true, guess

    def sample(self, most: int = 1000) -> Ints:
        """Return some rows that can be scored, spread evenly, for checks of the set as a whole."""
        rows = np.flatnonzero(self.live)
        return rows[:: len(rows) // most + 1]

    def _close(self, rows: Iterable[int], status: str, problem: str) -> None:
        for row in rows:
            if self.live[row]:
                self.live[row], self._statuses[row], self._problems[row] = False, status, problem

    def fail(self, where: Bools | bool, problem: str) -> None:
        """Fail the items that `where` marks, unless they have already failed."""
        self._close(np.flatnonzero(self.live & where).tolist(), FAILED, problem)

    def flag(self, where: Bools, problem: str) -> None:
        """Flag the items that `where` marks, which are still scored."""
        for row in np.flatnonzero(self.live & where).tolist():
            self._statuses[row] = FLAGGED
            self._problems[row] += "; " * bool(self._problems[row]) + problem

    def items(self, labels: dict[str, list[str]], metrics: dict[str, Floats]) -> Items:
        """Return the table, with no scores for the items that failed or are missing."""
        inputs = {
            name: [side.paths[row] if row >= 0 else "" for row in rows.tolist()]
            for name, side, rows in zip(
                SIDES, self._sides, (self.true_rows, self.predicted_rows), strict=True
            )
            if side.paths
        }
        scores = {name: np.where(self.live, values, np.nan) for name, values in metrics.items()}
        return Items(self.names, self._statuses, self._problems, labels, scores, inputs)
