"""The bookkeeping of a run: a row in memory, the arrays in the store, a line in the journal."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

import numpy as np

from headcore.arrays import Floats
from headcore.batch.fingerprint import Fingerprints, path_of
from headcore.protocols.base import Item, Outcome, Protocol
from headcore.results.folder import ResultsFolder
from headcore.results.items import FLAGGED, MISSING, OK, Items
from headcore.results.result import signature
from headcore.results.store import SpillStore, Store


class Ledger:
    """Takes outcomes in any order, and gives the same table whatever the order."""

    def __init__(
        self, protocol: Protocol, items: Sequence[Item], folder: ResultsFolder | None
    ) -> None:
        self._protocol, self._items, self._folder = protocol, items, folder
        self._shared_stored: set[str] = set()
        self.store: Store = folder.store if folder else SpillStore()
        self.transforms: Floats | None = None

        count = len(items)
        labels = {label: None for item in items for label in item.labels}
        inputs = {name: None for item in items for name, v in item.inputs.items() if path_of(v)}
        self.table = Items(
            [item.name for item in items],
            [MISSING] * count,
            [""] * count,
            {label: [item.labels.get(label, "") for item in items] for label in labels},
            {metric: np.full(count, np.nan) for metric in protocol.metrics},
            {name: [path_of(item.inputs.get(name)) for item in items] for name in inputs},
            {name: [""] * count for name in protocol.arrays},
        )
        # Taken before any file is read, so that one changed during the run is scored again.
        key = Fingerprints(signature(protocol.name, protocol.settings | protocol.method_settings))
        self.keys = [key(item.name, item.inputs.values()) for item in items]
        self.shared_keys = [
            key("", map(item.inputs.get, protocol.shared_inputs)) if protocol.shared_inputs else own
            for item, own in zip(items, self.keys, strict=True)
        ]

    def _reference(self, row: int, name: str) -> str:
        keys = self.shared_keys if name in self._protocol.shared_arrays else self.keys
        return f"arrays/{keys[row]}.{name}.npy"

    def _fill(self, row: int, outcome: Outcome) -> None:
        self.table.statuses[row], self.table.problems[row] = outcome.status, outcome.problem
        for metric, value in outcome.metrics.items():
            self.table.metrics[metric][row] = value
        for name in outcome.arrays:
            self.table.arrays[name][row] = self._reference(row, name)
        if outcome.transform is not None:
            if self.transforms is None:
                self.transforms = np.full((len(self._items), 4, 4), np.nan)
            self.transforms[row] = outcome.transform

    def record(self, row: int, outcome: Outcome, journal: IO[bytes] | None) -> None:
        """Keep an outcome. Only scores are journalled: a resumed run tries the rest again."""
        for name, array in outcome.arrays.items():
            reference = self._reference(row, name)
            if reference not in self._shared_stored:
                self.store.put(reference, array)
            if name in self._protocol.shared_arrays:
                self._shared_stored.add(reference)
        self._fill(row, outcome)
        if journal is not None and outcome.status in (OK, FLAGGED):
            entry = {
                "key": self.keys[row],
                "status": outcome.status,
                "problem": outcome.problem,
                "metrics": outcome.metrics,
                "array_bytes": {name: array.nbytes for name, array in outcome.arrays.items()},
                "transform": None if outcome.transform is None else outcome.transform.tolist(),
            }
            ResultsFolder.note(journal, entry)

    def restore(self, rows: Sequence[int]) -> list[int]:
        """Fill in those of `rows` that an earlier run finished, and return the others."""
        entries = self._folder.finished_entries() if self._folder else {}
        return [row for row in rows if not self._restored(row, entries.get(self.keys[row]))]

    def _restored(self, row: int, line: bytes | None) -> bool:
        if line is None or self._folder is None:
            return False
        entry = json.loads(line)
        with suppress(OSError, KeyError):
            arrays = entry["array_bytes"]
            sizes = {
                n: (self._folder.path / self._reference(row, n)).stat().st_size for n in arrays
            }
            if all(sizes[name] > arrays[name] for name in arrays):
                fields = entry["status"], entry["problem"], entry["metrics"]
                self._fill(row, Outcome(*fields, arrays, entry["transform"]))
                return True
        return False
