import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import headcore as hc
from headcore import reference


def check_query(points, queries, k, bound=np.inf):
    distances, indices = hc.KDTree(points).query(queries, k, bound)
    wanted, _ = reference.KDTree(points).query(queries, k, bound)
    assert distances.shape == indices.shape == wanted.shape
    assert_allclose(distances, wanted, rtol=1e-15)  # a fused multiply-add moves the last bit
    # Equally distant points may come in any order, so check that each index has its distance.
    indices, distances = indices.reshape(len(queries), k), distances.reshape(len(queries), k)
    padded = np.vstack([points, np.full(points.shape[1], np.inf)])
    assert_allclose(np.linalg.norm(padded[indices] - queries[:, None], axis=2), distances, 1e-15)
    ordered = np.sort(indices, 1)
    assert np.all((np.diff(ordered) > 0) | (ordered[:, 1:] == len(points)))


# The values of k lie on both sides of the limits of packets (8) and of lone queries (512).
@pytest.mark.parametrize("k", [1, 2, 5, 8, 9, 100, 512, 513])
@pytest.mark.parametrize(("size", "queries"), [(1, 3), (24, 70), (25, 1), (600, 300), (3000, 70)])
@pytest.mark.parametrize("dimensions", [2, 3])
def test_k_nearest_match_the_twin(simd_target, k, size, queries, dimensions):
    rng = np.random.default_rng([k, size])
    points, near = rng.normal(size=(size, dimensions)), rng.normal(size=(queries, dimensions))
    check_query(points, near, k)
    check_query(points, near, k, bound=0.4)


@given(seed=st.integers(0, 999), size=st.integers(1, 300), k=st.sampled_from([1, 3, 12, 520]))
def test_ties_and_repeats_match_the_twin(seed, size, k):
    rng = np.random.default_rng(seed)
    points, queries = rng.integers(0, 4, (size, 3)) * 1.0, rng.integers(-1, 5, (80, 3)) * 1.0
    check_query(points, queries, k)
    check_query(points, queries, k, bound=2.0)
    for radius in (0, 1, 2.5):  # points exactly on the sphere are inside
        ours, twin = (
            module.KDTree(points).query_ball_point(queries, radius) for module in (hc, reference)
        )
        assert ours.tolist() == twin.tolist()


@pytest.mark.parametrize("dimensions", [2, 3])
def test_radius_queries_match_the_twin(simd_target, dimensions):
    rng = np.random.default_rng(dimensions)
    points, queries = rng.normal(size=(900, dimensions)), rng.normal(size=(4, 50, dimensions))
    tree, twin = hc.KDTree(points), reference.KDTree(points)
    for radius in (0.5, np.inf, rng.uniform(0, 1, (4, 50))):
        assert (
            tree.query_ball_point(queries, radius).tolist()
            == twin.query_ball_point(queries, radius).tolist()
        )
    assert tree.query_ball_point(queries[0, 0], 1) == twin.query_ball_point(queries[0, 0], 1)


@pytest.mark.parametrize("shape", [(3,), (0, 3), (5, 3), (2, 5, 3)])
@pytest.mark.parametrize("k", [1, 4])
def test_shapes_are_scipys(shape, k):
    from scipy.spatial import KDTree

    rng = np.random.default_rng(0)
    points, queries = rng.normal(size=(50, 3)), rng.normal(size=shape)
    for ours, theirs in zip(
        hc.KDTree(points).query(queries, k), KDTree(points).query(queries, k), strict=True
    ):
        assert np.shape(ours) == np.shape(theirs)
        assert_allclose(ours, theirs, 1e-15)


@pytest.mark.parametrize("k", [1, 5, 20, 520])
def test_threads_change_no_bit(k):
    points = np.random.default_rng(0).integers(0, 20, (6000, 3))
    tree = hc.KDTree(points)
    assert_array_equal(tree.query(points + 0.5, k), tree.query(points + 0.5, k, workers=3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hc.KDTree(np.empty((0, 3))), "at least one point"),
        (lambda: hc.KDTree(np.zeros((5, 4))), r"\(n, 2\) or \(n, 3\)"),
        (lambda: hc.KDTree([[0, 0], [1, 1], [np.nan, 0]]), "row 2 is not finite"),
        (lambda: hc.KDTree(np.eye(3)).query([[0, 0]]), r"\(\.\.\., 3\)"),
        (lambda: hc.KDTree(np.eye(3)).query(np.eye(3), 0), "k must"),
        (lambda: hc.KDTree(np.eye(3)).query(np.eye(3), workers=0), "workers must"),
        (lambda: hc.KDTree(np.eye(3)).query(np.eye(3), 1, np.nan), "upper bound"),
        (lambda: hc.KDTree(np.eye(3)).query_ball_point(np.eye(3), -1), "radius"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_bound_whose_square_underflows_still_finds_the_point_itself():
    assert hc.KDTree(np.eye(3)).query([0, 1, 0], distance_upper_bound=1e-200) == (0, 1)
