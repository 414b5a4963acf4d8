import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import headcore as hc
from headcore.cli import main
from headcore.metrics import landmarks


@pytest.fixture(scope="module")
def known(shared):
    return json.loads((shared / "conformance/landmarks/expected.json").read_text())


@pytest.fixture(autouse=True)
def _in_the_folder(shared, monkeypatch):
    monkeypatch.chdir(shared / "conformance/landmarks")


def close(found, expected, tolerance=1e-8):
    assert_allclose(found, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("name", ["300w_spiga", "cofw68_spiga"])
def test_spiga(known, name):
    case, files = known[name], [f"{name}.npz"] * 2
    for normaliser in {"inter_ocular", "inter_pupil", "box"} & {*case}:
        expected, result = case[normaliser], hc.evaluate_landmarks(*files, normaliser=normaliser)
        assert {*result.items.statuses} == {"ok"}
        close(result.overall["nme"], expected["spiga"]["nme"])
        close(result.overall["failure_rate"], expected["spiga"]["fr"])
        close(result.overall["auc"], expected["auc_exact"])
        close(result.items.metrics["nme"][:3], expected["first_three"])
        for region, nme in expected.get("by_region", {}).items():
            close(result.groups["region"][region]["nme"], nme)
    close(hc.evaluate_landmarks(*files, normaliser="diagonal").overall["nme"], case["nme_diagonal"])
    close(hc.evaluate_landmarks(*files, points=51).overall["nme"], case["inter_ocular"]["nme_51"])


def test_300w_by_difficulty(known, tmp_path):
    words = ["landmarks", *["300w_spiga.npz"] * 2, "--protocol", "300w", "--out", str(tmp_path)]
    assert main(words) == 0
    groups = hc.load_result(tmp_path).groups["difficulty"]
    expected = known["300w_spiga"]["inter_ocular"]["spiga_by_subset"]
    close(groups["common"]["nme"], expected["common"]["nme"])
    close(groups["challenging"]["nme"], expected["ibug"]["nme"])


@pytest.mark.parametrize("array", ["original", "reannotated"])
@pytest.mark.parametrize("yaw", ["yaw_fitted", "yaw_aflw"])
def test_aflw2000_3d(known, tmp_path, array, yaw):
    case = known["aflw2000_3d"]
    options = ["--protocol", "aflw2000-3d", "--truth-array", array, "--yaw", yaw]
    assert main(["landmarks", *case["files"], *options, "--out", str(tmp_path)]) == 1
    result, expected = hc.load_result(tmp_path), case[f"{array}, {yaw}"]
    assert (result.summary()["missing"], result.counts["scored"]) == (case["missing"], 1998)
    assert result.counts["flagged"] == 0
    close([s["nme"] for _, s in sorted(result.groups["yaw_bin"].items())], expected["bins"], 1e-4)
    close(
        [result.overall[name] for name in ("nme", "nme_bin_mean", "nme_bin_std")],
        [expected[name] for name in ("pooled", "mean_of_bins", "std_of_bins")],
        case["tolerance"],
    )


def test_formats(known):
    for name, case in known["formats"]["files"].items():
        for group, expected in case.get("groups", {None: case}).items():
            points = hc.read_landmarks(name, group=group)
            if name.endswith("3d.pts"):
                expected = case["as_written"]
            elif points.shape[1] == 2:
                points = points[:, ::-1]  # Menpo's are y first
            assert list(points.shape) == expected["shape"]
            close(points[[0, -1]], np.array([expected["first"], expected["last"]], float), 1e-4)
            close(np.nansum(points, 0), expected["nansum"], 1e-4)


def test_james_is_reordered_by_its_labels_or_refused(known):
    stored = json.loads(Path("james.ljson").read_text())["groups"]["LJSON"]["landmarks"]["points"]
    order = known["formats"]["files"]["james.ljson"]["ibug_order"]
    assert hc.evaluate_landmarks("james.ljson", np.array(stored)[order]).overall["max"] == 0
    for truth in ("james.ljson", stored):
        assert "not in iBUG order" in hc.evaluate_landmarks(truth, stored).items.problems[0]


def test_sequences(known, tmp_path):
    case = known["made_sequences"]
    assert main(["sequences", *case["files"] * 2, "--out", str(tmp_path)]) == 0
    result = hc.load_result(tmp_path)
    for name in ("mve", "lve_squared", "lve_unsquared", "fdd", "fdd_abs"):
        assert_allclose(result.overall[name], case[name], rtol=1e-8)
    assert_allclose(result.items.metrics["acceleration_error"], case["acceleration_error"], 1e-8)


def test_denoising(known):
    with np.load("aflw2000_3d_gt.npz") as real, np.load("made_denoise.npz") as made:
        shapes, noisy, expected = real["original"], made["noisy"], made["denoised"]
    model, case = hc.LandmarkModel.fit(shapes[:1600]), known["made_denoise"]
    close(model.variance_kept, case["variance_kept"], 1e-6)
    close(model.denoise(noisy), expected, 1e-6)
    errors = landmarks.point_errors(shapes[1600:1620], model.denoise(noisy))
    close(errors.mean(), case["mean_error_px"]["denoised"], 1e-6)
    close(landmarks.precision_rate(errors, 3) / 100, case["precision_within_3px"]["denoised"], 1e-6)


def test_lifting_on_a_real_scan(shared):
    mesh = hc.read_mesh(shared / "heads/james.obj", uvs=True)
    on_scan = hc.MeshIndex(mesh).closest(hc.read_landmarks("james.ljson"))
    u, v = np.einsum("nc,nca->an", on_scan.barycentric, mesh.uvs[mesh.uv_faces[on_scan.faces]])
    pixels = np.column_stack([u * 2048, (1 - v) * 1024]) - 0.5
    lifted = hc.lift_landmarks([*pixels, [0, 0]], mesh, (2048, 1024))
    assert lifted.statuses == ["ok"] * 68 + ["outside"]
    close(lifted.points[:68], on_scan.points, 1e-6)
