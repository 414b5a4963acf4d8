"""Carry 2D landmarks from a scan's texture image onto its mesh, through the UV map."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from headcore.io.landmark_sets import check_not_an_input, write_landmarks
from headcore.io.landmarks import read_landmarks
from headcore.io.meshes import read_mesh
from headcore.landmarking import lift

_REPORTS = {
    lift.OUTSIDE: "outside the UV map",
    lift.OVERLAP: "where charts of the UV map overlap",
    lift.MISSING: "missing from the input",
}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("mesh", help="an OBJ file with texture coordinates")
    add("landmarks", help="a file of 2D points in the texture image")
    add("--out", required=True, metavar="FILE", help="the 3D points: .txt, .npy or .npz")
    size = parser.add_mutually_exclusive_group(required=True).add_argument
    size("--image-size", type=int, nargs=2, metavar=("WIDTH", "HEIGHT"), help="of the texture")
    size("--uv", action="store_true", help="the points are UV coordinates, not pixels")
    add(
        "--pixels",
        choices=lift.PIXEL_RULES,
        default="centre",
        help="u = (x + 0.5) / width (centre, the default) or x / (width - 1) (corner, as Menpo)",
    )
    add("--allow-missing", action="store_true", help="exit with 0 though points are not lifted")


def run(arguments: Namespace) -> int:
    check_not_an_input(arguments.out, [arguments.mesh, arguments.landmarks])
    points, mesh = read_landmarks(arguments.landmarks), read_mesh(arguments.mesh, uvs=True)
    lifted = lift.lift_landmarks(points, mesh, arguments.image_size, pixels=arguments.pixels)
    write_landmarks(arguments.out, lifted.points)
    done = lifted.statuses.count(lift.OK)
    print(f"{done} of {len(points)} points lifted to {arguments.out}.")
    for status, words in _REPORTS.items():
        if rows := [str(row) for row, each in enumerate(lifted.statuses) if each == status]:
            print(f"Written as NaN, {words}: {', '.join(rows)}", file=sys.stderr)
    return 0 if done == len(points) or (arguments.allow_missing and done) else 1
