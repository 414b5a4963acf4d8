"""Score head poses: per-angle MAE, geodesic error, Frobenius error and MAEV."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from headcore.cli.common import add_scoring_options, conclude
from headcore.cli.sides import add_side_options, side_values
from headcore.evaluate.pose import evaluate_pose
from headcore.metrics.pose import ANGLE_RULES, SIDES
from headcore.metrics.rotations import FRAMES
from headcore.protocols.pose import CAMERAS, PROTOCOLS, UNITS

_READING: dict[str, dict[str, Any]] = {
    "array": {"metavar": "NAME", "help": "the array of an .npz file"},
    "order": {"metavar": "A,B,C", "help": "the order of unnamed columns, such as pitch,yaw,-roll"},
    "frame": {"choices": FRAMES, "help": "the convention of the poses (default: aflw)"},
    "unit": {"choices": UNITS, "help": "the unit of the angles (default: degrees)"},
}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("truth", help="a table, a .npy or .npz file, or an AFLW2000-3D or BIWI folder")
    add("prediction", help="likewise")
    add("--protocol", choices=PROTOCOLS, type=str.lower, help="default: score every item")
    add(
        "--angle-error",
        choices=ANGLE_RULES,
        default="shortest",
        help="each angle's shortest arc (default), its plain difference as in old tables, or its "
        "shortest arc from the nearest triple of the same rotation",
    )
    add("--align", action="store_true", help="also score without the mean offset between frames")
    add("--align-side", choices=SIDES, help="where the offset acts (default: camera)")
    add("--align-by", metavar="LABEL", help="an offset per value of this label, or one for 'all'")
    add("--camera", choices=CAMERAS, default="depth", help="for a BIWI folder (default: depth)")
    add("--labels", metavar="CSV", help="a table of ids and labels to group by")
    add_side_options(parser, _READING)
    add_scoring_options(parser)


def run(arguments: Namespace) -> int:
    plain = ("protocol", "angle_error", "align_by", "camera", "labels", "out", "workers")
    result = evaluate_pose(
        arguments.truth,
        arguments.prediction,
        align=arguments.align_side or arguments.align,
        **{name: getattr(arguments, name) for name in plain},
        **side_values(arguments, _READING),
    )
    return conclude(result, arguments)
