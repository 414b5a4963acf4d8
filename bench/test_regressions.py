"""headcore alone under pytest-benchmark, to compare a change with its parent. Needs no peer.

pytest bench --benchmark-autosave; then after the change, pytest bench --benchmark-compare
"""

import numpy as np
import pytest

import headcore as hc
from data import generated_pair


@pytest.fixture(params=[5000, 45_000])
def pair(request):
    return generated_pair(100_000, request.param)


def test_surface_distance(benchmark, pair):
    assert benchmark(hc.surface_distance, *pair).max() < 20


def test_refine(benchmark, pair):
    assert benchmark(hc.refine, hc.SortedPoints(pair[0]), hc.MeshIndex(pair[1])).passes > 2


@pytest.mark.parametrize("k", [1, 5])
def test_neighbours(benchmark, pair, k):
    assert benchmark(lambda: hc.KDTree(pair[1].vertices).query(pair[0], k))[0].max() < 30


def test_umeyama(benchmark):
    sets = np.random.default_rng(0).normal(size=(10_000, 7, 3))
    assert benchmark(hc.umeyama, sets, 2 * sets).scale == pytest.approx(2)


@pytest.mark.parametrize("name", ["mesh.obj", "mesh.ply"])
def test_read_mesh(benchmark, pair, tmp_path, name):
    hc.write_mesh(tmp_path / name, pair[1])
    assert len(benchmark(hc.read_mesh, tmp_path / name).faces) == len(pair[1].faces)
