"""Score a DAD-3DHeads submission. The official benchmark.py's arguments work as they are."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from headcore.cli.check_only import add_check_only, conclude_check
from headcore.cli.common import add_scoring_options, conclude, run_options
from headcore.compat.dad import DEFAULT_GROUND_TRUTH, DEFAULT_SUBMISSION, official_text
from headcore.evaluate.dad import evaluate_dad
from headcore.io.flame import CHECKOUT_VARIABLE
from headcore.protocols.dad.protocol import METRICS
from headcore.results.result import Result
from headcore.results.text import counts_text, text_table


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("submission", nargs="?", metavar="SUBMISSION", help=f"(default: {DEFAULT_SUBMISSION})")
    add(
        "truth",
        nargs="?",
        metavar="GROUND_TRUTH",
        help=f"the JSON or the raw data set's folder (default: {DEFAULT_GROUND_TRUTH})",
    )
    add("-s", "--submission_path", metavar="FILE", help="SUBMISSION, as a flag")
    add("-g", "--gt_path", metavar="PATH", help="GROUND_TRUTH, as a flag")
    add(
        "--checkout",
        metavar="DIR",
        help=f"a clone of DAD-3DHeads (default: {CHECKOUT_VARIABLE}, or the one you are in)",
    )
    add(
        "--subset",
        choices=("train", "val", "test"),
        help="of the raw data set (default: val; test with --check-only)",
    )
    add_check_only(parser)
    add_scoring_options(parser, meshes=True)


def _additions(result: Result) -> str:
    """Return every metric with its count, which the official tables leave out."""
    rows = [
        [
            name,
            f"{result.overall[name]:.6f}" if name in result.overall else "-",
            str(result.metric_counts[name]),
        ]
        for name in METRICS
    ]
    return "\n".join(
        [
            text_table([["", "mean", "items"], *rows]),
            "z5_accuracy is the official figure; z5_neighbours is the paper's definition.",
            "",
            counts_text(result),
            result.signature,
        ]
    )


def run(arguments: Namespace) -> int:
    places = [path for path in (arguments.submission, arguments.truth) if path]
    submission = arguments.submission_path or (places.pop(0) if places else DEFAULT_SUBMISSION)
    truth = arguments.gt_path or (places.pop(0) if places else None)
    if places:
        raise ValueError("give each of SUBMISSION and GROUND_TRUTH once, by place or by flag")
    options = run_options(arguments)
    if arguments.check_only:
        from headcore.evaluate.submissions import check_dad

        subset = arguments.subset or "test"
        return conclude_check(
            check_dad(submission, truth, checkout=arguments.checkout, subset=subset, **options),
            arguments,
        )
    result = evaluate_dad(
        submission,
        truth or DEFAULT_GROUND_TRUTH,
        checkout=arguments.checkout,
        subset=arguments.subset or "val",
        **options,
    )
    return conclude(result, arguments, f"{official_text(result)}\n\n{_additions(result)}")
