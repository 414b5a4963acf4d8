"""The options, output and exit status that scoring commands share."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from headcore.results.result import Result
from headcore.results.text import problems_text, result_text, worst_text

if TYPE_CHECKING:
    from headcore.batch.runner import RunOptions


def add_scoring_options(parser: ArgumentParser, *, meshes: bool = False) -> None:
    """Add the shared options. Commands that score `meshes` can also resume and use Dask."""
    add = parser.add_argument_group("running").add_argument
    add("--out", metavar="DIR", help="the results folder to write")
    add("--workers", type=int, default=-1, metavar="N", help="threads (default: every CPU)")
    add(
        "--allow-missing",
        action="store_true",
        help="exit with 0 though items are missing or failed",
    )
    add("--quiet", action="store_true", help="show no progress, and no notes but on unscored items")
    if meshes:
        add("--resume", action="store_true", help="keep what an earlier run finished in the folder")
        add("--scheduler", metavar="ADDRESS", help="score on this Dask cluster")


def add_landmark_indices(parser: ArgumentParser) -> None:
    """Add the option for predictions that share one topology."""
    text = "the predictions' landmarks as vertex indices or barycentric weights, for all of them"
    parser.add_argument("--landmark-indices", metavar="FILE", help=text)


def run_options(arguments: Namespace) -> RunOptions:
    """Return the runner's options, for a command that scores meshes."""
    return {
        "out": arguments.out,
        "workers": arguments.workers,
        "resume": arguments.resume,
        "executor": arguments.scheduler,
        "progress": not arguments.quiet,
    }


def conclude(result: Result, arguments: Namespace, scores: str | None = None) -> int:
    """Print the scores (by default the usual table) and the notes, and return the exit status."""
    print(result_text(result) if scores is None else scores, flush=True)
    notes = [problems_text(result)] if not (arguments.quiet and result.complete) else []
    if not arguments.quiet:
        where = (
            f"Results: {result.folder}" if result.folder else "Pass --out DIR to keep the results."
        )
        notes += [worst_text(result), where]
    for note in filter(None, notes):
        print(f"\n{note}", file=sys.stderr)
    return 0 if result.complete or (arguments.allow_missing and result.counts["scored"]) else 1
