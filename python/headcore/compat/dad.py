"""The official DAD-3DHeads evaluator's class, function and printed layout."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from headcore.evaluate.dad import evaluate_dad, score_dad
from headcore.io.files import PathLike
from headcore.protocols.dad.protocol import OFFICIAL_METRICS
from headcore.results.items import FAILED, MISSING
from headcore.results.result import Result
from headcore.results.text import counts_text, printable, problems_text

DEFAULT_SUBMISSION = "data/sample_submission.json"
DEFAULT_GROUND_TRUTH = "data/ground_truth_val.json"

_RULE = "=" * 60


def _title(name: str) -> str:
    return printable(name.replace("_", " ").title())


def _banner(title: str) -> list[str]:
    return ["", _RULE, f" {title} ".center(len(_RULE), "="), _RULE]


def _by_attribute(result: Result, metric: str) -> dict[str, dict[str, float]]:
    tables = {
        name: {value: scores[metric] for value, scores in values.items() if metric in scores}
        for name, values in result.groups.items()
    }
    return {name: table for name, table in tables.items() if table}


def official_text(result: Result) -> str:
    """Return what the official script prints."""
    unscored = zip(result.items.names, result.items.statuses, strict=True)
    lines = [
        f"No prediction with ID: {printable(name)}."
        for name, s in unscored
        if s in (FAILED, MISSING)
    ]
    lines += _banner("OVERALL RESULTS")
    lines += [f"  {_title(m):<25} {result.overall.get(m, np.nan):>10.6f}" for m in OFFICIAL_METRICS]
    lines += _banner("ATTRIBUTE-WISE RESULTS")
    for metric in OFFICIAL_METRICS:
        tables = _by_attribute(result, metric)
        lines += ["", _title(metric), "-" * len(metric)] if tables else []
        for name, table in tables.items():
            lines += ["", f"  {_title(name)}:"]
            for value, mean in sorted(table.items()):
                shown = printable(value if len(value) <= 20 else f"{value[:17]}...")
                lines.append(f"    {shown:<20} {mean:>10.6f}")
    return "\n".join([*lines, "", _RULE])


def _tell_problems(result: Result) -> None:
    if problems := problems_text(result):
        print(problems, counts_text(result), sep="\n", file=sys.stderr)


class DADEvaluator:
    """The official class. It finds the checkout as `headcore.Flame` does, unless given one."""

    def __init__(
        self,
        ground_truth_path: PathLike,
        submission_path: PathLike,
        checkout: PathLike | None = None,
    ) -> None:
        self._sources = submission_path, ground_truth_path, checkout

    def __call__(self) -> tuple[dict[str, np.float64], dict[str, dict[str, dict[Any, np.float64]]]]:
        """Return the four metrics overall, and by attribute and value."""
        result, truth = score_dad(*self._sources, "val", {"workers": -1, "progress": True})
        _tell_problems(result)
        overall = {m: np.float64(result.overall.get(m, np.nan)) for m in OFFICIAL_METRICS}
        attributes = {
            metric: {
                name: {
                    truth.attribute_values[name, v]: np.float64(mean) for v, mean in table.items()
                }
                for name, table in _by_attribute(result, metric).items()
            }
            for metric in OFFICIAL_METRICS
        }
        return overall, attributes


def evaluate(
    submission_path: PathLike = DEFAULT_SUBMISSION, gt_path: PathLike = DEFAULT_GROUND_TRUTH
) -> None:
    """Score a submission and print the official tables."""
    result = evaluate_dad(submission_path, gt_path, workers=-1, progress=True)
    print(official_text(result))
    _tell_problems(result)
