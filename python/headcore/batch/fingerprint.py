"""Names for items that change whenever their files or the settings do."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from typing import Any

from headcore.protocols.base import FilePart, Literally


def path_of(source: Any) -> str:
    """Return an input's path, or "" if it is not a file."""
    if isinstance(source, FilePart):
        return source.path
    return source if isinstance(source, str) else ""


class Fingerprints:
    """Keys within one run. Inputs in memory get keys that no other run repeats."""

    def __init__(self, signature: str) -> None:
        self._signature = signature
        self._run = os.urandom(8)

    def _describe(self, source: Any) -> Any:
        if source is None or isinstance(source, Literally):
            return source
        if not path_of(source):
            return self._run, id(source)
        try:
            status = os.stat(path_of(source))  # noqa: PTH116
        except (OSError, ValueError):
            return source
        # The change time also catches a file that was replaced with its old date kept.
        return source, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def __call__(self, name: str, sources: Iterable[Any]) -> str:
        described = self._signature, name, [self._describe(source) for source in sources]
        return hashlib.sha256(ascii(described).encode()).hexdigest()[:24]
