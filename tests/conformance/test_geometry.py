import numpy as np
import pytest
from numpy.testing import assert_allclose

import headcore as hc
from headcore import reference


def cases(shared, kind, count):
    paths = sorted((shared / "conformance/geometry").glob(f"{kind}_*.npz"))
    assert len(paths) == count
    return [(path.stem, dict(np.load(path))) for path in paths]


def check_search(name, case, search):
    # Few queries walk the tree alone and many in packets, so try both.
    for pick in (
        np.arange(len(case["queries"]))[:60],
        np.tile(np.arange(len(case["queries"])), 20),
    ):
        distances, found = search(case["queries"][pick])
        assert np.all(np.abs(distances - case["distance"][pick]) <= case["tol"][pick]), name
        assert case["allowed"][pick, found].all(), name


def test_surface_distance(shared, simd_target):
    for name, case in cases(shared, "mesh", 28):
        mesh = hc.Mesh(case["vertices"], case["triangles"])
        index = hc.MeshIndex(mesh)
        check_search(name, case, lambda queries, index=index: index.closest(queries)[:2])

        found = index.closest(case["queries"])
        slack = case["tol"] + 8 * np.spacing(
            np.abs(mesh.vertices[mesh.faces[found.faces]]).max((1, 2))
        )
        rebuilt = np.einsum("ij,ijk->ik", found.barycentric, mesh.vertices[mesh.faces[found.faces]])
        for points in (found.points, rebuilt):
            reach = np.linalg.norm(points - case["queries"], axis=1)
            assert np.all(np.abs(reach - case["distance"]) <= slack), name


def test_nearest_neighbours(shared, simd_target):
    for name, case in cases(shared, "nn", 16):
        tree = hc.KDTree(case["points"])
        for k in (1, 5, 20, 200):

            def nearest(queries, tree=tree, k=k):
                return (a.reshape(len(queries), k)[:, 0] for a in tree.query(queries, k))

            check_search(name, case, nearest)


def test_the_twins_meet_the_same_tolerances(shared):
    for name, case in cases(shared, "mesh", 28):
        mesh = hc.Mesh(case["vertices"], case["triangles"])
        errors = reference.surface_distance(case["queries"], mesh) - case["distance"]
        assert np.all(np.abs(errors) <= case["tol"]), name


@pytest.mark.parametrize("umeyama", [hc.umeyama, reference.umeyama])
def test_alignment(shared, simd_target, umeyama):
    for name, case in cases(shared, "align", 21):
        source, target = case["source"], case["target"]
        if case["status"] != 0:
            with pytest.raises(ValueError, match=r"coincide|collinear|mirror|at least 3|no single"):
                umeyama(source, target)
            continue
        for prefix, fit in [
            ("", umeyama(source, target)),
            ("rigid_", umeyama(source, target, False)),
        ]:
            residuals = fit.apply(source) - target
            actual = {
                "rotation": fit.rotation,
                f"{prefix}translation": fit.translation,
                f"{prefix}rms": np.sqrt((residuals**2).sum(1).mean()),
            } | ({} if prefix else {"scale": fit.scale})
            for key, value in actual.items():
                assert_allclose(
                    value, case[key], rtol=0, atol=case[f"{key}_tol"], err_msg=name + key
                )
            assert_allclose(fit.rotation @ fit.rotation.T, np.eye(3), rtol=0, atol=1e-13)
            assert np.linalg.det(fit.rotation) == pytest.approx(1, abs=1e-13)
