"""The options, output and exit status that scoring commands share."""

from __future__ import annotations

import sys
from argparse import Action, ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from headcore.results.result import Result
from headcore.results.text import problems_text, result_text, worst_text

if TYPE_CHECKING:
    from headcore.batch.runner import RunOptions


class _AskForReport(Action):
    """A switch that is refused at once, not after the scoring, if no report can be made."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, *_: Any, **__: Any) -> None:
        from headcore.report.extra import require_extra

        require_extra()
        namespace.report = True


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
    text = "also write report.html, in the results folder (needs the report extra)"
    add("--report", action=_AskForReport, nargs=0, default=False, help=text)
    if meshes:
        add("--resume", action="store_true", help="keep what an earlier run finished in the folder")
        add("--scheduler", metavar="ADDRESS", help="score on this Dask cluster")


def add_landmark_indices(parser: ArgumentParser) -> None:
    """Add the option for predictions that share one topology."""
    text = "the predictions' landmarks as vertex indices or barycentric weights, for all of them"
    parser.add_argument("--landmark-indices", metavar="FILE", help=text)


def run_options(arguments: Namespace) -> RunOptions:
    """Return the runner's options, for a command that scores meshes."""
    if arguments.report and getattr(arguments, "check_only", False):
        raise ValueError("--check-only gives no scores, so it takes no --report")
    return {
        "out": arguments.out,
        "workers": arguments.workers,
        "resume": arguments.resume,
        "executor": arguments.scheduler,
        "progress": not arguments.quiet,
    }


def exit_status(result: Result, arguments: Namespace) -> int:
    """Return 0 if every item was scored, or with --allow-missing any was; otherwise 1."""
    return 0 if result.complete or (arguments.allow_missing and result.counts["scored"]) else 1


def conclude(result: Result, arguments: Namespace, scores: str | None = None) -> int:
    """Print the scores (by default the usual table) and the notes, and return the exit status."""
    print(result_text(result) if scores is None else scores, flush=True)
    notes = [problems_text(result)] if not (arguments.quiet and result.complete) else []
    if not arguments.quiet:
        where = "" if arguments.out else "Pass --out DIR to keep the results."
        notes += [worst_text(result), f"Results: {result.folder}" if result.folder else where]
    for note in filter(None, notes):
        print(f"\n{note}", file=sys.stderr)
    if arguments.report and (result.folder or not arguments.out):
        from headcore.report.page import write_report

        print(f"Report: {write_report(result, result.folder)[0]}", file=sys.stderr)
    return exit_status(result, arguments)
