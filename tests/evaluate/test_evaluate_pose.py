import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat

import headcore as hc
from headcore.cli import main
from headcore.metrics.rotations import as_matrices, convert_frame

TRUTH = np.random.default_rng(0).uniform(-70, 70, (40, 3))
GUESS = TRUTH + np.array([3, -2, 1])
IDS = [f"image{row:03}" for row in range(40)]


def write_csv(path, angles, ids=IDS, header="id,yaw,pitch,roll"):
    rows = [
        ",".join(map(str, [name, *row])) for name, row in zip(ids, angles.tolist(), strict=True)
    ]
    path.write_text("\n".join([header, *rows]))
    return str(path)


def assert_all_fail(result, cause):
    assert result.counts["failed"] == len(TRUTH)
    assert cause in result.items.problems[0]
    assert result.overall == {}


def test_scores_overall_and_by_group():
    result = hc.evaluate_pose(TRUTH, GUESS, labels={"subject": ["a", "b"] * 20})
    assert [result.overall[name] for name in ("yaw", "pitch", "roll", "mae")] == pytest.approx(
        [3, 2, 1, 2]
    )
    geodesic = result.items.metrics["geodesic"]
    assert result.groups["subject"]["b"]["geodesic"] == geodesic[1::2].mean()
    assert result.groups["yaw_bin"]["60+"]["geodesic"] == geodesic[abs(TRUTH[:, 0]) > 60].mean()


def test_the_command_joins_by_id_and_reports_missing_predictions(tmp_path, capsys):
    truth = write_csv(tmp_path / "t.csv", TRUTH)
    ids = [f"Crops\\{name.upper()}.jpg" for name in IDS[:0:-1]]
    guess = write_csv(tmp_path / "p.csv", GUESS[:0:-1, ::-1], ids, "File,Roll,Pitch,Yaw")
    assert main(["pose", truth, guess, "--out", str(tmp_path / "out")]) == 1
    assert "missing: image000" in capsys.readouterr().err
    result = hc.load_result(tmp_path / "out")
    assert (result.counts["scored"], result.overall["yaw"]) == (39, pytest.approx(3))
    assert main(["pose", truth, guess, "--allow-missing"]) == 0


def test_ids_that_repeat_or_never_match_and_unequal_counts_are_refused(tmp_path):
    truth = write_csv(tmp_path / "t.csv", TRUTH)
    with pytest.raises(ValueError, match="40 items with the id 'a'"):
        hc.evaluate_pose(truth, write_csv(tmp_path / "p.csv", GUESS, ["a"] * 40))
    with pytest.raises(ValueError, match="no id in the prediction"):
        hc.evaluate_pose(truth, {"other": [10, 20, 30]})
    with pytest.raises(ValueError, match="40 true items but 39"):
        hc.evaluate_pose(truth, GUESS[1:])


def test_frames_of_different_sequences_are_never_paired():
    with pytest.raises(ValueError, match="no id"):
        hc.evaluate_pose({"01/frame_1": [10, 0, 0]}, {"02/frame_1": [10, 0, 0]})


def test_radians_fail_unless_declared(tmp_path):
    assert_all_fail(hc.evaluate_pose(TRUTH, np.radians(GUESS)), "--prediction-unit radians")
    assert_all_fail(hc.evaluate_pose(np.radians(TRUTH), np.radians(GUESS)), "radians")
    assert_all_fail(hc.evaluate_pose(TRUTH, GUESS, unit="radians"), "too large for radians")
    declared = hc.evaluate_pose(TRUTH, np.radians(GUESS), unit=(None, "radians"))
    path = write_csv(tmp_path / "p.csv", np.radians(GUESS), header="id,yaw_rad,pitch_rad,roll_rad")
    for result in (declared, hc.evaluate_pose(TRUTH, path)):
        assert result.overall["mae"] == pytest.approx(2)


def test_unnamed_columns_in_a_file_need_their_order(tmp_path, capsys):
    np.savez(tmp_path / "a.npz", labels=TRUTH, mine=GUESS[:, [1, 2, 0]])
    words = ["pose", *[str(tmp_path / "a.npz")] * 2, "--out", str(tmp_path / "out")]
    assert main(words) == 2
    assert "--truth-array; it holds labels (40, 3), mine" in capsys.readouterr().err
    words += ["--truth-array", "labels", "--prediction-array", "mine"]
    assert main(words) == 2
    assert "columns have no names" in capsys.readouterr().err
    assert main([*words, "--order", "ypr", "--prediction-order", "pitch,roll,yaw"]) == 0
    assert hc.load_result(tmp_path / "out").overall["yaw"] == pytest.approx(3)


def test_another_column_order_fails_unless_the_user_insists():
    assert_all_fail(hc.evaluate_pose(TRUTH, GUESS[:, [1, 0, 2]]), "--prediction-order")
    insisted = hc.evaluate_pose(TRUTH, GUESS[:, [1, 0, 2]], order="ypr", frame="aflw")
    assert insisted.complete
    assert "Scored as declared" in insisted.notes[0]


@pytest.mark.parametrize("frame", ["opencv", "6drepnet", "opal"])
def test_another_frame_fails_unless_declared(frame):
    matrices = convert_frame(as_matrices(GUESS), frame)
    assert_all_fail(hc.evaluate_pose(TRUTH, matrices), f"{frame} frame")
    assert hc.evaluate_pose(TRUTH, matrices, frame=(None, frame)).overall["mae"] == pytest.approx(2)


def test_a_poor_method_is_scored_not_refused():
    for guess in (np.zeros((40, 3)), np.random.default_rng(1).normal(0, 30, (40, 3))):
        assert hc.evaluate_pose(TRUTH, guess).complete
    batches = np.random.default_rng(2).normal(0, 30, (50, 8, 3))
    assert all(hc.evaluate_pose(TRUTH[:8], guess).complete for guess in batches)


def test_one_unsound_item_fails_alone(tmp_path):
    matrices = as_matrices(GUESS)
    matrices[1, 0] *= -1
    matrices[2, 0, 0], matrices[3] = np.inf, 0
    result = hc.evaluate_pose(TRUTH, matrices, align=True, out=tmp_path)
    assert (result.counts["failed"], result.overall["mae"]) == (3, pytest.approx(2))
    for row, cause in ((1, "reflection"), (2, "infinite"), (3, "far from any rotation")):
        assert cause in result.items.problems[row]


def test_alignment_is_by_sequence_and_beside_the_unaligned_score():
    offsets = np.repeat(as_matrices([[6, 0, 0], [0, -6, 0]]), 20, 0)
    arguments, labels = (TRUTH, offsets @ as_matrices(TRUTH)), {"sequence": [1] * 20 + [2] * 20}
    overall = hc.evaluate_pose(*arguments, align=True, labels=labels).overall
    names = ("geodesic", "offset", "aligned_geodesic", "aligned_mae")
    assert_allclose([overall[name] for name in names], [6, 6, 0, 0], atol=1e-9)
    as_one = hc.evaluate_pose(*arguments, align=True, align_by="all", labels=labels)
    assert as_one.overall["aligned_geodesic"] > 4


def test_an_aflw2000_folder_is_filtered_at_99_degrees(tmp_path):
    angles = np.array([[10, 20, 30], [0, 100, 0], [-98, 0, 0]])
    (tmp_path / "Code").mkdir()
    savemat(tmp_path / "Code" / "Model.mat", {"w": 1.0})
    for name, row in zip(IDS, angles, strict=False):
        savemat(tmp_path / f"{name}.mat", {"Pose_Para": [*np.radians(row[[1, 0, 2]]), 0, 0, 0, 1]})
    for guess in (angles + 1, angles[[0, 2]] + 1):
        result = hc.evaluate_pose(tmp_path, guess, protocol="aflw2000")
        assert (result.items.names, result.overall["mae"]) == (IDS[:3:2], pytest.approx(1))


def test_a_biwi_folder_in_either_camera(tmp_path):
    def text(rows):
        return "".join(" ".join(f"{value:.9f}" for value in row) + " \n" for row in rows)

    turn, guess = convert_frame(as_matrices([[1.5, 0, 0]]), "opencv")[0], {}
    for row, matrix in enumerate(convert_frame(as_matrices(TRUTH[:4]), "opencv")):
        folder = tmp_path / f"0{row // 2 + 1}"
        folder.mkdir(exist_ok=True)
        (folder / f"frame_0000{row % 2}_pose.txt").write_text(text([*matrix, [], [1, 2, 900]]))
        (folder / "rgb.cal").write_text(text([*np.eye(3), [0] * 4, *turn, [0] * 3, [640, 480]]))
        guess[f"{row // 2 + 1}/frame_0000{row % 2}_rgb.png"] = TRUTH[row]
    result = hc.evaluate_pose(tmp_path, guess, protocol="biwi")
    assert (result.complete, list(result.groups["sequence"])) == (True, ["01", "02"])
    assert result.overall["geodesic"] < 1e-6
    assert hc.evaluate_pose(tmp_path, guess, camera="rgb").overall["geodesic"] == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("signs", "order"), [((1, 1, -1), "yaw,pitch,-roll"), ((-1, 1, -1), "-yaw,pitch,-roll")]
)
def test_the_remedy_for_a_negated_angle_works(tmp_path, signs, order):
    truth = write_csv(tmp_path / "t.csv", TRUTH)
    for guess in (GUESS * signs, write_csv(tmp_path / "p.csv", GUESS * signs)):
        assert_all_fail(hc.evaluate_pose(truth, guess), f"--prediction-order={order}")
        assert hc.evaluate_pose(truth, guess, order=(None, order)).overall["mae"] == pytest.approx(
            2
        )
    assert hc.evaluate_pose(truth, GUESS * signs, order=order).overall["mae"] == pytest.approx(2)
    with pytest.raises(ValueError, match="no signs"):
        hc.evaluate_pose(truth, as_matrices(GUESS), order=(None, order))


def test_a_remedy_keeps_the_declared_order():
    result = hc.evaluate_pose(TRUTH, GUESS[:, ::-1] * (-1, 1, 1), order=(None, "roll-pitch-yaw"))
    assert_all_fail(result, "--prediction-order=-roll,pitch,yaw")


def test_a_shared_option_that_fits_one_side_fails(tmp_path):
    cases = [
        (write_csv(tmp_path / "p.csv", GUESS * (1, -1, 1)), {"frame": "opencv"}, "frame opencv"),
        (GUESS[:, [1, 0, 2]], {"order": "pyr", "frame": "aflw"}, "order pyr"),
        (np.radians(GUESS), {"unit": "radians"}, "unit radians"),
    ]
    for guess, options, flag in cases:
        result = hc.evaluate_pose(TRUTH, guess, **options)
        assert_all_fail(result, f"--{flag} also applied to the truth")
        assert f"--prediction-{flag}" in result.items.problems[0]
    with pytest.raises(ValueError, match="--prediction-unit radians"):
        hc.evaluate_pose(TRUTH, np.radians(GUESS), unit="radians", protocol="aflw2000")
