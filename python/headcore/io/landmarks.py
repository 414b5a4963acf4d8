"""Landmark files."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, NoReturn
from xml.parsers import expat

import numpy as np

from headcore.arrays import Floats, as_floats
from headcore.io.files import PathLike, check_size, read_text, reading
from headcore.io.ljson import read_ljson
from headcore.io.number_rows import MAX_BYTES, parse_rows, read_number_rows, without_row_numbers
from headcore.io.numpy_files import read_npy
from headcore.metrics.schemes import SCHEMES

LANDMARK_SUFFIXES = (".npy", ".txt", ".csv", ".pp", ".lnd", ".pts", ".ljson")


def as_landmarks(values: Any, name: str = "landmarks") -> Floats:
    """Return one set of points as (n, 2) or (n, 3), from that shape or its transpose."""
    points = as_floats(values, name)
    while points.ndim > 2 and len(points) == 1:
        points = points[0]
    if points.ndim == 2 and points.shape[1] > 3 and len(points) in (2, 3):
        points = np.ascontiguousarray(points.T)
    if points.ndim != 2 or points.shape[1] not in (2, 3):
        raise ValueError(f"{name} must have shape (n, 3) or (n, 2), got {np.shape(values)}")
    return points


def _read_picked_points(path: PathLike) -> Floats:
    points = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        if tag.lower() == "point":
            given = {name.lower(): value for name, value in attributes.items()}
            try:
                points.append([float(given[axis].replace(",", ".")) for axis in "xyz"])
            except (KeyError, ValueError):
                line = parser.CurrentLineNumber
                raise ValueError(f"line {line}: a point needs the numbers x, y and z") from None

    def refuse_entity(*_: Any) -> NoReturn:
        raise ValueError(f"line {parser.CurrentLineNumber}: XML entities are not allowed")

    check_size(path, MAX_BYTES)
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EntityDeclHandler = start, refuse_entity
    try:
        parser.Parse(Path(path).read_bytes().lstrip(), True)
    except (expat.ExpatError, LookupError) as error:
        raise ValueError(f"it is not valid XML: {error}") from None
    if not points:
        raise ValueError("it has no <point> elements")
    return np.array(points)


def _read_text(path: PathLike) -> Floats:
    values, names = read_number_rows(path)
    axes = [re.sub(r"_?[(\[].*", "", name) for name in names]  # "x (mm)" is x
    if axes.count("x") == axes.count("y") == 1:
        return values[:, [axes.index(axis) for axis in "xyz" if axis in axes]]
    # Up to three rows may each be a coordinate, of as many points as a scheme has.
    values = without_row_numbers(values, (2, 3) if len(values) > 3 else SCHEMES)
    if Path(path).suffix.lower() == ".lnd" and values.shape[1] == 4:
        return values[:, 1:]
    return values.reshape(-1, 3) if values.size in (21, 153, 204) and 1 in values.shape else values


def _read_pts(path: PathLike) -> Floats:
    text = read_text(path, MAX_BYTES)
    head, opened, rest = text.partition("{")
    if not opened:
        return _read_text(path)
    body, closed, _ = rest.partition("}")
    if not closed:
        raise ValueError("it has no closing brace; is it cut short?")
    points = parse_rows("\n" * head.count("\n") + body).numbers.values
    promised = re.search(r"n_points\s*:\s*(\d{1,9})", head, re.IGNORECASE)
    if promised and int(promised[1]) != len(points):
        raise ValueError(f"n_points is {promised[1]}, but {len(points)} points follow")
    return points


def pixel_origin(path: PathLike) -> int | None:
    """Return the number that a file's format gives the first pixel, or None if it does not say."""
    return {".pts": 1, ".ljson": 0}.get(Path(path).suffix.lower())


def read_points(path: PathLike, group: str | None = None) -> Floats:
    """Read one set of landmarks as `read_landmarks` does, but counting pixels as the file does."""
    suffix = Path(path).suffix.lower()
    with reading(path):
        if suffix not in LANDMARK_SUFFIXES:
            raise ValueError(f"a landmark file must end in one of {', '.join(LANDMARK_SUFFIXES)}")
        reader = {".npy": read_npy, ".pp": _read_picked_points, ".pts": _read_pts}.get(suffix)
        points = read_ljson(path, group) if suffix == ".ljson" else (reader or _read_text)(path)
        return as_landmarks(points, "the landmarks").copy()


def read_landmarks(path: PathLike, *, group: str | None = None) -> Floats:
    """Read one set of landmarks as float64 of shape (n, 3) or (n, 2), x first.

    The extension gives the format: iBUG's ``.pts``, Menpo's ``.ljson``, MeshLab's ``.pp``,
    ``.npy``, or text (``.txt``, ``.csv``, ``.lnd``) with a point a row. A missing point is NaN.
    The pixels of a 2D ``.pts`` count from 1, and are returned counting from 0. A labelled
    ``.ljson`` is put in iBUG order, and `group` chooses among its groups.
    """
    points = read_points(path, group)
    return points - (pixel_origin(path) or 0) if points.shape[1] == 2 else points
