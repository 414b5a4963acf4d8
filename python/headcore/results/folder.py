"""Writing a results folder: one run at a time, whole files only, and a journal to resume from."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from headcore.io.files import PathLike, writing
from headcore.results.result import Result
from headcore.results.store import ARRAY_FILE, FolderStore

_MARKER = ".headcore"  # names the protocol, and is what a run locks
_LITTER = {_MARKER, ".DS_Store", "Thumbs.db"}


def _lock(file: IO[bytes], take: bool) -> None:
    """Take or release a lock that the system drops if the process dies."""
    if sys.platform == "win32":
        import msvcrt

        file.seek(0)
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK if take else msvcrt.LK_UNLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if take else fcntl.LOCK_UN)


def _earlier_summary(folder: Path) -> tuple[str | None, bool]:
    """Return the protocol of the finished results in a folder, and whether they have any score."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        summary = json.loads((folder / "summary.json").read_bytes())
        if summary["signature"].startswith("headcore "):
            return str(summary["protocol"]), bool(summary["counts"]["scored"])
    return None, False


class ResultsFolder:
    """A folder that this run holds. Earlier results in it stay whole until `finish`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.store = FolderStore(path)
        self._journal = path / "journal.jsonl"

    def _entries(self) -> Iterator[tuple[str, bytes]]:
        if self._journal.exists():
            with self._journal.open("rb") as file:
                for line in file:
                    with suppress(ValueError, LookupError, TypeError):  # torn by a kill
                        yield json.loads(line)["key"], line

    def finished_entries(self) -> dict[str, bytes]:
        """Return the journal's lines, by key."""
        return dict(self._entries())

    @contextmanager
    def journal(self) -> Iterator[IO[bytes]]:
        """Open the journal for `note`."""
        with self._journal.open("ab") as file:
            file.write(b"\n")  # ends a torn last line
            yield file

    @staticmethod
    def note(journal: IO[bytes], entry: dict[str, Any]) -> None:
        """Record a finished item, whose arrays are already stored."""
        journal.write(json.dumps(entry).encode() + b"\n")
        journal.flush()

    def finish(self, result: Result, keys: Iterable[str] = (), prune: bool = True) -> None:
        """Write `result`, then drop what only earlier runs used. `keys` are its journal entries.

        A run that scored nothing, as with a wrong unit or path, replaces no earlier scores.
        """
        if not result.counts["scored"] and _earlier_summary(self.path)[1]:
            result.notes.append(f"Nothing was scored, so {self.path} keeps its earlier results.")
            return
        summary = json.dumps(result.summary(), indent=1, allow_nan=False).encode() + b"\n"
        # The files are renamed in reverse order, the summary last: it marks a finished run.
        with writing(self.path / "summary.json") as summary_file:
            summary_file.write(summary)
            summary_file.flush()
            with writing(self.path / "items.csv") as items_file:
                result.items.write_csv(items_file)
                items_file.flush()
                for stale in ("summary.json", "report.html"):
                    (self.path / stale).unlink(missing_ok=True)
            if result.transforms is not None:
                with writing(self.path / "transforms.npy") as file:
                    np.save(file, result.transforms)
        result.folder = self.path
        if prune:
            self._prune(
                set(keys), {name for names in result.items.arrays.values() for name in names}
            )

    def _prune(self, keys: set[str], arrays: set[str]) -> None:
        for path in list(self.path.glob(".*.partial")):
            path.unlink()
        with suppress(FileNotFoundError), os.scandir(self.path / "arrays") as entries:
            for entry in entries:
                name = f"arrays/{entry.name}"
                if name not in arrays and (ARRAY_FILE.fullmatch(name) or name.endswith(".partial")):
                    (self.path / name).unlink()
        if self._journal.exists():
            with writing(self._journal) as file:
                for key, line in self._entries():
                    if key in keys:
                        keys.remove(key)
                        file.write(line.rstrip() + b"\n")


@contextmanager
def claim(folder: PathLike, protocol: str) -> Iterator[ResultsFolder]:
    """Hold a folder for one run. It must be new, empty, or earlier results of this protocol."""
    path = Path(folder).absolute()
    if path.exists() and not path.is_dir():
        raise ValueError(f"{folder} is a file; results need a folder")
    path.mkdir(parents=True, exist_ok=True)
    copied = None
    if not (path / _MARKER).exists() and any(each.name not in _LITTER for each in path.iterdir()):
        copied, _ = _earlier_summary(path)  # results may have been copied without the marker
        if copied is None:
            raise ValueError(
                f"{folder} has files that are not headcore results; choose another folder"
            )
    with (path / _MARKER).open("a+b") as marker:
        try:
            _lock(marker, True)
        except (BlockingIOError, PermissionError):
            raise ValueError(
                f"another run is writing to {folder}; wait, or choose another"
            ) from None
        try:
            marker.seek(0)
            owner = marker.read().decode(errors="replace")
            if not owner:
                owner = copied or protocol
                marker.write(owner.encode())
                marker.flush()
            if owner != protocol:
                raise ValueError(f"{folder} holds '{owner}' results; choose another folder")
            yield ResultsFolder(path)
        finally:
            _lock(marker, False)


def save(result: Result, folder: PathLike | None) -> Result:
    """Write a result that has no per-vertex arrays to `folder`, if one is given, and return it."""
    if folder is not None:
        with claim(folder, result.protocol) as held:
            held.finish(result)
    return result
