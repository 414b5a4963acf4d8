"""Inputs that the kernels were not tuned to, and the costs round them."""

from functools import partial

import fcpw
import igl
import napf
import numpy as np
import pykdtree.kdtree

import headcore as hc
import peers
from data import count, generated_pair
from harness import Row
from headcore.synthetic import Head
from kernels import neighbour_row, surface_row


def z5_by_tree(truth, prediction):
    partners = pykdtree.kdtree.KDTree(truth).query(truth, 6)[1][:, 1:]
    return np.mean(
        (truth[:, 2:] >= truth[partners, 2]) == (prediction[:, 2:] >= prediction[partners, 2])
    )


def z5_by_argsort(truth, prediction):
    partners = np.argsort(np.square(truth[1:6, None] - truth).sum(2), 1)
    return np.mean(
        (truth[:, 2] >= truth[partners, 2]) == (prediction[:, 2] >= prediction[partners, 2])
    )


def chamfer_by_tree(a, b):
    return sum(
        pykdtree.kdtree.KDTree(x).query(y, sqr_dists=True)[0].mean() for x, y in ((a, b), (b, a))
    )


def surface_rows(rng):
    points, mesh = generated_pair(60_000, 5000, seed=1)
    for job, queries in {
        "on the surface": hc.MeshIndex(mesh).closest(points).points,
        "5 mm of noise": points + rng.normal(0, 5, points.shape),
        "shuffled": rng.permutation(points),
        "filling the box": rng.uniform(-130, 130, points.shape),
        "float32": points.astype(np.float32),
        "strided": np.asfortranarray(points),
        "landmarks": points[:: len(points) // 7][:7],
    }.items():
        yield surface_row("Survey: surface", job, queries, mesh, 2)
    for vertices in (500, 500_000):
        yield surface_row("Survey: surface", "a head", *generated_pair(60_000, vertices, seed=1), 2)
    soup = rng.uniform(-99, 99, (20_000, 1, 3)) + rng.normal(0, 3, (20_000, 3, 3))
    soup = hc.Mesh(soup.reshape(-1, 3), np.arange(60_000).reshape(-1, 3))
    yield surface_row("Survey: surface", "a triangle soup", points, soup, 2)
    theirs = peers.surface(points, mesh)
    yield Row(
        "Survey: surface",
        "with faces, points and weights",
        lambda: hc.MeshIndex(mesh).closest(points),
        theirs,
        2,
    )

    index, tree, one = hc.MeshIndex(mesh), igl.AABB(), points[:1]
    tree.init(mesh.vertices, mesh.faces)
    scene = peers.fcpw_scene(
        np.asfortranarray(mesh.vertices, "f4"), np.asfortranarray(mesh.faces, "i4")
    )
    single, found = one[0].astype("f4"), fcpw.interaction_3D()
    theirs = {
        "libigl": partial(tree.squared_distance, mesh.vertices, mesh.faces, one),
        "FCPW": lambda: scene.find_closest_point(single, found) and found.d,
    }
    yield Row(
        "Survey: surface", "one query a call, index kept", partial(index.distances, one), theirs, 1
    )


def neighbour_rows(rng):
    points, mesh = generated_pair(60_000, 20_000, seed=1)
    cloud = rng.random((200_000, 3))
    for job, (among, queries, k) in {
        "shuffled": (rng.permutation(mesh.vertices), rng.permutation(points), 1),
        "filling a cube": (cloud[:100_000], cloud[100_000:], 1),
        "filling a cube, k = 8": (cloud[:100_000], cloud[100_000:], 8),
        "2D": (cloud[:100_000, :2].copy(), cloud[100_000:, :2].copy(), 1),
        "float32": (mesh.vertices.astype("f4"), points.astype("f4"), 1),
        "68 landmarks": (cloud[:68], cloud[68:136], 1),
        "k = 16": (mesh.vertices, points, 16),
        "k = 64": (mesh.vertices, points[::4].copy(), 64),
        "k = 256": (mesh.vertices, points[::16].copy(), 256),
    }.items():
        yield neighbour_row("Survey: neighbours", job, among, queries, k, 2)
    for radius in (2, 8):
        ours = partial(lambda r: hc.KDTree(mesh.vertices).query_ball_point(points, r), radius)
        yield Row(
            "Survey: neighbours",
            f"within {radius} mm",
            ours,
            peers.within(mesh.vertices, points, radius),
            2,
        )

    one = points[:1]
    theirs = {
        "pykdtree": partial(pykdtree.kdtree.KDTree(mesh.vertices).query, one),
        "SciPy": partial(peers.scipy_tree(mesh.vertices).query, one),
        "napf": partial(napf.KDT(mesh.vertices).knn_search, one, 1),
    }
    yield Row(
        "Survey: neighbours",
        "one query a call, tree kept",
        partial(hc.KDTree(mesh.vertices).query, one),
        theirs,
        1,
    )


def other_rows(rng):
    for size in (68, 1_000_000):
        a, b = rng.normal(size=(2, size, 3))
        theirs = {
            "libigl": partial(igl.procrustes, a, b, True, False),
            "numpy": partial(peers.umeyama_by_svd, a[None], b[None]),
        }
        yield Row("Survey: Umeyama", f"{count(size)} points", partial(hc.umeyama, a, b), theirs, 2)
    a, b = rng.normal(size=(2, 10_000, 68, 3))
    yield Row(
        "Survey: Umeyama",
        "10k sets of 68",
        partial(hc.umeyama, a, b),
        {"numpy": partial(peers.umeyama_by_svd, a, b)},
        2,
    )
    for size in (3669, 200_000):
        truth = Head.random(rng).mesh(size).vertices
        pair = truth, truth + rng.normal(0, 1, truth.shape)
        theirs = {"pykdtree": partial(z5_by_tree, *pair)}
        yield Row(
            "Survey: Z5", f"neighbours, {count(size)}", partial(hc.z_accuracy, *pair), theirs, 2
        )
        theirs = {"numpy": partial(z5_by_argsort, *pair)}
        yield Row(
            "Survey: Z5",
            f"official, {count(size)}",
            partial(hc.z_accuracy, *pair, partners="dad"),
            theirs,
            2,
        )
        ours = partial(hc.chamfer, *pair, direction="both", squared=True, reduction="mean")
        yield Row(
            "Survey: Chamfer",
            f"both ways, {count(size)}",
            ours,
            {"pykdtree": partial(chamfer_by_tree, *pair)},
            2,
        )


def rows():
    rng = np.random.default_rng(1)
    for part in (surface_rows(rng), neighbour_rows(rng), other_rows(rng)):
        yield from part
