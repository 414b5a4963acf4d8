import hashlib
import json
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

import headcore as hc


@pytest.fixture
def folder(shared):
    return shared / "conformance/files"


def test_ordinary_files(folder):
    files = json.loads((folder / "expected.json").read_text())["files"]
    assert len(files) == 55
    for name, known in files.items():
        mesh = hc.read_mesh(folder / name)
        assert len(mesh.vertices) == known["vertex_count"], name
        assert len(mesh.faces) == known["triangle_count"], name
        digest = hashlib.sha256(mesh.faces.astype("<i8").tobytes()).hexdigest()
        assert digest == known["triangles_sha256"], name
        ends = [known["first_vertex"], known["last_vertex"]]
        assert_allclose(mesh.vertices[[0, -1]], ends, 0, known["vertex_tol"], err_msg=name)
        assert_allclose(
            mesh.vertices.sum(0), known["coordinate_sum"], 0, known["sum_tol"], err_msg=name
        )
        a, b, c = mesh.vertices[mesh.faces].swapaxes(0, 1)
        area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
        assert area == pytest.approx(known["surface_area"], rel=0, abs=known["area_tol"]), name


def test_broken_files(folder):
    refused = json.loads((folder / "expected.json").read_text())["refused"]
    assert len(refused) == 10
    for name, known in refused.items():
        with pytest.raises(ValueError, match=re.escape(str(folder / name))) as caught:
            hc.read_mesh(folder / name)
        message = str(caught.value).replace(str(folder / name), "")
        for pattern in known["message_must_match"]:
            assert re.search(pattern, message, re.IGNORECASE), message
        assert known["line"] is None or f"line {known['line']}:" in message
