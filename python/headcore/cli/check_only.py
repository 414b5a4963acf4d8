"""The option and the verdict that `now --check-only` and `dad --check-only` share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from headcore.cli.common import exit_status
from headcore.results.items import OK
from headcore.results.result import Result
from headcore.results.text import printable


def add_check_only(parser: ArgumentParser) -> None:
    """Add the option."""
    text = "check the submission without ground truth, as before sending in a test set"
    parser.add_argument("--check-only", action="store_true", help=text)


def conclude_check(result: Result, arguments: Namespace) -> int:
    """Print every item that has a problem and the verdict, and return the exit status."""
    items, counts = result.items, result.counts
    rows = zip(items.statuses, items.names, items.problems, strict=True)
    for line in [*(": ".join(row) for row in rows if row[0] != OK), *result.notes]:
        print(printable(line))
    verdict = (
        "Not ready"
        if not result.complete
        else "Look at the flags"
        if counts["flagged"]
        else "Ready"
    )
    print(
        f"{verdict}: {counts['scored']} of {counts['expected']} items can be scored; "
        f"{counts['flagged']} flagged, {counts['failed']} failed, {counts['missing']} missing."
    )
    return exit_status(result, arguments)
