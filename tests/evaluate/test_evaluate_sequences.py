import pickle
import tracemalloc

import numpy as np
import pytest

import headcore as hc
from headcore.cli import main
from headcore.metrics.sequences import sequence_errors

RNG = np.random.default_rng(0)
REST = RNG.uniform(-80, 80, (30, 3))
TRUTH = {name: REST + RNG.normal(size=(n, 30, 3)) for name, n in (("F1_a", 12), ("F10_a", 4))}
GUESS = {name: frames + RNG.normal(size=frames.shape) for name, frames in TRUTH.items()}
MASKS = {"lips": [3, 4, 5], "upper": [7, 9], "neutral": REST}


def test_frames_are_pooled_but_fdd_is_a_mean_over_sequences():
    long, short = (sequence_errors(TRUTH[name], GUESS[name], **MASKS) for name in TRUTH)
    weights = {"fdd": (1, 1), "fdd_abs": (1, 1), "acceleration_error": (10, 2)}
    expected = {n: np.average([long[n], short[n]], weights=weights.get(n, (12, 4))) for n in long}
    for sides in ((TRUTH, GUESS), (list(TRUTH.values()), list(GUESS.values()))):
        overall = hc.evaluate_sequences(*sides, **MASKS, workers=2).overall
        assert overall == pytest.approx(expected | {"frame_count": 16})


@pytest.mark.parametrize("form", ["npy", "flat", "fortran", "npz", "meshes"])
def test_every_form_of_file_gives_the_same_scores(tmp_path, form):
    for name, frames in GUESS.items():
        if form == "meshes":
            (tmp_path / name).mkdir()
            for number, frame in enumerate(frames):
                hc.write_mesh(tmp_path / name / f"frame{number}.ply", hc.Mesh(frame))
        elif form == "npz":
            np.savez_compressed(tmp_path / name, vertices=frames)
        else:
            forms = {"flat": frames.reshape(len(frames), -1), "fortran": np.asfortranarray(frames)}
            np.save(tmp_path / name, forms.get(form, frames))
    expected = hc.evaluate_sequences(TRUTH, GUESS, **MASKS).overall
    assert hc.evaluate_sequences(TRUTH, tmp_path, **MASKS).overall == expected


def test_the_command_takes_masks_and_a_neutral_mesh_per_subject(tmp_path):
    arrays = {f"gt_{name}": frames for name, frames in TRUTH.items()}
    np.savez(tmp_path / "a.npz", **arrays, pred_F10_a=GUESS["F10_a"], pred_other=GUESS["F1_a"])
    (tmp_path / "mask.txt").write_text("7, 9")
    (tmp_path / "rest.pkl").write_bytes(pickle.dumps({"F1": REST + 5, "F10": REST}))
    both, mask, rest, out = (str(tmp_path / n) for n in ("a.npz", "mask.txt", "rest.pkl", "out"))
    words = ["sequences", both, both, "--lips", mask, "--upper", mask, "--neutral", rest]
    assert main([*words, "--out", out]) == 1
    result = hc.load_result(out)
    assert result.items.statuses == ["missing", "ok"]
    expected = sequence_errors(TRUTH["F10_a"], GUESS["F10_a"], **MASKS)["fdd"]
    assert result.groups["subject"]["F10"]["fdd"] == pytest.approx(expected)


def test_unequal_lengths_fail_unless_trimmed():
    truth, guess = TRUTH["F1_a"], GUESS["F1_a"][:9]
    assert "--trim" in hc.evaluate_sequences(truth, guess).items.problems[0]
    trimmed = hc.evaluate_sequences(truth, guess, trim=True)
    assert trimmed.items.statuses == ["flagged"]
    assert trimmed.overall == hc.evaluate_sequences(truth[:9], guess).overall


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda frames: frames * np.array([1, 1, np.nan, 1])[:, None, None], "frame 2 of the pred"),
        (lambda frames: frames[:, 1:], "one topology"),
        (lambda frames: frames / 1000, "in one unit"),
        (lambda frames: frames - REST, "not displacements"),
    ],
)
def test_an_unsound_sequence_fails_alone(spoil, cause):
    result = hc.evaluate_sequences(TRUTH, GUESS | {"F10_a": spoil(GUESS["F10_a"])})
    assert result.items.statuses == ["ok", "failed"]
    assert cause in result.items.problems[1]


def test_masks_must_fit():
    with pytest.raises(ValueError, match="FDD needs both"):
        hc.evaluate_sequences(TRUTH, GUESS, upper=[1])
    assert "another topology" in hc.evaluate_sequences(TRUTH, GUESS, lips=[30]).items.problems[0]


@pytest.mark.parametrize("save", [np.save, np.savez])
def test_files_are_streamed(tmp_path, save):
    frames = np.tile(np.random.default_rng(1).random((1, 2000, 3), "f4"), (1500, 1, 1))
    save(tmp_path / "a", frames)
    tracemalloc.start()
    result = hc.evaluate_sequences(tmp_path, tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.overall["frame_count"] == 1500
    assert peak < frames.nbytes / 5


def test_flags_must_be_one_per_vertex():
    flags = np.arange(20) < 3
    assert "20 flags" in hc.evaluate_sequences(TRUTH, GUESS, lips=flags * 1).items.problems[0]
    with pytest.raises(ValueError, match="20 flags"):
        sequence_errors(TRUTH["F1_a"], GUESS["F1_a"], lips=flags)


@pytest.mark.parametrize(
    ("true", "guess", "cause"),
    [
        ([0, 1, 2, 4], [0, 2, 3, 4], "prediction lacks frame 1"),
        ([0, 1, 2, 3], [1, 2, 4], "prediction lacks frame 3"),
        ([0, 1, 3], [0, 1, 2, 3], "truth lacks frame 2"),
        ([0, 1, 2, 3], [2, 3], "prediction lacks frame 0"),
        (None, [0, 2, 3], "prediction lacks frame 1"),
        (None, [0, 1, 3, 4], None),
        ([0, 1, 3], [1, 2, 4], None),
        ([0, 10, 20], [1, 2, 3], None),
        ([0, 1, 2, 5], [1, 2, 3], None),
    ],
)
def test_a_gap_in_one_side_s_frame_numbers_fails(tmp_path, true, guess, cause):
    def side(name, numbers):
        (tmp_path / name).mkdir()
        for number, frame in zip(numbers, TRUTH["F10_a"], strict=False):
            hc.write_mesh(tmp_path / name / f"s1_{number}_v2.ply", hc.Mesh(frame))
        return tmp_path / name

    truth = side("t", true) if true else TRUTH["F10_a"]
    result = hc.evaluate_sequences(truth, side("p", guess), trim=True)
    assert cause in result.items.problems[0] if cause else result.overall["mve"] == 0
