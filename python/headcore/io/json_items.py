"""Very large JSON files of items, read an item at a time with number arrays as numpy arrays."""

from __future__ import annotations

import functools
import json
from pathlib import Path
from typing import Any, NamedTuple

from headcore import _core
from headcore.io.files import PathLike, reading


class Entry(NamedTuple):
    """One value of a file's outermost array or object."""

    key: str
    """Its name in an object; empty in an array."""
    begin: int
    end: int
    members: dict[str, Any]
    """Those of its members that were asked for."""


@functools.lru_cache(256)
def _name(key: bytes) -> str:
    return str(json.loads(key))


def _decoded(members: Any) -> dict[str, Any]:
    """As in Python's json, NaN and Infinity are numbers and the last of two equal keys wins."""
    return {_name(key): json.loads(v) if isinstance(v, bytes) else v for key, v in members}


def index_items(path: PathLike, wanted: tuple[str, ...] = ()) -> tuple[bool, list[Entry]]:
    """Return whether the file is an object rather than an array, and where its items lie."""
    with reading(path):
        is_object, found = _core.index_json(path, [json.dumps(name) for name in wanted])
        return is_object, [
            Entry(json.loads(key) if key else "", begin, end, _decoded(members))
            for key, begin, end, members in found
        ]


def read_item(path: PathLike, begin: int = 0, end: int | None = None) -> dict[str, Any]:
    """Read the object that lies between two bytes of a file, by default the whole of it."""
    with reading(path):
        last = Path(path).stat().st_size if end is None else end
        try:
            return _decoded(_core.read_json_object(path, begin, last))
        except ValueError as error:
            raise ValueError(f"in the item at byte {begin}: {error}" if begin else error) from None
