import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from headcore.metrics import pose, rotations

ANGLE = st.floats(-1000, 1000)
YAW = st.one_of(ANGLE, st.sampled_from([90, -90, 270, 90 - 1e-7, 90 - 1e-5, -90 + 1e-9]))


def turns(axes, *angles):
    return Rotation.from_euler(axes, np.column_stack(angles), degrees=True).as_matrix()


@pytest.fixture
def angles():
    return np.random.default_rng(0).uniform(-180, 180, (200, 3))


def test_each_frame_converts_to_the_one_convention(angles):
    y, p, r = angles.T
    theirs = {
        "aflw": (turns("XYZ", -p, -y, -r), [y, p, r]),
        "opencv": (turns("XYZ", -p, y, r), [y, -p, r]),
        "6drepnet": (turns("ZYX", r, y, p), [y, p, r]),
        "opal": (turns("XYZ", p, -y, r), [-y, p, r]),
    }
    assert set(theirs) == set(rotations.FRAMES)
    for frame, (matrices, triples) in theirs.items():
        converted = rotations.convert_frame(matrices, frame)
        assert_allclose(converted, rotations.as_matrices(angles), atol=1e-14)
        assert_array_equal(rotations.convert_frame(converted, frame), matrices)
        assert_array_equal(rotations.convert_frame(np.transpose(triples), frame), angles)


@given(YAW, ANGLE, ANGLE)
def test_angles_rebuild_their_matrix_even_at_gimbal_lock(yaw, pitch, roll):
    matrix = rotations.as_matrices([[yaw, pitch, roll]])
    found = rotations.as_angles(matrix)
    assert abs(found[0, 0]) <= 90
    assert_allclose(rotations.as_matrices(found), matrix, atol=1e-7)


@pytest.mark.parametrize("triple", [(95, 10, 20), (90, 40, 25), (-90, 40, 25), (10, 400, -190)])
def test_the_true_matrix_scores_zero_against_any_of_its_triples(triple):
    matrix = rotations.as_matrices([triple])
    assert_allclose(pose.angle_errors([triple], matrix), 0, atol=1e-9)
    assert_allclose(pose.angle_errors(matrix, [triple]), 0, atol=1e-9)


def test_near_rotations_are_projected_as_by_svd_and_others_refused(angles):
    rng = np.random.default_rng(1)
    near = (rotations.as_matrices(angles) + rng.uniform(-0.1, 0.1, (200, 3, 3))) * 1e-3
    left, _, right = np.linalg.svd(near)
    assert_allclose(rotations.as_matrices(near), left @ right, atol=1e-13)
    others = [np.diag([1, 1, -1]), np.zeros((3, 3)), np.diag([1, 1, 0.1]), np.full((3, 3), np.inf)]
    found = rotations.as_matrices([*others, np.eye(3)])
    assert np.isnan(found[:4]).all()
    assert_array_equal(found[4], np.eye(3))


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("plain", [[0, 0, 358], [20, 180, 180]]), ("shortest", [[0, 0, 2], [20, 180, 180]]),
     ("nearest", [[0, 0, 2], [0, 0, 0]])],
)  # fmt: skip
def test_angle_rules(rule, expected):
    errors = pose.angle_errors([[0, 0, 179], [100, 5, 5]], [[0, 0, -179], [80, -175, -175]], rule)
    assert_allclose(errors, expected, atol=1e-12)


def test_rotation_errors_match_their_definitions(angles):
    true, guess = rotations.as_matrices(angles), rotations.as_matrices(angles[::-1])
    turn = Rotation.from_matrix(guess @ true.swapaxes(1, 2))
    assert_allclose(pose.geodesic_error(angles, guess), np.degrees(turn.magnitude()), atol=1e-11)
    norms = np.linalg.norm(np.eye(3) - turn.as_matrix(), axis=(1, 2))
    assert_allclose(pose.frobenius_error(true, angles[::-1]), norms, atol=1e-13)
    columns = np.degrees(np.arccos((true * guess).sum(1))).mean(1)
    assert_allclose(pose.maev(true, guess), columns, atol=1e-9)


@pytest.mark.parametrize("angle", [1e-9, 180 - 1e-9])
def test_geodesic_error_keeps_its_digits_at_both_ends(angle):
    assert_allclose(pose.geodesic_error([[0, 0, 0]], [[0, 0, angle]]), angle, rtol=0, atol=1e-13)


@pytest.mark.parametrize("side", pose.SIDES)
def test_a_constant_offset_is_found_and_removed_despite_an_outlier(angles, side):
    true, offset = rotations.as_matrices(angles), rotations.as_matrices([[5, -7, 3]])[0]
    guess = offset @ true if side == "camera" else true @ offset
    guess[0] = true[0] @ np.diag([1, -1, -1])
    found = pose.mean_offset(true, guess, side)
    assert_allclose(found, offset, atol=1e-12)
    assert_allclose(pose.remove_offset(guess, found, side)[1:], true[1:], atol=1e-12)


def test_the_offset_is_the_karcher_mean():
    spread = Rotation.from_rotvec(np.random.default_rng(2).uniform(-0.3, 0.8, (300, 3)))
    mean = Rotation.from_matrix(pose.mean_offset(np.zeros((300, 3)), spread.as_matrix()))
    assert_allclose((mean.inv() * spread).as_rotvec().mean(0), 0, atol=1e-12)


def test_workers_and_layout_change_no_bit():
    true, guess = np.random.default_rng(3).uniform(-99, 99, (2, 140_000, 3)).astype("f4")
    for measure in (pose.geodesic_error, pose.angle_errors):
        expected = measure(true.astype(float), guess.astype(float))
        assert_array_equal(measure(np.asfortranarray(true), guess, workers=2), expected)


def test_yaw_bins_include_their_upper_edge():
    assert pose.yaw_bins(np.array([-30, 30.1, 60, -61, np.nan])).tolist() == [0, 1, 1, 2, -1]
