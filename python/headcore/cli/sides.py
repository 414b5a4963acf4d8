"""Options that can be given for the truth, for the prediction, or for both."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from headcore.protocols.pairing import SIDES


def add_side_options(parser: ArgumentParser, options: dict[str, dict[str, Any]]) -> None:
    """Add --NAME, --truth-NAME and --prediction-NAME for each option."""
    add = parser.add_argument_group("reading the files").add_argument
    for name, details in options.items():
        add(f"--{name}", **details)
        for side in SIDES:
            alone: dict[str, Any] = details | {"help": f"the same, for the {side} alone"}
            add(f"--{side}-{name}", **alone)


def side_values(arguments: Namespace, options: dict[str, Any]) -> dict[str, Any]:
    """Return each option's pair of values."""
    given = vars(arguments)
    return {
        name: tuple(
            given[name] if given[f"{side}_{name}"] is None else given[f"{side}_{name}"]
            for side in SIDES
        )
        for name in options
    }
