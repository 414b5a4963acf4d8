import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

import headcore as hc
from headcore import reference
from headcore.synthetic import Head

# Coordinates reach 150, where one rounding is 3e-14, and each side makes a few dozen.
ROUNDING = 1e-11


def check_closest(points, mesh, tolerance=ROUNDING):
    found = hc.MeshIndex(mesh).closest(points)
    assert_allclose(found.distances, reference.surface_distance(points, mesh), 0, tolerance)
    assert_array_equal(found.distances, hc.surface_distance(points, mesh))
    assert found.barycentric.min() >= 0
    assert_allclose(found.barycentric.sum(1), 1, 0, 1e-14)
    rebuilt = np.einsum("ij,ijk->ik", found.barycentric, mesh.vertices[mesh.faces[found.faces]])
    assert_allclose(rebuilt, found.points, 0, tolerance)
    assert_allclose(np.linalg.norm(found.points - points, axis=1), found.distances, 0, tolerance)


@pytest.mark.parametrize("triangles", [1, 8, 9, 24, 25, 32, 33, 193, 700])
@pytest.mark.parametrize("queries", [1, 9, 64, 65, 97, 300])
def test_soups_match_the_twin(simd_target, triangles, queries):
    rng = np.random.default_rng([triangles, queries])
    mesh = hc.Mesh(rng.uniform(-100, 100, (25, 3)), rng.integers(0, 25, (triangles, 3)))
    check_closest(rng.uniform(-150, 150, (queries, 3)), mesh)


def test_a_head_matches_the_twin_down_to_the_closest_point(simd_target):
    rng = np.random.default_rng(0)
    mesh, points = Head.random(rng).mesh(900), Head.random(rng).mesh(400).vertices
    check_closest(points, mesh)
    ours, twin = hc.MeshIndex(mesh).closest(points), reference.MeshIndex(mesh).closest(points)
    assert_allclose(ours.points, twin.points, 0, 1e-9)
    same = ours.faces == twin.faces
    assert same.mean() > 0.5
    assert_allclose(ours.barycentric[same], twin.barycentric[same], 0, 1e-9)


# Small whole numbers make ties, repeated corners and collinear triangles common.
@given(
    vertices=arrays(np.int8, (6, 3), elements=st.integers(-3, 3)),
    faces=arrays(np.int8, st.tuples(st.integers(1, 40), st.just(3)), elements=st.integers(0, 5)),
    seed=st.integers(0, 99),
)
def test_degenerate_meshes_match_the_twin_on_every_target(vertices, faces, seed):
    points = np.random.default_rng(seed).integers(-8, 9, (70, 3)) / 2
    before = hc.simd_target()
    try:
        for target in hc.simd_targets():
            hc.set_simd_target(target)
            check_closest(points, hc.Mesh(vertices, faces), 1e-13)
    finally:
        hc.set_simd_target(before)


def test_threads_and_presorting_change_no_bit(simd_target):
    mesh, points = Head().mesh(2000), Head.random(np.random.default_rng(1)).mesh(20_000).vertices
    index = hc.MeshIndex(mesh)
    for other in (index.closest(points, workers=3), index.closest(hc.SortedPoints(points), -1)):
        for ours, theirs in zip(index.closest(points), other, strict=True):
            assert_array_equal(ours, theirs)


# A one-off call keeps 2**14 triangles at a time, until it has had to make too many again.
@pytest.mark.parametrize("triangles", [2**14, 2**14 + 1, 2**15 - 1, 70_000])
@pytest.mark.parametrize("queries", [300, 6000])
def test_one_call_on_a_large_mesh_gives_the_bits_of_an_index(simd_target, triangles, queries):
    head = Head().mesh(triangles // 2 + 1000)
    mesh = hc.Mesh(head.vertices, head.faces[:triangles])
    assert len(mesh.faces) == triangles
    points = np.random.default_rng(0).uniform(-100, 100, (queries, 3))
    found = hc.surface_distance(points, mesh)
    assert_array_equal(found, hc.MeshIndex(mesh).distances(points))
    assert_allclose(found[:5], reference.surface_distance(points[:5], mesh), 0, ROUNDING)
    assert hc.surface_distance(mesh.vertices[mesh.faces].mean(1), mesh).max() < ROUNDING


@pytest.mark.parametrize("queries", [20, 3000])
def test_points_that_are_near_every_triangle_of_a_large_mesh(simd_target, queries):
    head = Head().mesh(10_000)
    rays = head.vertices - head.vertices.mean(0)
    ball = hc.Mesh(rays / np.linalg.norm(rays, axis=1, keepdims=True), head.faces)
    points = np.random.default_rng(0).normal(0, 1e-3, (queries, 3))
    assert len(ball.faces) > 2**14
    assert_array_equal(hc.surface_distance(points, ball), hc.MeshIndex(ball).distances(points))


def test_a_mesh_is_at_no_distance_from_itself(simd_target):
    mesh = Head().mesh(3000)
    assert hc.surface_distance(mesh.vertices, mesh).max() < 1e-13


def test_weights_are_exactly_zero_across_an_edge():
    index = hc.MeshIndex(hc.Mesh([[0, 0, 0], [4, 0, 0], [0, 4, 0]], [[0, 1, 2]]))
    weights = index.closest([[2, -1, 1], [3, 3, 0], [-1, -1, 5], [9, 0, 0]]).barycentric
    assert_array_equal(weights == 0, [[0, 0, 1], [1, 0, 0], [0, 1, 1], [1, 0, 1]])


def test_no_queries_give_no_distances():
    assert hc.surface_distance(np.empty((0, 3)), Head().mesh(50)).shape == (0,)


@pytest.mark.parametrize(
    ("points", "vertices", "faces", "message"),
    [
        ([[0, 0, 0], [0, np.nan, 0]], np.eye(3), [[0, 1, 2]], "row 1 is not finite"),
        ([[1e200, 0, 0]], np.eye(3), [[0, 1, 2]], "overflow"),
        (np.zeros((3, 5)), np.eye(3), [[0, 1, 2]], r"pass points\.T"),
        ([[0, 0, 0]], np.eye(3), [[1, 2, 3]], "indices start at 0"),
        ([[0, 0, 0]], np.eye(3), [[0, 1, -1]], "out of range"),
        ([[0, 0, 0]], np.eye(3), [[0, 1, 1.5]], "whole numbers"),
        ([[0, 0, 0]], np.eye(3), [[0, 1, 2, 0]], r"shape \(m, 3\)"),
        ([[0, 0, 0]], np.eye(3), None, "no faces"),
        ([[0, 0, 1j]], np.eye(3), [[0, 1, 2]], "real numbers"),
        ([[0, 0, 0], [0]], np.eye(3), [[0, 1, 2]], "rectangular"),
    ],
)
def test_bad_input_is_named(points, vertices, faces, message):
    with pytest.raises(ValueError, match=message):
        hc.surface_distance(points, hc.Mesh(vertices, faces))
