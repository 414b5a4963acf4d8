"""What every reader and writer shares: errors that name the file, limits, and whole writes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

PathLike: TypeAlias = "str | os.PathLike[str]"

MAX_TEXT_BYTES = 2**30


class FileError(ValueError):
    """A file that cannot be used. The message names the file and the cause."""


def is_path(source: Any) -> bool:
    """Whether an input names a file or folder, as opposed to being data in memory."""
    return isinstance(source, str | os.PathLike)


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Turn whatever goes wrong while reading `path` into a FileError."""
    try:
        yield
    except FileError:
        raise
    except OSError as error:
        raise FileError(f"{path}: cannot be read: {error.strerror or error}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError(
            f"{path}: line {line}: this is not UTF-8 text; save it as that, "
            "which a spreadsheet calls 'CSV UTF-8'"
        ) from None
    except RecursionError:
        raise FileError(f"{path}: it is nested too deeply") from None
    except ValueError as error:
        raise FileError(f"{path}: {error}") from None


def check_size(path: PathLike, limit: int) -> None:
    """Refuse a file of more than `limit` bytes."""
    if Path(path).stat().st_size > limit:
        raise ValueError(f"it is larger than the limit of {limit >> 20} MiB for such a file")


def read_text(path: PathLike, limit: int = MAX_TEXT_BYTES) -> str:
    """Read UTF-8 text, with or without a byte order mark."""
    with reading(path):
        check_size(path, limit)
        return Path(path).read_text(encoding="utf-8-sig")


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that appears at `path` whole, or not at all."""
    target = Path(path)
    partial = target.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(target)
    except BaseException as error:
        if isinstance(error, OSError) and error.filename in (None, str(partial)):
            error.filename = str(target)
        partial.unlink(missing_ok=True)
        raise


def inside(folder: PathLike, name: str) -> Path:
    """Return a path under `folder` for a user's name, which cannot lead out of it."""
    parts = [part for part in re.split(r"[\\/]", name) if part not in ("", ".")]
    return Path(
        folder, *(re.sub(r'^\.\.$|[\x00-\x1f:*?"<>|]', "_", part) for part in parts or ["_"])
    )
