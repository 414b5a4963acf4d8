"""Score predictions by the FG2018 protocol, from a pairs file or the official folders."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from headcore.cli.common import add_landmark_indices, add_scoring_options, conclude, run_options
from headcore.compat.fg2018 import write_distance_files
from headcore.evaluate.fg2018 import evaluate_fg2018
from headcore.results.text import result_text, scores_text

_BY_IMAGE = ["mean_of_means", "std_of_means", "mean_of_rmses", "std_of_rmses"]


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source",
        metavar="PAIRS.csv|DATASET",
        help="a pairs file, or the folder with F_3D_N and M_3D_N",
    )
    add(
        "predictions",
        nargs="?",
        metavar="PREDICTIONS",
        help="with DATASET: the folder with HQ and LQ",
    )
    add("--annotations", metavar="DIR", help="the .lnd files, if not in DATASET/annotations")
    add("--distance-files", metavar="DIR", help="write the official NAME_distances.txt files here")
    add_landmark_indices(parser)
    add_scoring_options(parser, meshes=True)


def run(arguments: Namespace) -> int:
    result = evaluate_fg2018(
        arguments.source,
        arguments.predictions,
        annotations=arguments.annotations,
        landmark_indices=arguments.landmark_indices,
        **run_options(arguments),
    )
    if arguments.distance_files:
        write_distance_files(result, arguments.distance_files)
    text = (
        "Over images (the 2018 paper's 3D-RMSE is mean_of_means)\n"
        f"{scores_text(result, _BY_IMAGE)}\n\nPooled over vertices\n{result_text(result)}"
    )
    return conclude(result, arguments, text)
