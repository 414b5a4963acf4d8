"""Find B - A on the items that both runs scored, with a bootstrap confidence interval."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from headcore.results.compare import compare


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    for run_name in "ab":
        add(
            run_name,
            metavar=run_name.upper(),
            help="a results folder, or an official NoW .npy file",
        )
    add("--metric", action="append", help="repeatable (default: the headline metrics)")
    add("--by", metavar="LABEL", help="what to resample (default: subject, sequence, or else item)")
    add("--confidence", type=float, default=0.95, metavar="SHARE", help="(default: 0.95)")
    add("--seed", type=int, default=0, metavar="N", help="(default: 0)")
    add("--moved", type=int, default=10, metavar="N", help="items to list (default: 10)")
    add("--json", action="store_true", help="print JSON in place of the tables")


def run(arguments: Namespace) -> int:
    options = {name: getattr(arguments, name) for name in ("by", "confidence", "seed", "moved")}
    found = compare(arguments.a, arguments.b, metrics=arguments.metric, **options)
    print(json.dumps(found.summary(), indent=1) if arguments.json else found)
    return 0
