"""Denoise 3D landmarks, of one scan or a whole sequence, with a fitted landmark model."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

import numpy as np

from headcore.io.landmark_sets import check_not_an_input, read_shapes, write_landmarks
from headcore.landmarking.model import LandmarkModel
from headcore.protocols.landmark_scans import scans_of


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", help="a file from `headcore landmark-model`")
    add("landmarks", help="one landmark file, a folder of them, a table, or a .npy or .npz file")
    add(
        "--out", required=True, metavar="FILE", help=".npz (keeps ids), .npy, or .txt for one shape"
    )
    add("--regions", metavar="A,B", help="move only these, such as eyes,nose,mouth")
    add("--snap", metavar="PATH", help="put them on this scan, or on a folder's, one per shape")
    add("--array", metavar="NAME", help="the array of an .npz file")
    add("--allow-missing", action="store_true", help="exit with 0 though points stay missing")


def run(arguments: Namespace) -> int:
    inputs = [arguments.model, arguments.landmarks, arguments.snap]
    check_not_an_input(arguments.out, filter(None, inputs))
    model = LandmarkModel.load(arguments.model)
    records, _, single = read_shapes(arguments.landmarks, arguments.array)
    surface = scans_of(records, arguments.snap) if arguments.snap else None
    shapes = model.denoise(records.values, arguments.regions, surface)
    write_landmarks(
        arguments.out, shapes[0] if single else shapes, None if single else records.names
    )
    print(f"{len(shapes)} denoised, written to {arguments.out}.")
    before, after = (int(np.isnan(each).any(2).sum()) for each in (records.values, shapes))
    if before:
        print(f"{before - after} missing points filled in, {after} still missing.", file=sys.stderr)
    return 1 if after and not arguments.allow_missing else 0
