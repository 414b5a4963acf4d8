"""Score predicted meshes against scans: a pairs file, two folders matched by name, or two files."""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from headcore.cli.common import add_landmark_indices, add_scoring_options, conclude, run_options
from headcore.evaluate.scans import evaluate_scans
from headcore.protocols.scans.settings import CHOICES, ScanSettings


def _region(text: str) -> tuple[str, str]:
    name, _, path = text.partition("=")
    if not name or not path:
        raise ArgumentTypeError(f"expected NAME=FILE, got {text!r}")
    return name, path


def _numbers(text: str) -> list[float]:
    return [float(word) for word in text.split(",")]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "scans", metavar="PAIRS.csv|SCANS", help="a pairs file, a folder of scans, or one scan"
    )
    parser.add_argument(
        "predictions", nargs="?", metavar="PREDICTIONS", help="a folder of meshes, or one mesh"
    )
    for side in ("scan", "mesh"):
        parser.add_argument(
            f"--{side}-landmarks", metavar="FILE", help=f"with two files: the {side}'s landmarks"
        )
    group = parser.add_argument_group("settings (lengths in mm)", argument_default=SUPPRESS)

    def add(name: str, text: str, **more: Any) -> None:
        choices: dict[str, Any] = {"choices": CHOICES[name]} if name in CHOICES else {}
        group.add_argument(f"--{name.replace('_', '-')}", help=text, **(choices | more))

    add("crop", "the part of the scan that counts (default: none, which keeps all)")
    add("crop_factor", "of the landmark sphere (default: 1.4)", type=float, metavar="F")
    add("crop_radius", "of the fixed ball (default: 95)", type=float, metavar="MM")
    add(
        "crop_landmark", "its centre, counted from 0 (default: the nose tip)", type=int, metavar="N"
    )
    add("crop_mask", "scan vertices to keep: a file, or a folder with one per scan", metavar="PATH")
    add("align", "by landmarks (default: similarity if predictions have any, else none)")
    add("reflection", "let that fit mirror the prediction", action="store_true")
    add("landmarks", "which of 51 or 68 to fit (default: seven)")
    add("refine", "scan-to-surface refinement (default: none)")
    add(
        "trim", "share of farthest points that it ignores (default: 0)", type=float, metavar="SHARE"
    )
    add("direction", "whose vertices are measured (default: scan-to-mesh)")
    add("to", "what they are measured to (default: surface)")
    add("percentiles", "also give these", type=_numbers, metavar="P,P")
    add("thresholds", "give precision, recall and F-score at these", type=_numbers, metavar="MM,MM")
    add("normals", "give normal consistency", action="store_true")
    add(
        "region",
        "score a vertex mask apart; repeatable",
        type=_region,
        action="append",
        metavar="NAME=FILE",
    )
    add("regions_on", "whose vertices the masks index (default: mesh)")
    add("scan_unit", "(default: mm)")
    add("mesh_unit", "(default: the scan's)")
    add_landmark_indices(parser)
    add_scoring_options(parser, meshes=True)


def run(arguments: Namespace) -> int:
    given = {k: v for k, v in vars(arguments).items() if k in ScanSettings.__dataclass_fields__}
    regions = getattr(arguments, "region", [])
    if len(dict(regions)) < len(regions):
        raise ValueError("two regions have the same name")
    result = evaluate_scans(
        arguments.scans,
        arguments.predictions,
        ScanSettings(**given, regions=dict(regions)),
        scan_landmarks=arguments.scan_landmarks,
        mesh_landmarks=arguments.mesh_landmarks,
        **run_options(arguments),
    )
    return conclude(result, arguments)
