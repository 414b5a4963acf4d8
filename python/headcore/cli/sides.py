"""Options that can be given for the truth, for the prediction, or for both."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from headcore.protocols.pairing import SIDES, Flags


def add_side_options(parser: ArgumentParser, options: dict[str, dict[str, Any]]) -> None:
    """Add --NAME, --truth-NAME and --prediction-NAME for each option."""
    add = parser.add_argument_group("reading the files").add_argument
    for name, details in options.items():
        add(f"--{name}", **details)
        for side in SIDES:
            alone: dict[str, Any] = details | {"help": f"the same, for the {side} alone"}
            add(f"--{side}-{name}", **alone)


def side_values(arguments: Namespace, options: dict[str, Any]) -> dict[str, Any]:
    """Return each option's values: for both sides, and for each alone."""
    given = vars(arguments)
    return {n: Flags(given[n], *(given[f"{side}_{n}"] for side in SIDES)) for n in options}
