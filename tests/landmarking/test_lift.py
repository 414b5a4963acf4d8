import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import headcore as hc
from headcore.cli import main

# A square chart over the left half of the image, a triangle laid over its top left corner, a face
# with no texture, and one whose texture has no area.
OBJ = """v 0 0 0\nv 10 0 0\nv 10 20 0\nv 0 20 0\nv 0 0 9
vt 0.5 1\nvt 0 1\nvt 0 0\nvt 0.5 0\nvt 0 0.9\nvt 0.1 1
f 1/3 2/4 3/1 4/2\nf 1/5 2/6 5/2\nf 1 2 5\nf 1/3 2/3 5/1
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a.obj").write_text(OBJ)
    return tmp_path / "a.obj"


def test_points_inside_on_a_shared_edge_outside_and_in_an_overlap(path):
    mesh = hc.read_mesh(path, uvs=True)
    uvs = [[0.4, 0.1], [0.25, 0.5], [0.8, 0.5], [0.01, 0.99], [np.nan, np.nan]]
    lifted = hc.lift_landmarks(uvs, mesh, None)
    assert lifted.statuses == ["ok", "ok", "outside", "overlap", "missing"]
    assert_allclose(lifted.points, [[8, 2, 0], [5, 10, 0], *[[np.nan] * 3] * 3])
    assert_allclose(lifted.barycentric[0] @ mesh.vertices[mesh.faces[lifted.faces[0]]], [8, 2, 0])


def test_both_pixel_rules(path):
    mesh = hc.read_mesh(path, uvs=True)
    assert_allclose(hc.lift_landmarks([[39.5, 44.5]], mesh, (100, 50)).points, [[8, 2, 0]])
    assert_allclose(hc.lift_landmarks([[40, 45]], mesh, (101, 51), pixels="corner")[0], [[8, 2, 0]])


def test_mistakes_are_refused(path):
    with pytest.raises(ValueError, match="no UV map"):
        hc.lift_landmarks([[0, 0]], hc.read_mesh(path), None)
    with pytest.raises(ValueError, match=r"look like UV.*--uv"):
        hc.lift_landmarks(np.full((5, 2), 0.3), hc.read_mesh(path, uvs=True), (512, 512))


def test_the_command_reports_what_it_cannot_lift(path, tmp_path, capsys):
    (tmp_path / "in.txt").write_text("39.5 44.5\n90 10\n")
    words = ["lift", str(path), str(tmp_path / "in.txt"), "--image-size", "100", "50", "--out"]
    assert main([*words, str(tmp_path / "out.txt")]) == 1
    assert "outside the UV map: 1" in capsys.readouterr().err
    assert_allclose(hc.read_landmarks(tmp_path / "out.txt"), [[8, 2, 0], [np.nan] * 3])
    assert main([*words, str(tmp_path / "in.txt")]) == 2
    assert_array_equal(hc.read_landmarks(tmp_path / "in.txt"), [[39.5, 44.5], [90, 10]])
