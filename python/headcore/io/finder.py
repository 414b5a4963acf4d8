"""Finding files whose names were typed on a system that ignores letter case."""

from __future__ import annotations

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from headcore.io.files import PathLike


def folded(name: str) -> str:
    """Return one spelling for text that differs only in case or in how its letters are encoded."""
    return unicodedata.normalize("NFKC", name).casefold()


def in_one_case(values: list[str]) -> list[str]:
    """Spell values that differ only in case as most of them do."""
    distinct = set(values)
    if len(set(map(folded, distinct))) == len(distinct):
        return values
    usual: dict[str, str] = {}
    for value, _ in Counter(values).most_common():
        usual.setdefault(folded(value), value)
    return [usual[folded(value)] for value in values]


def existing_folder(path: PathLike, what: str) -> Path:
    """Return the absolute path of a folder that must exist."""
    if not Path(path).is_dir():
        raise ValueError(f"the {what} '{path}' is not a folder")
    return Path(path).absolute()


class Finder:
    """Looks files up in the exact case if that exists, else in any. Lists each folder once."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            for name in sorted(os.listdir(folder)) if folder.is_dir() else []:  # noqa: PTH208
                listing.setdefault(folded(name), []).append(name)
        return self._listings[folder]

    def find(self, folder: Path, *parts: str) -> Path | None:
        """Return the path that `parts` lead to from `folder`, or None."""
        for part in parts:
            names = [part] if part == ".." else self._listing(folder).get(folded(part), [])
            if not names:
                return None
            if part not in names and len(names) > 1:
                raise ValueError(f"{folder / part} could be any of {', '.join(names)}; rename one")
            folder = folder / (part if part in names else names[0])
        return folder

    def with_suffix(self, folder: Path, stem: str, suffixes: Iterable[str]) -> Path | None:
        """Return the file of this stem with the first of `suffixes` that exists, or None."""
        return next(filter(None, (self.find(folder, stem + end) for end in suffixes)), None)

    def files(self, folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
        """List a folder's files with these suffixes, by name. Hidden files are left out."""
        return [
            folder / name
            for key, names in self._listing(folder).items()
            if key.endswith(suffixes) and not key.startswith(".")
            for name in names
        ]

    def typed(self, folder: Path, text: str) -> str:
        """Return the path that a person typed relative to `folder`, with either kind of slash."""
        path = os.path.join(folder, text.replace("\\", "/"))  # noqa: PTH118
        if os.path.exists(path):  # noqa: PTH110
            return path
        root, *parts = Path(path).parts
        return str(self.find(Path(root), *parts) or path)
