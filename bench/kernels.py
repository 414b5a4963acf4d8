"""The kernels on the jobs that they were designed for. Each time includes building the index."""

from functools import partial

import igl
import numpy as np

import headcore as hc
import peers
from data import count, generated_pair, head_pairs
from harness import Row
from headcore.synthetic import Head


def surface_row(group, job, points, mesh, target):
    sizes = f"{count(len(points))} points, {count(len(mesh.faces))} triangles"
    ours = partial(hc.surface_distance, points, mesh)
    return Row(group, f"{sizes}, {job}", ours, peers.surface(points, mesh), target)


def neighbour_row(group, job, points, queries, k, target):
    sizes = f"{count(len(queries))} among {count(len(points))}"
    theirs = peers.neighbours(points, queries, k)
    return Row(
        group, f"{sizes}, {job}", lambda: hc.KDTree(points).query(queries, k), theirs, target
    )


def rows():
    rng = np.random.default_rng(0)
    for dense in (False, True):
        for name, points, mesh in head_pairs(dense):
            yield surface_row("Surface distance", name, points, mesh, 10 if dense else 12)
    for dense in (False, True):
        for name, points, mesh in list(head_pairs(dense))[:2]:
            queries = points if dense else points[:: len(points) // 2000].copy()
            yield neighbour_row("Nearest point", name, mesh.vertices, queries, 1, 5)
            yield neighbour_row("5 nearest", name, mesh.vertices, queries, 5, 2)

    points, mesh = generated_pair(100_000, 5000)
    cloud, huge = rng.random((1_000_000, 3)), Head().mesh(10_000_000).vertices
    yield neighbour_row("Awkward nearest", "scattered", cloud, rng.random((1000, 3)), 1, 2)
    yield neighbour_row("Awkward nearest", "1 m away", mesh.vertices, points + 600, 1, 2)
    yield neighbour_row("Awkward nearest", "tiny", cloud[:7], cloud[7:14], 1, 2)
    yield neighbour_row("Awkward nearest", "a head", huge, points, 1, 2)
    yield surface_row("Awkward surface", "scattered", rng.uniform(-150, 150, (1000, 3)), mesh, 2)
    yield surface_row("Awkward surface", "1 m away", points + 600, mesh, 2)
    yield surface_row("Awkward surface", "tiny", cloud[:7], Head().mesh(16), 2)
    yield surface_row("Awkward surface", "a head", huge + 0.5, Head().mesh(5000), 2)

    source, target = rng.normal(size=(2, 100_000, 7, 3))
    one = source[0], source[0] * 3 + target[0] / 9
    theirs = {"libigl": lambda: igl.procrustes(*one, True, False)}
    yield Row("Umeyama", "one call, 7 points", lambda: hc.umeyama(*one), theirs, 2)
    theirs = {"numpy's SVD": lambda: peers.umeyama_by_svd(source, target)}
    yield Row("Umeyama", "100k sets of 7 points", lambda: hc.umeyama(source, target), theirs, 8)
