import json

import numpy as np
import pytest
from scipy.io import savemat

import headcore as hc
from headcore.cli import main
from headcore.synthetic import Head

RNG = np.random.default_rng(0)
SCANS = np.array([Head.random(RNG).landmarks() for _ in range(12)])
FACES = SCANS[..., :2] * (1, -1) + (200, 400)
NOISY = FACES + RNG.normal(0, 1, FACES.shape)
EYES_FIRST = [*range(17), *range(36, 48), *range(17, 22), *range(27, 36), *range(22, 27)]
EYES_FIRST += range(48, 68)


def write_folder(folder, faces, suffix):
    folder.mkdir(parents=True)
    for row, face in enumerate(faces):
        lines = "".join(f"{x} {y}\n" for x, y in face + (suffix == "pts"))
        body = {"version": 2, "landmarks": {"points": face[:, ::-1].tolist()}}
        texts = {"pts": f"version: 1\nn_points: 68\n{{\n{lines}}}", "ljson": json.dumps(body)}
        (folder / f"face{row}.{suffix}").write_text(texts.get(suffix, lines))
    return folder


def test_nme_auc_and_failure_rate():
    shifts = np.zeros((12, 68, 2))
    shifts[..., 0] = np.linalg.norm(FACES[:, 36] - FACES[:, 45], axis=1)[:, None] * 0.02
    shifts[:3] *= 5
    result = hc.evaluate_landmarks(FACES, (FACES + shifts).swapaxes(1, 2), protocol="300w")
    scores = [result.overall[name] for name in ("nme", "auc", "failure_rate")]
    assert scores == pytest.approx([4, 75 * 0.75, 25])
    assert result.groups["region"]["nose"]["nme"] == pytest.approx(4)


@pytest.mark.parametrize("formats", [("pts", "ljson"), ("ljson", "pts"), ("pts", "txt"),
                                     ("txt", "pts"), ("ljson", "txt"), ("pts", "pts")])  # fmt: skip
def test_mixed_formats_agree(tmp_path, formats):
    folders = map(write_folder, (tmp_path / "t", tmp_path / "p"), (FACES, NOISY), formats)
    expected = hc.evaluate_landmarks(FACES, NOISY).overall
    assert hc.evaluate_landmarks(*folders).overall == pytest.approx(expected)


def test_an_unstated_origin_beside_pts_is_found_or_asked_for(tmp_path):
    pts = write_folder(tmp_path / "t", FACES, "pts")
    from_one = write_folder(tmp_path / "p", NOISY + 1, "txt")
    result = hc.evaluate_landmarks(pts, from_one)
    assert result.overall == pytest.approx(hc.evaluate_landmarks(FACES, NOISY).overall)
    assert result.method_settings == {"prediction_origin": 1}
    exact = write_folder(tmp_path / "e", FACES + 1, "txt")
    assert hc.evaluate_landmarks(exact, pts).overall["nme"] < 1e-9
    halfway = write_folder(tmp_path / "h", FACES + 0.5, "txt")
    with pytest.raises(ValueError, match="--prediction-origin"):
        hc.evaluate_landmarks(pts, halfway)
    declared = hc.evaluate_landmarks(pts, halfway, origin=(None, 1))
    assert declared.overall["mean_error"] == pytest.approx(0.5**0.5)


def test_the_command_groups_300w_and_survives_bad_files(tmp_path, capsys):
    for side, faces in (("t", FACES), ("p", NOISY)):
        write_folder(tmp_path / side / "helen", faces[:8], "pts")
        write_folder(tmp_path / side / "ibug", faces[8:], "pts")
    (tmp_path / "p/ibug/face0.pts").unlink()
    (tmp_path / "p/ibug/face1.pts").write_text("{\n1 2\n3 4\n}")
    truth, guess, out = (str(tmp_path / name) for name in ("t", "p", "out"))
    assert main(["landmarks", truth, guess, "--protocol", "300w", "--out", out]) == 1
    assert "difficulty: challenging" in capsys.readouterr().out
    result = hc.load_result(out)
    assert result.items.statuses == ["ok"] * 8 + ["missing", "failed", "ok", "ok"]


def test_aflw2000_3d_averages_its_yaw_bins(tmp_path):
    yaws = [0] * 9 + [-45, 70, 100]
    for row, (face, yaw) in enumerate(zip(FACES, yaws, strict=True)):
        fields = {"pt3d_68": [*face.T, SCANS[row, :, 2]], "Pose_Para": [0.0, np.radians(yaw), 0]}
        savemat(tmp_path / f"image{row}.mat", fields)
    result = hc.evaluate_landmarks(tmp_path, NOISY, protocol="aflw2000-3d")
    nme = hc.evaluate_landmarks(FACES, NOISY, normaliser="box").items.metrics["nme"]
    bins = [nme[:9].mean(), nme[9], nme[10:].mean()]
    assert result.overall["nme_bin_mean"] == pytest.approx(np.mean(bins))
    assert result.overall["nme_bin_std"] == pytest.approx(np.std(bins))
    with pytest.raises(ValueError, match="scored by yaw"):
        hc.evaluate_landmarks(FACES, NOISY, protocol="aflw2000-3d")


def test_a_table_of_labels_is_joined_by_id(tmp_path):
    (tmp_path / "l.csv").write_text("ID;Light;Yaw;Head\nb;dim;70,5;200\na;day;3,5;100\n")
    truth, guess = {"a": FACES[0], "b": FACES[1]}, {"b": FACES[1] + (0, 4), "a": FACES[0] + (1, 0)}
    result = hc.evaluate_landmarks(truth, guess, labels=tmp_path / "l.csv", normaliser="Head")
    assert result.groups["light"]["dim"]["nme"] == pytest.approx(2)
    assert result.groups["yaw_bin"]["0-30"]["nme"] == pytest.approx(1)


def test_missing_points_are_left_out_and_counted(tmp_path):
    truth, guess = FACES.copy(), FACES + np.array([3, 4])
    truth[0, :17] = guess[1, 5] = truth[2, 36] = guess[3] = guess[4, 0, 0] = np.nan
    guess[5, 0], guess[6, 0] = np.inf, 1e200
    result = hc.evaluate_landmarks(truth, guess, out=tmp_path)
    assert result.items.statuses[:8] == ["ok", "flagged", *["failed"] * 5, "ok"]
    assert result.overall["missing_points"] == 18
    assert result.overall["mean_error"] == pytest.approx(5)


def test_points_out_of_ibug_order_are_refused():
    shuffled = FACES[:, EYES_FIRST]
    for truth, side in ((shuffled, "true"), (FACES, "predicted")):
        result = hc.evaluate_landmarks(truth, NOISY[:, EYES_FIRST])
        assert result.counts["failed"] == 12
        assert f"{side} points are not in iBUG order" in result.items.problems[0]
    other = hc.evaluate_landmarks(shuffled, shuffled, scheme="other", normaliser="box")
    assert (other.complete, other.groups) == (True, {})


def test_swapped_axes_fail_and_swapped_sides_are_flagged():
    assert (
        "--prediction-axes yx" in hc.evaluate_landmarks(FACES, NOISY[..., ::-1]).items.problems[0]
    )
    declared = hc.evaluate_landmarks(FACES, NOISY[..., ::-1], axes=(None, "yx"))
    assert declared.overall == hc.evaluate_landmarks(FACES, NOISY).overall
    mirrored = hc.evaluate_landmarks(SCANS, SCANS * (-1, 1, 1))
    assert mirrored.counts["flagged"] == 12
    assert mirrored.items.problems[0].startswith("mirrored")


@pytest.mark.parametrize("noise", [5, 20, 60])
def test_a_poor_method_is_scored_not_refused(noise):
    guess = FACES + np.random.default_rng(noise).normal(0, noise, FACES.shape)
    assert hc.evaluate_landmarks(FACES, guess).items.statuses == ["ok"] * 12


def test_scans_by_landmark_region_and_label(tmp_path, capsys):
    guess = SCANS.copy()
    guess[:6, 48:, 2] += 2.5
    result = hc.evaluate_landmarks(SCANS, guess, labels={"expression": ["sad"] * 6 + ["calm"] * 6})
    for scores in (result.groups["region"]["mouth"], result.groups["landmark"]["50"]):
        assert (scores["mean_error"], scores["std"]) == pytest.approx((1.25, 1.25))
    assert result.groups["expression"]["sad"]["mouth_error"] == pytest.approx(2.5)
    assert result.overall["precision_2mm"] == pytest.approx(100 * 58 / 68)
    np.savez(tmp_path / "a.npz", gt=SCANS, pred=guess)
    assert main(["landmarks", *[str(tmp_path / "a.npz")] * 2, "--radii", "2,3"]) == 0
    assert "85.29  100.00" in capsys.readouterr().out


def test_a_wrong_unit_fails_unless_declared():
    guess = SCANS + np.array([0, 0, 2])
    assert "--prediction-unit" in hc.evaluate_landmarks(SCANS, guess / 1000).items.problems[0]
    assert "--unit m" in hc.evaluate_landmarks(SCANS / 1000, guess / 1000).items.problems[0]
    assert "fractions" in hc.evaluate_landmarks(FACES, FACES / 512).items.problems[0]
    result = hc.evaluate_landmarks(SCANS / 10, guess / 1000, unit=("cm", "m"))
    assert result.overall["mean_error"] == pytest.approx(2)


def test_a_subset_of_the_points_must_be_asked_for():
    with pytest.raises(ValueError, match="--points 51"):
        hc.evaluate_landmarks(FACES, NOISY[:, 17:])
    result = hc.evaluate_landmarks(FACES, NOISY[:, 17:], points=51)
    assert result.overall["nose_nme"] == pytest.approx(
        hc.evaluate_landmarks(FACES, NOISY).overall["nose_nme"]
    )


def test_an_option_of_the_other_kind_is_refused():
    with pytest.raises(ValueError, match="threshold does not apply"):
        hc.evaluate_landmarks(SCANS, SCANS, threshold=5)


def test_a_shared_option_yields_to_files_that_state_it(tmp_path):
    expected = pytest.approx(hc.evaluate_landmarks(FACES, NOISY).overall)
    pts = write_folder(tmp_path / "t", FACES, "pts")
    text = write_folder(tmp_path / "p", NOISY[..., ::-1], "txt")
    assert hc.evaluate_landmarks(pts, text, origin=0, axes="yx").overall == expected
    words = ["landmarks", str(pts), str(text), "--origin", "0", "--axes", "yx", "--out"]
    assert main([*words, str(tmp_path / "a")]) == 0
    assert hc.load_result(tmp_path / "a").overall == expected
    assert main([*words, str(tmp_path / "b"), "--truth-origin", "0"]) == 0
    overridden = hc.evaluate_landmarks(FACES + 1, NOISY).overall
    assert hc.load_result(tmp_path / "b").overall == pytest.approx(overridden)


def test_blank_predictions_fail_and_other_pixels_are_flagged():
    guess = NOISY.copy()
    guess[0], guess[1], guess[2] = 0, -1, (guess[2] - (100, 300)) * 1.3
    guess[3, :, 1] = 1000 - guess[3, :, 1]
    guess[2, 5] = np.nan
    items = hc.evaluate_landmarks(FACES, guess).items
    assert items.statuses == ["failed"] * 2 + ["flagged"] * 2 + ["ok"] * 8
    for row, cause in enumerate(["one place", "one place", "crop pixels", "y up"]):
        assert cause in items.problems[row]


@pytest.mark.parametrize("faces", [FACES, FACES - (0, 200), FACES[:, 17:], SCANS])
@pytest.mark.parametrize("by_axis", [False, True])
def test_rows_without_a_header_in_either_layout(tmp_path, faces, by_axis):
    rows = (faces.swapaxes(1, 2) if by_axis else faces).reshape(12, -1)
    for table in (rows, np.column_stack([range(12), rows])):
        np.savetxt(tmp_path / "a.txt", table)
        result = hc.evaluate_landmarks(faces, tmp_path / "a.txt")
        assert (result.complete, result.overall["mean_error"]) == (True, 0)


@pytest.mark.parametrize(
    ("scale", "unit", "fits"), [(1, "m", "mm"), (1, "cm", "mm"), (10, "m", "cm"), (1000, "cm", "m")]
)
def test_a_wrong_declared_unit_fails(scale, unit, fits):
    result = hc.evaluate_landmarks(SCANS / scale, SCANS / scale, unit=unit)
    assert result.counts["failed"] == 12
    assert f"--unit {fits}" in result.items.problems[0]


def test_labels_that_differ_in_case_are_one_group():
    result = hc.evaluate_landmarks(SCANS, SCANS, labels={"expression": ["Sad"] + ["sad"] * 11})
    assert list(result.groups["expression"]) == ["sad"]


def test_a_threshold_as_a_fraction_is_refused():
    with pytest.raises(ValueError, match=r"in percent.*pass 8,"):
        hc.evaluate_landmarks(FACES, NOISY, threshold=0.08)
