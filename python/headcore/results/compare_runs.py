"""What it takes to set runs side by side: their names, their differences, their metrics' sense."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from headcore.io.files import PathLike
from headcore.results.items import is_count
from headcore.results.result import Result, load_result

Source: TypeAlias = "Result | PathLike"

_HIGHER_IS_BETTER = ("z5_", "auc", "precision", "recall", "fscore", "normal_consistency")
_UNITS = {  # by protocol: each unit, and a pattern of the metrics that have it
    "dad": {"°": "pose_error_degrees"},
    "pose": {"°": "(?!.*frobenius).*"},
    "landmarks": {"%": ".*nme.*|auc|failure_rate", "px": "mean_error"},
}


def opened(source: Source) -> Result:
    """Return a result, given one, its folder, or a file of the official NoW tool."""
    return source if isinstance(source, Result) else load_result(source)


def method_names(sources: Sequence[Source]) -> list[str]:
    """Name runs by the last part of their paths, or else by the last in which they all differ."""
    places = [source.folder if isinstance(source, Result) else source for source in sources]
    parts = [
        [f"run {number}"] if place is None else list(Path(place).resolve().parts[::-1])
        for number, place in enumerate(places, 1)
    ]
    for each, place in zip(parts, places, strict=True):
        if place is not None and each[0].lower().endswith(".npy"):
            each[0] = f"{each[0][:-4].replace('_computed_distances', '')} (official)".strip()
    for names in zip(*parts, strict=False):
        if len(set(names)) == len(names):
            return list(names)
    return [f"{each[0]} ({number})" for number, each in enumerate(parts, 1)]


def differences(a: Result, b: Result) -> list[str]:
    """Return each protocol setting that is known to differ, with its two values."""
    if a.protocol != b.protocol:
        return [f"protocol is {a.protocol} against {b.protocol}"]
    both_known = a.settings_known and b.settings_known
    found = []
    for name in a.settings | b.settings:
        given = [name in run.settings for run in (a, b)]
        if (both_known or all(given)) and a.settings.get(name) != b.settings.get(name):
            values = [
                json.dumps(run.settings[name], ensure_ascii=False) if has else "not set"
                for run, has in zip((a, b), given, strict=True)
            ]
            found.append(f"{name} is {values[0]} against {values[1]}")
    return found


def sense(metric: str) -> int:
    """Return 1 if more of a metric is better, -1 if less is, and 0 if neither is."""
    name = metric.rpartition(":")[2]
    if is_count(name) or name in ("fdd", "offset"):  # FDD has a sign, and is best at 0
        return 0
    return 1 if name.startswith(_HIGHER_IS_BETTER) else -1


def with_unit(result: Result, metric: str) -> str:
    """Return a metric's name, with its unit where that is known."""
    units = _UNITS.get(result.protocol, {})
    if result.sides or result.settings.get("protocol") == "scans":
        units = {"%": r"precision_.*mm", "mm": ".*" if sense(metric) < 0 else ""}
    unit = next((unit for unit, names in units.items() if re.fullmatch(names, metric)), None)
    return f"{metric} ({unit})" if unit else metric
