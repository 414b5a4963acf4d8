"""The outcome of scoring a set, for every protocol."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from headcore._version import __version__
from headcore.arrays import Floats
from headcore.io.files import PathLike, read_text, reading
from headcore.io.numpy_files import read_npy
from headcore.kernels.alignment import Similarity
from headcore.results.items import FAILED, FLAGGED, MISSING, OK, Items
from headcore.results.store import FolderStore, Store, counted_sides
from headcore.results.text import result_html, result_text

FORMAT = 1

Scores: TypeAlias = dict[str, float]
Groups: TypeAlias = dict[str, dict[str, Scores]]


def signature(protocol: str, settings: dict[str, Any], version: str = __version__) -> str:
    """Return one line that names the version and every setting that moves a number."""
    words = [
        f"{name}={value if isinstance(value, str) else json.dumps(value, separators=(',', ':'))}"
        for name, value in settings.items()
    ]
    return " ".join(["headcore", version, protocol, *words])


@dataclass(repr=False, eq=False)
class Result:
    """Scores overall, by group and by item, with the settings that made them."""

    protocol: str
    settings: dict[str, Any]
    """The protocol's, as JSON values. Runs are comparable if these are equal."""
    items: Items
    overall: Scores
    """Metric to number. A metric that no item has is left out."""
    groups: Groups
    """Label to value to metric to number."""
    headline: list[str]
    """The metrics to show. The first is a per-item error, by which the worst items are ranked."""
    method_settings: dict[str, Any] = field(default_factory=dict)
    """What describes the method's own files, such as their unit."""
    notes: list[str] = field(default_factory=list)
    """What a reader should know about the run as a whole."""
    transforms: Floats | None = None
    """For meshes, (items, 4, 4): from each prediction's file to its scan in mm; NaN if unscored."""
    store: Store | None = None
    folder: Path | None = None
    version: str = __version__
    settings_known: bool = True
    """False for a file of the official NoW tool. `settings` then holds only what its name tells."""

    @property
    def signature(self) -> str:
        """One line: the version and every setting that moves a number."""
        if not self.settings_known:
            hint = " (metrical, by its name)" if self.settings.get("metrical") else ""
            return f"official NoW result file, settings unknown{hint}"
        return signature(self.protocol, self.settings | self.method_settings, self.version)

    @property
    def counts(self) -> dict[str, int]:
        """The items expected, scored, flagged (among the scored), failed and missing."""
        seen = Counter(self.items.statuses)
        totals = {"expected": len(self.items), "scored": seen[OK] + seen[FLAGGED]}
        return totals | {status: seen[status] for status in (FLAGGED, FAILED, MISSING)}

    @property
    def metric_counts(self) -> dict[str, int]:
        """How many items have each metric."""
        return {name: int(np.sum(~np.isnan(v))) for name, v in self.items.metrics.items()}

    @property
    def complete(self) -> bool:
        """Whether every expected item was scored."""
        return self.counts["scored"] == len(self.items)

    def row(self, item: int | str) -> int:
        """Return the row of an item that is given by name or by row."""
        if isinstance(item, str) and item not in self.items.names:
            raise ValueError(f"there is no item called {item!r}")
        return self.items.names.index(item) if isinstance(item, str) else item

    def array(self, item: int | str, name: str = "distances") -> NDArray[Any]:
        """Return an item's per-vertex array, read-only: "distances", "indices" and so on."""
        row = self.row(item)
        if self.store is None or name not in self.items.arrays or not self.items.arrays[name][row]:
            raise ValueError(f"{self.items.names[row]} has no array called {name!r}")
        return self.store.get(self.items.arrays[name][row])

    @property
    def sides(self) -> list[str]:
        """The prefixes of the arrays whose distances are pooled: "" (scan), "mesh_", or neither."""
        counted = counted_sides(self.settings.get("direction", "scan-to-mesh"))
        return [side for side in counted if f"{side}distances" in self.items.arrays]

    def transform(self, item: int | str) -> Similarity:
        """Return the map from an item's prediction, as its file has it, to its scan in mm."""
        row = self.row(item)
        if self.transforms is None or np.isnan(self.transforms[row]).any():
            raise ValueError(f"{self.items.names[row]} has no transform")
        linear, shift = self.transforms[row, :3, :3], self.transforms[row, :3, 3]
        scale = np.linalg.norm(linear[0])
        return Similarity(scale, linear / scale, shift)

    def worst(self, count: int = 5) -> list[int]:
        """Return the rows with the greatest value of the first headline metric, worst first."""
        values = self.items.metrics.get(self.headline[0], np.empty(0))
        order = np.argsort(-values, kind="stable")[:count]
        return [row for row in order.tolist() if not np.isnan(values[row])]

    def summary(self) -> dict[str, Any]:
        """Return the content of summary.json."""
        named: dict[str, list[str]] = {FLAGGED: [], FAILED: [], MISSING: []}
        for name, status in zip(self.items.names, self.items.statuses, strict=True):
            if status != OK:
                named[status].append(name)
        return {
            "format": FORMAT,
            "protocol": self.protocol,
            "version": self.version,
            "signature": self.signature,
            "complete": self.complete,
            "settings": self.settings,
            "method_settings": self.method_settings,
            "counts": self.counts,
            "metric_counts": self.metric_counts,
            "headline": self.headline,
            "overall": self.overall,
            "groups": self.groups,
            "notes": self.notes,
            "worst": [self.items.names[row] for row in self.worst()],
            **named,
            "columns": self.items.layout(),
            "has_transforms": self.transforms is not None,
        }

    def rows(self) -> list[dict[str, Any]]:
        """Return a dict per item, with the columns of items.csv."""
        columns = self.items.columns()
        plain = (v.tolist() if isinstance(v, np.ndarray) else v for v in columns.values())
        return [dict(zip(columns, row, strict=True)) for row in zip(*plain, strict=True)]

    def to_pandas(self) -> Any:
        """Return the items as a DataFrame of their own. Only this call needs pandas."""
        return import_module("pandas").DataFrame(self.items.columns(), copy=True)

    def __repr__(self) -> str:
        return result_text(self)

    def _repr_html_(self) -> str:
        return result_html(self)


def load_result(folder: PathLike) -> Result:
    """Open a results folder, or a ``.npy`` result file of the official NoW tool."""
    root = Path(folder).absolute()
    if root.suffix.lower() == ".npy" and not root.is_dir():
        from headcore.results.official import read_official  # which imports this module

        return read_official(folder)
    path = root / "summary.json"
    if not path.is_file():
        raise ValueError(f"{folder} is not the results of a finished run: it has no summary.json")
    text = read_text(path)
    with reading(path):
        summary = json.loads(text)
        try:
            if summary["format"] > FORMAT:
                raise ValueError(f"its format {summary['format']} needs a newer headcore")
            kept = ("overall", "groups", "headline", "method_settings", "notes", "version")
            return Result(
                summary["protocol"],
                summary["settings"],
                Items.read_csv(root / "items.csv", summary["columns"]),
                transforms=read_npy(root / "transforms.npy") if summary["has_transforms"] else None,
                store=FolderStore(root),
                folder=root,
                **{key: summary[key] for key in kept},
            )
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"it is not a summary that headcore wrote ({error!r})") from None
