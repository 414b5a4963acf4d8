import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import headcore as hc
from headcore.cli import main
from headcore.synthetic import Head, random_pose

RNG = np.random.default_rng(0)
HEADS = [Head.random(RNG) for _ in range(70)]
TRAINING = np.array([random_pose(RNG, 20, 50).apply(head.landmarks()) for head in HEADS[:60]])
TRUTH = np.array([head.landmarks() for head in HEADS[60:]])
NOISY = TRUTH + RNG.normal(0, 2, TRUTH.shape)


@pytest.fixture(scope="module")
def model():
    return hc.LandmarkModel.fit(TRAINING)


def error(shapes):
    return np.linalg.norm(shapes - TRUTH, axis=2).mean()


def test_denoising_lowers_the_error_in_any_frame(model):
    denoised, pose = model.denoise(NOISY), random_pose(np.random.default_rng(1), 60, 9, 0.001)
    assert model.components.shape == (30, 204)
    assert error(denoised) < 0.7 * error(NOISY)
    assert_allclose(model.denoise(pose.apply(NOISY)), pose.apply(denoised), atol=1e-12)
    assert_array_equal(model.denoise(NOISY[3]), denoised[3])
    assert_array_equal(model.denoise(np.tile(NOISY, (300, 1, 1)), workers=2)[-10:], denoised)


def test_a_full_model_keeps_its_training_shapes():
    assert_allclose(hc.LandmarkModel.fit(TRAINING, 59).denoise(TRAINING), TRAINING, atol=1e-8)


def test_only_chosen_regions_move_and_snap(model):
    meshes = [head.mesh(900) for head in HEADS[60:]]
    partly = model.denoise(NOISY, ["eyes", "nose", "mouth"])
    assert_array_equal(partly, np.hstack([NOISY[:, :27], model.denoise(NOISY)[:, 27:]]))
    snapped = model.denoise(NOISY, "eyes,nose,mouth", meshes)
    assert_array_equal(snapped[:, :27], NOISY[:, :27])
    assert max(map(np.max, map(hc.surface_distance, snapped[:, 27:], meshes))) < 1e-9
    with pytest.raises(ValueError, match="fewer scans"):
        model.denoise(NOISY, surface=meshes[:-1])
    with pytest.raises(ValueError, match="far off the scan"):
        model.denoise(NOISY / 1000, surface=meshes[0])


def test_missing_points_are_filled_and_empty_frames_stay_missing(model):
    holed = NOISY.copy()
    holed[:, ::7] = np.nan
    assert error(model.denoise(holed)) < 0.7 * error(NOISY)
    holed[0], holed[1] = np.nan, 0
    assert np.isnan(model.denoise(holed)).all((1, 2)).tolist() == [True] * 2 + [False] * 8


def test_mistakes_are_refused(model):
    with pytest.raises(ValueError, match="1 to 9 components"):
        hc.LandmarkModel.fit(TRUTH)
    with pytest.raises(ValueError, match="training shape 60 is unlike"):
        hc.LandmarkModel.fit([*TRAINING, TRUTH[0] * (-1, 1, 1)])
    with pytest.raises(ValueError, match="another order"):
        model.denoise(np.roll(NOISY, 10, 1))
    with pytest.raises(ValueError, match="no region 'ears'"):
        model.denoise(NOISY, "ears")


def test_a_saved_model_is_plain_arrays_with_a_version(model, tmp_path):
    path = tmp_path / "m.npz"
    model.save(path)
    assert_array_equal(hc.LandmarkModel.load(path).denoise(NOISY), model.denoise(NOISY))
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    for change, cause in (({"format": 2}, "newer headcore"), ({"mean": [0]}, "damaged")):
        np.savez(path, **arrays | change)
        with pytest.raises(hc.FileError, match=cause):
            hc.LandmarkModel.load(path)


def test_the_commands_fit_denoise_and_snap_by_name(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("training.npy", TRAINING)
    Path("frames").mkdir()
    meshes = [head.mesh(900) for head in HEADS[60:62]]
    for row, name in enumerate(["f9", "f10"]):
        np.savetxt(f"frames/{name}.txt", NOISY[row])
        hc.write_mesh(f"frames/{name}.ply", meshes[row])
    assert main(["landmark-model", "training.npy", "--out", "training.npy"]) == 2
    assert main(["landmark-model", "training.npy", "--out", "m.npz"]) == 0
    for taken in ("m.npz", "frames/f9.txt"):
        assert main(["denoise", "m.npz", "frames", "--out", taken]) == 2
    assert main(["denoise", "m.npz", "frames", "--snap", "frames", "--out", "d.npz"]) == 0
    with np.load("d.npz") as file:
        assert file["id"].tolist() == ["f9", "f10"]
        assert_array_equal(file["landmarks"], model.denoise(NOISY[:2], surface=meshes))


def run_example(*words):
    script = Path(__file__).parents[2] / "examples" / "denoise_landmarks.py"
    run = subprocess.run(
        [sys.executable, script, *words], capture_output=True, check=True, text=True
    )
    rows = [line.split() for line in run.stdout.splitlines()[1:] if "(" in line]
    assert len(rows) == 7 + 7 + 1
    return {row[0]: (float(row[1]), float(row[3])) for row in rows}


def test_the_example_improves_generated_faces():
    before, after = run_example()["all"]
    assert after < 0.8 * before


def test_the_example_improves_ict_faces(shared):
    before, after = run_example("--ict", shared / "heads" / "ict.npz")["all"]
    assert after < 0.8 * before
