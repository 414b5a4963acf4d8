"""The runs that a report shows, under names and with texts that can be passed on."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from headcore.report.paths import relative_names, without_folders
from headcore.results.compare_runs import Source, differences, method_names, opened
from headcore.results.result import Result
from headcore.results.text import counts_text, printable

Sources: TypeAlias = "Source | Sequence[Source] | Mapping[str, Source]"


def public(text: str) -> str:
    """Return a user's text on one line and without folders."""
    return without_folders(printable(text))


class Run:
    """A result and its method's name."""

    def __init__(self, name: str, result: Result) -> None:
        self.name, self.result = public(name), result
        self._names = relative_names(result.items.names)

    def item(self, row: int) -> str:
        """Return an item's name."""
        return public(self._names[row])

    def about(self, row: int, text: str) -> str:
        """Return a text about an item, which may name the item's files."""
        known = [column[row] for column in self.result.items.inputs.values()]
        return printable(without_folders(text, known))


def open_runs(sources: Sources) -> list[Run]:
    """Open and name results, which must be of one protocol."""
    if isinstance(sources, Mapping):
        names, given = list(sources), list(sources.values())
    else:
        given = [sources] if isinstance(sources, Result | str | os.PathLike) else list(sources)
        names = method_names(given)
    runs = [Run(name, opened(source)) for name, source in zip(names, given, strict=True)]
    if not runs:
        raise ValueError("there are no results to report")
    if len(protocols := {run.result.protocol for run in runs}) > 1:
        listed = " and ".join(sorted(protocols))
        raise ValueError(f"these are results of {listed}; make a report for each protocol")
    return runs


def input_files(runs: Sequence[Run]) -> set[Path]:
    """Return the files that the runs were scored from."""
    columns = (column for run in runs for column in run.result.items.inputs.values())
    return {Path(path) for path in set().union(*columns) if path}


def unlike(runs: Sequence[Run]) -> list[str]:
    """Return the reasons why the runs' scores cannot be ranked against each other."""
    first = max(runs, key=lambda run: run.result.settings_known)
    reasons = []

    def scored(run: Run) -> set[str]:
        return {run.result.items.names[row] for row in run.result.items.scored()}

    for run in runs:
        if run is first:
            continue
        pair = f"{first.name} and {run.name}"
        if found := differences(first.result, run.result):
            reasons.append(public(f"{pair} have different settings: {'; '.join(found)}."))
        if scored(run) != scored(first):
            reasons.append(f"{pair} did not score the same items; headcore compare pairs them.")
        elif any(
            first.result.metric_counts.get(metric) != run.result.metric_counts.get(metric)
            for metric in first.result.headline
        ):
            reasons.append(f"{pair} do not have every metric for the same number of items.")
    return reasons


def cautions(runs: Sequence[Run]) -> list[str]:
    """Return what a reader must know before quoting the scores."""
    found = [f"{run.name}: {counts_text(run.result)}" for run in runs if not run.result.complete]
    found += [
        f"{run.name} is a file of the official NoW tool, and its settings are unknown."
        for run in runs
        if not run.result.settings_known
    ]
    return found + unlike(runs)
