import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import headcore as hc
from headcore import reference
from headcore.synthetic import Head, random_pose


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("reflection", [True, False])
@pytest.mark.parametrize(
    "shapes",
    [((7, 3), (7, 3), None), ((200, 3), (200, 3), (200,)), ((40, 9, 3), (40, 9, 3), (40, 9)),
     ((40, 9, 3), (9, 3), (9,)), ((9, 3), (9, 3), (5, 9)), ((1, 3, 3), (3, 3), None)],
)  # fmt: skip
def test_fits_match_the_twin(simd_target, scale, reflection, shapes):
    rng = np.random.default_rng(1)
    source, target = rng.normal(size=shapes[0]), rng.normal(3, 2, shapes[1])
    weights = shapes[2] and rng.uniform(0.1, 2, shapes[2])
    ours, twin = (m.umeyama(source, target, scale, reflection, weights) for m in (hc, reference))
    assert_allclose(ours.matrix, twin.matrix, 0, 1e-11)  # unrelated sets are poorly conditioned


@given(seed=st.integers(0, 9999), exponent=st.integers(-100, 100), mirror=st.booleans())
def test_a_known_transform_is_recovered_at_any_scale(seed, exponent, mirror):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(6, 3)) * 10.0**exponent
    rotation = random_pose(rng, 120, 0).rotation * (-1 if mirror else 1)
    known = hc.Similarity(rng.uniform(0.1, 10), rotation, points[0])
    fit = hc.umeyama(points, known.apply(points), reflection=mirror)
    assert fit.scale == pytest.approx(known.scale, rel=1e-12)
    assert_allclose(fit.rotation, rotation, 0, 1e-12)


def test_a_batch_equals_its_single_fits_on_any_number_of_threads(simd_target):
    source, target = np.random.default_rng(2).normal(size=(2, 2500, 7, 3))
    batch = hc.umeyama(source, target, workers=3)
    assert_array_equal(batch.matrix, hc.umeyama(source, target).matrix)
    assert_array_equal(batch.matrix[1234], hc.umeyama(source[1234], target[1234]).matrix)


def test_a_point_without_weight_plays_no_part():
    source, target = np.random.default_rng(3).normal(size=(2, 6, 3))
    target[0] = 1e9
    fit = hc.umeyama(source, target, weights=[0, 1, 1, 1, 1, 1])
    assert_allclose(fit.matrix, hc.umeyama(source[1:], target[1:]).matrix, 0, 1e-13)


def test_a_flat_set_is_turned_rather_than_mirrored():
    flat = np.random.default_rng(4).normal(size=(8, 3)) * [1, 1, 0]
    assert np.linalg.det(hc.umeyama(flat, flat * [-1, 1, 1], reflection=True).rotation) > 0


@pytest.mark.parametrize("shape", [(7, 3), (4, 7, 3)])
def test_transforms_invert_and_compose(shape):
    source, target = np.random.default_rng(5).normal(size=(2, *shape))
    fit = hc.umeyama(source, target)
    assert_allclose(fit.inverse().apply(fit.apply(source)), source, 0, 1e-13)
    assert_allclose((fit @ fit).apply(source), fit.apply(fit.apply(source)), 0, 1e-13)
    moved = source @ fit.matrix[..., :3, :3].swapaxes(-1, -2) + fit.matrix[..., None, :3, 3]
    assert_allclose(fit.apply(source), moved, 0, 1e-13)


@pytest.mark.parametrize(
    ("source", "weights", "message"),
    [
        (np.ones((4, 3)), None, "coincide"),
        (np.arange(12).reshape(4, 3), None, "collinear"),
        ([np.eye(4, 3), np.ones((4, 3))], None, "set 1: .*coincide"),
        (np.eye(4, 3), [1, 1, 0, 0], "collinear"),
        (np.eye(4, 3), [1, 1, 1, -1], "weights"),
        (np.eye(4, 3), [0, 0, 0, 0], "weights"),
        (np.eye(4, 3), [1, 1], "weights must have shape"),
        (np.eye(5, 3), None, "same number"),
        (np.eye(4, 2), None, "must have shape"),
        (np.full((4, 3), np.inf), None, "source: row 0 is not finite"),
    ],
)
def test_degenerate_input_is_refused(source, weights, message):
    with pytest.raises(ValueError, match=message):
        hc.umeyama(source, np.eye(4, 3), weights=weights)


@pytest.mark.parametrize("scale", [True, False])
def test_refinement_undoes_a_small_move(simd_target, scale):
    rng = np.random.default_rng(6)
    mesh, move = Head.random(rng).mesh(1500), random_pose(rng, 1.5, 1.5, 1.02 if scale else 1)
    scan = move.apply(mesh.vertices[mesh.faces].mean(1))
    found = hc.refine(scan, hc.MeshIndex(mesh), scale)
    assert_allclose(found.transform.matrix, move.matrix, 0, 1e-6)
    assert found.distances.max() < 1e-6


def test_refinement_reports_the_distances_at_its_transform_on_any_number_of_threads(simd_target):
    rng = np.random.default_rng(7)
    mesh, scan = Head.random(rng).mesh(1500), Head.random(rng).mesh(9000).vertices
    found = hc.refine(scan, hc.MeshIndex(mesh))
    moved = hc.Mesh(found.transform.apply(mesh.vertices), mesh.faces)
    assert_allclose(found.distances, hc.surface_distance(scan, moved), 0, 1e-11)
    assert_array_equal(hc.refine(scan, hc.MeshIndex(mesh), workers=3).distances, found.distances)


# Past the rim of a patch the closest point is a corner, which stays closest from pass to pass.
@pytest.mark.parametrize("points", [40, 100, 700])  # one at a time, for two reasons, and in packets
def test_refinement_distances_match_the_twin_where_the_closest_point_does_not_move(
    simd_target, points
):
    rng = np.random.default_rng(points)
    head = Head.random(rng).mesh(3000)
    patch = hc.Mesh(head.vertices, head.faces[head.vertices[head.faces[:, 0], 2] > 0])
    scan = rng.permutation(head.vertices)[:points] + rng.normal(0, 2, (points, 3))
    found = hc.refine(scan, hc.MeshIndex(patch), scale=False)
    moved = hc.Mesh(found.transform.apply(patch.vertices), patch.faces)
    assert found.passes > 3
    assert_allclose(found.distances, reference.surface_distance(scan, moved), 0, 1e-11)


def test_trimming_ignores_hair():
    rng = np.random.default_rng(8)
    mesh, move = Head.random(rng).mesh(1500), random_pose(rng, 1, 1)
    scan = mesh.vertices[mesh.faces].mean(1)
    hair = scan[:, 1] > np.quantile(scan[:, 1], 0.9)
    scan = move.apply(scan + hair[:, None] * [0, 25, 0])
    plain, trimmed = (hc.refine(scan, hc.MeshIndex(mesh), False, trim) for trim in (0, 0.15))
    assert plain.distances[~hair].mean() > 0.5
    assert trimmed.distances[~hair].max() < 1e-4
    assert trimmed.distances[hair].mean() > 10


def test_refinement_copes_with_a_plane_that_fixes_only_three_freedoms():
    floor = hc.Mesh([[-99, -99, 0], [99, -99, 0], [0, 99, 0]], [[0, 1, 2]])
    scan = np.random.default_rng(9).uniform(-9, 9, (200, 3)) * [1, 1, 0] + [0, 0, 2]
    assert hc.refine(scan, hc.MeshIndex(floor)).distances.max() < 1e-6


def test_collinear_points_are_refused_however_many_or_far():
    ends = np.arange(100_000) % 2
    with pytest.raises(ValueError, match="collinear"):
        hc.umeyama(np.outer(ends, [0.1, 0.2, 0.3]), np.outer(ends, [0.7, 0.5, 0.3]))
    line = np.linspace(0, 1, 7)[:, None] * [0.3, 0.5, 0.7] + 1e5
    with pytest.raises(ValueError, match="collinear"):
        hc.umeyama(line, np.random.default_rng(0).normal(size=(7, 3)))


def test_a_million_points_cost_no_digits():
    source, target = np.random.default_rng(0).normal(size=(2, 4, 3))
    many = hc.umeyama(np.tile(source, (250_000, 1)), np.tile(target, (250_000, 1)))
    assert many.scale == pytest.approx(hc.umeyama(source, target).scale, rel=1e-14)


def test_a_refinement_that_collapses_is_refused():
    far = hc.Mesh([[0, 0, 100], [1, 0, 100], [0, 1, 100]], [[0, 1, 2]])
    with pytest.raises(ValueError, match="shrank"):
        hc.refine([[0, 0, -1]], hc.MeshIndex(far))
