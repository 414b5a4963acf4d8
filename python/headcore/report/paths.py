"""Keeping the folders of the author's machine out of what is passed to others."""

from __future__ import annotations

import re
from collections.abc import Iterable

_ROOT = r"(?:file://)?(?:~?/|[A-Za-z]:[\\/]|\\\\)"
# A folder's name may hold spaces. It ends where a message goes on, or another path begins.
_FOLDER = r"(?:(?![:;] |\s[/\\]|\s[A-Za-z]:[\\/]|\.\w{2,5}['\",]* )[^/\\\n])*[\\/]"
_FOLDERS = re.compile(rf"(?<![\w.…/\\)\]%°]){_ROOT}(?![\s/])(?:{_FOLDER})+")


def without_folders(text: str, known: Iterable[str] = ()) -> str:
    """Cut each absolute path down to its last part. `known` paths are cut whatever they hold."""
    for path in sorted(filter(None, known), key=len, reverse=True):
        text = text.replace(path, "…/" + re.split(r"[\\/]", path)[-1])
    return _FOLDERS.sub("…/", text)


def relative_names(names: list[str]) -> list[str]:
    """Drop the folder that names which are absolute paths share, so that they stay distinct."""
    absolute = [name for name in names if re.match(_ROOT, name)]
    if not absolute:
        return names
    first, last = (re.findall(r"[^\\/]*[\\/]", name) for name in (min(absolute), max(absolute)))
    depth = next((i for i, part in enumerate(first) if last[i : i + 1] != [part]), len(first))
    if depth < 3:  # what is left could still be a home folder
        return names
    shared = "".join(first[:depth])
    return ["…/" + name[len(shared) :] if name.startswith(shared) else name for name in names]
