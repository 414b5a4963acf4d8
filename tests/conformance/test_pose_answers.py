import json
from itertools import permutations, product

import pytest
from numpy.testing import assert_allclose

import headcore as hc
from headcore.cli import main
from headcore.io.poses import read_poses
from headcore.metrics import pose, rotations

RX_RY_RZ = {"order": "pitch,yaw,roll", "frame": "opencv"}


@pytest.fixture(scope="module")
def known(shared):
    return json.loads((shared / "conformance/pose/expected.json").read_text())


@pytest.fixture(autouse=True)
def _in_the_folder(shared, monkeypatch):
    monkeypatch.chdir(shared / "conformance/pose")


def assert_mae(overall, expected, tolerance=1e-6, prefix=""):
    found = [overall[prefix + name] for name in ("yaw", "pitch", "roll", "mae")]
    wanted = [expected[name] for name in ("yaw", "pitch", "roll", "mean")]
    assert_allclose(found, wanted, rtol=0, atol=tolerance)


@pytest.mark.parametrize(("key", "protocol"), [("within_99", "aflw2000"), ("all_2000", None)])
def test_fsanet(known, key, protocol):
    expected, files = known["aflw2000_fsanet"][key], known["aflw2000_fsanet"]["files"]
    for side, aligned in expected["alignment_converged"].items():
        result = hc.evaluate_pose(*files, protocol=protocol, angle_error="plain", align=side)
        assert result.counts["scored"] == expected["count"]
        assert_mae(result.overall, expected["mae"]["plain"])
        names = ("geodesic", "maev", "frobenius", "offset", "aligned_geodesic")
        wanted = [expected["opal"]["geodesic"], expected["maev"]["mean"], expected["frobenius"]]
        wanted += [aligned["offset_deg"], aligned["geodesic"]]
        assert_allclose([result.overall[name] for name in names], wanted, rtol=0, atol=1e-6)


def test_the_commands_give_the_published_figures(known, tmp_path):
    biwi = (
        "biwi_openface.npz biwi_openface.npz --protocol biwi --order pitch,yaw,roll --frame opencv"
    )
    for words, expected in (
        (biwi, known["biwi_openface"]["plain"]),
        (
            "aflw2000_gt.csv aflw2000_fsanet.csv --protocol aflw2000",
            known["aflw2000_fsanet"]["within_99"]["mae"]["plain"],
        ),
    ):
        assert main(["pose", *words.split(), "--out", str(tmp_path)]) == 0
        assert_mae(hc.load_result(tmp_path).overall, expected)


def test_matrices_that_are_not_orthonormal(known):
    case = known["aflw2000_2dasl"]
    for rule, key in (("shortest", "opal_mae"), ("plain", "plain_mae")):
        result = hc.evaluate_pose(*case["files"], protocol="aflw2000", angle_error=rule)
        assert result.summary()["missing"] == case["missing"]
        assert_mae(result.overall, case["projected_by_svd"][key], case["tolerance"])
    assert_allclose(result.overall["geodesic"], case["projected_by_svd"]["geodesic"], atol=1e-5)


def test_biwi_is_aligned_by_sequence(known):
    case, files = known["biwi_openface"], ["biwi_openface.npz"] * 2
    for by, expected in (
        (None, case["opal"]["aligned"]),
        ("all", case["opal_aligned_as_one_group"]),
    ):
        options = {"protocol": "biwi", "angle_error": "nearest", "align": True, "align_by": by}
        overall = hc.evaluate_pose(*files, **options, **RX_RY_RZ).overall
        assert_mae(overall, expected["mae"], case["tolerance"]["opal_aligned"], "aligned_")
        assert_allclose(overall["aligned_geodesic"], expected["geodesic"], atol=0.01)


def test_the_opal_notebook(known):
    case = known["opal_notebook"]
    overall = hc.evaluate_pose(*case["files"] * 2, align=True, **RX_RY_RZ).overall
    assert_mae(overall, case["opal"]["mae"])
    assert_mae(overall, case["opal"]["aligned"]["mae"], 0.01, "aligned_")
    converged = case["alignment_converged"]["camera"]["geodesic"]
    assert_allclose(overall["aligned_geodesic"], converged, rtol=0, atol=1e-6)


@pytest.mark.parametrize("protocol", ["aflw2000", None])
def test_every_other_order_and_sign_of_real_predictions_fails(protocol):
    angles = read_poses("aflw2000_fsanet.csv", "prediction").records.values
    for order, signs in product(permutations(range(3)), product((1, -1), repeat=3)):
        result = hc.evaluate_pose("aflw2000_gt.csv", angles[:, order] * signs, protocol=protocol)
        assert result.complete == (order == (0, 1, 2) and signs == (1, 1, 1))


def test_wrap_cases(known):
    for case in known["wrap_cases"]["cases"]:
        pair = [case["gt"]], [case["pred"]]
        for rule, key in (("plain", "plain"), ("shortest", "wrap360"), ("nearest", "opal")):
            assert_allclose(pose.angle_errors(*pair, rule)[0], case[key], atol=1e-5)
        assert_allclose(pose.geodesic_error(*pair), case["geodesic"], atol=1e-5)


def test_mat_files(known):
    for name, expected in known["aflw2000_mat"]["files"].items():
        angles = read_poses(name, "truth").records.values
        assert_allclose(angles[0], expected["yaw_pitch_roll"], rtol=0, atol=1e-6)
        assert_allclose(rotations.as_matrices(angles)[0], expected["rotation"], atol=1e-6)
    result = hc.evaluate_pose("aflw2000_mat", "aflw2000_gt.csv", protocol="aflw2000")
    assert (result.counts["scored"], result.overall["mae"] < 1e-6) == (3, True)


@pytest.mark.parametrize(("camera", "key"), [("depth", ""), ("rgb", "_in_rgb_camera")])
def test_biwi_files(known, camera, key):
    guess = {"12/frame_00003": known["biwi_rebuilt"][f"yaw_pitch_roll{key}"]}
    assert hc.evaluate_pose("biwi_rebuilt", guess, camera=camera).overall["mae"] < 1e-4
