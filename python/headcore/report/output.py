"""Writing a report's files into a folder without losing anyone's work."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from headcore.io.files import writing

PAGE_MARK = b'<meta name="generator" content="headcore'
_RECORD = ".headcore-report.json"  # each file beside the page, and the digest of what was written

Writer: TypeAlias = Callable[[Path], None]


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def content(data: bytes) -> Writer:
    """Return a writer of these bytes."""

    def write(path: Path) -> None:
        with writing(path) as file:
            file.write(data)

    return write


class Output:
    """Files are planned first, and written only if none is in the way of a file of the user's."""

    def __init__(self, out: Path) -> None:
        self._named = out.suffix.lower() in (".html", ".htm") and not out.is_dir()
        self._page = out if self._named else out / "report.html"
        self._folder = self._page.parent
        self._planned: dict[Path, Writer] = {}

    def add_page(self, html: str) -> None:
        """Plan the page, which comes first among the files."""
        self._planned = {self._page: content(html.encode())} | self._planned

    def add(self, title: str, suffix: str, writer: Writer) -> None:
        """Plan a file. Its name keeps only letters and digits of `title`, and is no other's."""
        stem = "_".join(re.findall(r"[^\W_]+", title))
        stem = stem.encode()[-150:].decode(errors="ignore") or "_"
        taken = {path.name.casefold() for path in self._planned}
        names = (f"{stem}{f'_{n}' * (n > 1)}.{suffix}" for n in range(1, len(taken) + 2))
        self._planned[self._folder / next(n for n in names if n.casefold() not in taken)] = writer

    def _record(self) -> dict[str, str]:
        with suppress(OSError, ValueError, TypeError, RecursionError):
            return dict(json.loads((self._folder / _RECORD).read_bytes()))
        return {}

    def _is_ours(self, path: Path, record: dict[str, str]) -> bool:
        if not path.is_file():
            return False
        if path != self._page:
            return path.name in record and record[path.name] == _digest(path)
        with path.open("rb") as file:
            return self._named or PAGE_MARK in file.read(1024)

    def write(self, inputs: set[Path]) -> list[Path]:
        """Write the planned files and return their paths. None replaces one of `inputs`."""
        if self._folder.exists() and not self._folder.is_dir():
            raise ValueError(
                f"{self._folder} is a file; give a folder, or a name that ends in .html"
            )
        record = self._record()
        for path in filter(Path.exists, self._planned):
            namesakes = (each for each in inputs if each.name == path.name and each.exists())
            if any(map(path.samefile, namesakes)) or not self._is_ours(path, record):
                raise ValueError(
                    f"{path} is an input, or not as an earlier report left it, so it is not "
                    "replaced; move it, or choose another folder"
                )
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            for path, write in self._planned.items():
                write(path)
                record |= {} if path == self._page else {path.name: _digest(path)}
        finally:
            if record:
                content(json.dumps(record, indent=1).encode())(self._folder / _RECORD)
        return list(self._planned)
