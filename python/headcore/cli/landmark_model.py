"""Fit a PCA model of 3D landmark shapes, for `headcore denoise`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from headcore.io.landmark_sets import check_not_an_input, read_shapes
from headcore.io.landmarks import read_landmarks
from headcore.landmarking.model import LandmarkModel


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("shapes", help="a folder of landmark files, a table, or a .npy or .npz file")
    add("--out", required=True, metavar="FILE", help="the model to write, an .npz file")
    add("--components", type=int, default=30, metavar="N", help="how many to keep (default: 30)")
    add("--template", metavar="FILE", help="the shape to align to (default: the first)")
    add("--array", metavar="NAME", help="the array of an .npz file")


def run(arguments: Namespace) -> int:
    check_not_an_input(arguments.out, filter(None, [arguments.shapes, arguments.template]))
    shapes = read_shapes(arguments.shapes, arguments.array).records.values
    template = read_landmarks(arguments.template) if arguments.template else None
    model = LandmarkModel.fit(shapes, arguments.components, template)
    model.save(arguments.out)
    print(f"{model} from {len(shapes)} shapes, written to {arguments.out}.")
    return 0
