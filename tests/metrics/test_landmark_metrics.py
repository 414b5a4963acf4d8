import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from headcore.metrics import landmarks, sequences


@pytest.fixture
def sets():
    return np.random.default_rng(0).uniform(0, 200, (2, 4000, 68, 2))


def test_each_normaliser_matches_its_definition(sets):
    true, guess = sets
    width, height = np.ptp(true, axis=1).T
    sizes = {
        "inter-ocular": np.linalg.norm(true[:, 36] - true[:, 45], axis=1),
        "inter-pupil": np.linalg.norm(true[:, 36:42].mean(1) - true[:, 42:48].mean(1), axis=1),
        "box": np.sqrt(width * height),
        "diagonal": np.hypot(width, height),
        "3,9": np.linalg.norm(true[:, 3] - true[:, 9], axis=1),
    }
    errors = 100 * np.linalg.norm(guess - true, axis=2).mean(1)
    for name, size in sizes.items():
        assert_allclose(landmarks.nme(true, guess, name), errors / size, rtol=1e-11)
    assert_allclose(landmarks.nme(true, guess, width), errors / width, rtol=1e-12)
    assert_array_equal(landmarks.face_sizes(true[:, 17:]), landmarks.face_sizes(true))


def test_dtype_layout_and_workers_change_no_bit(sets):
    true, guess = sets.astype("u1")
    expected = landmarks.nme(true.astype(float), guess.astype(float), "box")
    assert_array_equal(landmarks.nme(np.asfortranarray(true), guess, "box", workers=2), expected)


def test_missing_points_are_left_out():
    true = [[[0, 0], [np.nan, np.nan], [4, 9], [2, 2]]]
    assert landmarks.mean_error(true, [[[3, 4], [0, 0], [4, 10], [np.nan, np.nan]]]) == 3
    assert landmarks.face_sizes(true, "box") == 6


def test_auc_failures_and_precision():
    errors = [0, 2, 8, 30]
    assert landmarks.auc(errors, 8) == 100 * (1 + 0.75) / 4
    assert landmarks.failure_rate(errors, 8) == 25
    assert landmarks.precision_rate([*errors, np.nan], [2, 7.9, 8]).tolist() == [50, 50, 75]


@pytest.mark.parametrize("normaliser", ["inter-ocular", "ear", "1,99"])
def test_a_normaliser_that_cannot_apply_is_refused(normaliser):
    with pytest.raises(ValueError, match="two point indices"):
        landmarks.face_sizes(np.ones((1, 5, 2)), normaliser)


@pytest.mark.parametrize(("frames", "vertices"), [(3, 5), (11, 5000), (4, 20_000)])
def test_streamed_sequence_errors_match_the_whole(frames, vertices):
    rng = np.random.default_rng(frames)
    true, guess = rng.normal(size=(2, frames, vertices, 3))
    neutral, lips, upper = rng.normal(size=(vertices, 3)), [0, 3], [1, 2, 4]
    distances = np.linalg.norm(guess - true, axis=2)
    spreads = [((each - neutral)[:, upper] ** 2).sum(2).std(0).mean() for each in (true, guess)]
    assert sequences.sequence_errors(true, guess, lips, upper, neutral) == pytest.approx(
        {
            "mve": distances.mean(),
            "mve_squared": (distances**2).mean(),
            "lve_squared": (distances[:, lips] ** 2).max(1).mean(),
            "lve_unsquared": distances[:, lips].max(1).mean(),
            "fdd": spreads[0] - spreads[1],
            "fdd_abs": abs(spreads[0] - spreads[1]),
            "acceleration_error": np.linalg.norm(np.diff(guess - true, 2, 0), axis=2).mean(),
        },
        rel=1e-11,
    )
