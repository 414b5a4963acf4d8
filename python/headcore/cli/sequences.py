"""Score 4D sequences with one topology: vertex error, lip vertex error, FDD and acceleration."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from headcore.cli.common import add_scoring_options, conclude
from headcore.cli.sides import add_side_options, side_values
from headcore.evaluate.sequences import evaluate_sequences

_READING = {"array": {"metavar": "PATTERN", "help": "the arrays of an .npz file, such as 'gt_*'"}}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("truth", help="a .npy or .npz file, or a folder of them or of folders of meshes")
    add("prediction", help="likewise")
    add("--lips", metavar="FILE", help="the indices of the lip vertices")
    add("--upper", metavar="FILE", help="the indices of the upper-face vertices, for FDD")
    add("--neutral", "--template", metavar="PATH", help="the mesh at rest, or one per subject")
    add("--trim", action="store_true", help="cut sequences of unequal length to the shorter")
    add("--labels", metavar="CSV", help="a table of ids and labels to group by")
    add_side_options(parser, _READING)
    add_scoring_options(parser)


def run(arguments: Namespace) -> int:
    plain = ("lips", "upper", "neutral", "trim", "labels", "out", "workers")
    result = evaluate_sequences(
        arguments.truth,
        arguments.prediction,
        progress=not arguments.quiet,
        **{name: getattr(arguments, name) for name in plain},
        **side_values(arguments, _READING),
    )
    return conclude(result, arguments)
