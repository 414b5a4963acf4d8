"""Score predictions by the NoW protocol. Every flag of the official compute_error.py works."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from headcore.cli.check_only import add_check_only, conclude_check
from headcore.cli.common import add_landmark_indices, add_scoring_options, conclude, run_options
from headcore.compat.now import official_folder, write_alignment_meshes, write_official_files
from headcore.evaluate.now import evaluate_now
from headcore.io.files import inside
from headcore.protocols.now import CHALLENGES, IMAGE_LISTS
from headcore.results.result import Result
from headcore.units import MILLIMETRES


def _switch(text: str) -> bool:
    if text.lower() in ("true", "t", "1", "yes", "y", "on"):
        return True
    if text.lower() in ("false", "f", "0", "no", "n", "off", "none", ""):
        return False
    raise ArgumentTypeError(f"expected True or False, got {text!r}")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--predicted_mesh_folder",
        required=True,
        metavar="DIR",
        help="holds SUBJECT/CHALLENGE/IMAGE.obj or .ply",
    )
    add("--dataset_folder", metavar="DIR", help="holds the image list, scans and scans_lmks_onlypp")
    add("--image_set", default="val", choices=IMAGE_LISTS, help="which image list (default: val)")
    add("--imgs_list", metavar="FILE", help="another image list")
    add("--gt_mesh_folder", metavar="DIR", help="the scans, if not in the data set's folder")
    add("--gt_lmk_folder", metavar="DIR", help="their landmarks, if not in the data set's folder")
    add(
        "--error_out_path",
        metavar="DIR",
        help="for the official files (default: PREDICTIONS/results)",
    )
    add(
        "--method_identifier",
        default="RECON",
        metavar="NAME",
        help="starts their names (default: RECON)",
    )
    for flag, effect in (
        ("--metrical_evaluation", "keep the predictions' size"),
        ("--check_alignment", "write aligned meshes"),
    ):
        add(
            flag,
            nargs="?",
            type=_switch,
            const=True,
            default=False,
            metavar="True|False",
            help=effect,
        )
    add("--predicted_mesh_unit", default="m", choices=MILLIMETRES, help="if metrical (default: m)")
    add(
        "--challenge",
        default="",
        choices=("", *CHALLENGES),
        metavar="NAME",
        help=f"only one of {', '.join(CHALLENGES)}",
    )
    add(
        "--check_alignment_output_dir",
        default="check_alignment_outs",
        metavar="DIR",
        help="for those meshes",
    )
    add("--nproc", type=int, metavar="N", help="the official name of --workers")
    add_landmark_indices(parser)
    add_check_only(parser)
    add_scoring_options(parser, meshes=True)


def _shared(arguments: Namespace) -> dict[str, Any]:
    """Return the arguments that scoring and checking both take."""
    options = run_options(arguments)
    if arguments.nproc is not None:
        options["workers"] = max(arguments.nproc, 1)
    return {
        "dataset": arguments.dataset_folder,
        "predictions": arguments.predicted_mesh_folder,
        "metrical": arguments.metrical_evaluation,
        "unit": arguments.predicted_mesh_unit,
        "challenge": arguments.challenge,
        "image_set": arguments.image_set,
        "imgs_list": arguments.imgs_list,
        "landmark_indices": arguments.landmark_indices,
        **options,
    }


def score(arguments: Namespace) -> Result:
    """Score, and write the results folder and the official files."""
    identifier = arguments.method_identifier + "_metrical" * arguments.metrical_evaluation
    official = official_folder(arguments.predicted_mesh_folder, arguments.error_out_path)
    run_name = "_".join(filter(None, [identifier, arguments.challenge])) or "run"
    arguments.out = arguments.out or inside(official, run_name)
    result = evaluate_now(
        gt_mesh_folder=arguments.gt_mesh_folder,
        gt_lmk_folder=arguments.gt_lmk_folder,
        **_shared(arguments),
    )
    if not result.counts["scored"]:
        return result
    path = write_official_files(result, official, identifier, arguments.challenge)
    if arguments.check_alignment:
        write_alignment_meshes(result, arguments.check_alignment_output_dir)
    if not arguments.quiet:
        print(f"Official files: {path} and .meanmedian", file=sys.stderr)
    return result


def run(arguments: Namespace) -> int:
    if arguments.check_only:
        from headcore.evaluate.submissions import check_now

        return conclude_check(check_now(**_shared(arguments)), arguments)
    return conclude(score(arguments), arguments)
