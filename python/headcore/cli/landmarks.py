"""Score facial landmarks: NME, AUC and failure rate in images, or millimetres on scans."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from headcore.cli.common import add_scoring_options, conclude
from headcore.cli.sides import add_side_options, side_values
from headcore.evaluate.landmarks import evaluate_landmarks
from headcore.metrics.landmarks import NORMALISERS
from headcore.protocols.landmark_scores import precision_name
from headcore.protocols.landmarks import AXES, PROTOCOLS, SCHEME_NAMES
from headcore.results.result import Result
from headcore.results.text import result_text, text_table
from headcore.units import MILLIMETRES

_READING: dict[str, dict[str, Any]] = {
    "array": {"metavar": "NAME", "help": "the array of an .npz file, or the group of .ljson files"},
    "axes": {"choices": AXES, "help": "the order of image axes in arrays and text (default: xy)"},
    "origin": {"type": int, "choices": (0, 1), "help": "the number of the first pixel"},
    "unit": {"choices": list(MILLIMETRES), "help": "the unit on scans (default: mm)"},
}


def radii(text: str) -> list[float]:
    return [float(word) for word in text.split(",")]


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "truth", help="a folder of landmark files, a table, a .npy or .npz file, or one item's file"
    )
    add("prediction", help="likewise")
    add("--protocol", choices=PROTOCOLS, type=str.lower, help="default: scans for 3D, else NME")
    add(
        "--normaliser",
        "--normalizer",
        metavar="NAME",
        help=f"{', '.join(NORMALISERS)}, two point indices such as 60,72, or a column of the truth",
    )
    add("--threshold", type=float, metavar="PERCENT", help="for AUC and failures (8; 7 with box)")
    add("--radii", type=radii, metavar="R,R", help="for the precision rate on scans, in mm")
    add("--points", type=int, choices=(68, 51, 7), help="score only this subset")
    add("--scheme", choices=SCHEME_NAMES, help="what 68 or 51 points are (default: check)")
    add("--yaw", metavar="NAME", help="the truth's column of yaws in degrees, for the yaw bins")
    add("--labels", metavar="CSV", help="a table of ids and labels to group by")
    add_side_options(parser, _READING)
    add_scoring_options(parser)


def _text(result: Result) -> str:
    limits = result.settings.get("radii") if result.overall else None
    if not limits:
        return result_text(result)
    rates = [f"{result.overall[precision_name(radius)]:.2f}" for radius in limits]
    table = text_table([["radius, mm", *map("{:g}".format, limits)], ["points within, %", *rates]])
    return result_text(result).replace("\n\n", f"\n\n{table}\n\n", 1)


def run(arguments: Namespace) -> int:
    plain = "protocol normaliser threshold radii points scheme yaw labels out workers"
    result = evaluate_landmarks(
        arguments.truth,
        arguments.prediction,
        **{name: getattr(arguments, name) for name in plain.split()},
        **side_values(arguments, _READING),
    )
    return conclude(result, arguments, _text(result))
