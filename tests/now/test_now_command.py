import csv
import json
import pickletools
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import headcore as hc
from headcore.compat.now import metric_computation

FIRST = "subject_00/multiview_neutral/IMG_0000"
OFFICIAL = "RECON_computed_distances.npy"


@pytest.fixture
def now(command, now_set):
    folders = (
        "--dataset_folder",
        now_set / "dataset",
        "--predicted_mesh_folder",
        now_set / "predictions",
    )
    return lambda *words: command("now", *folders, *words)


@pytest.fixture(scope="module")
def clean(clean_now_set):
    return hc.evaluate_now(clean_now_set / "dataset", clean_now_set / "predictions")


def stored(now_set, run="RECON"):
    return hc.load_result(now_set / "predictions/results" / run)


def test_it_prints_and_stores_the_pooled_scores(now, now_set, clean):
    ran, folder = now(), now_set / "predictions/results"
    official = np.load(folder / OFFICIAL, allow_pickle=True).item()
    pooled = np.concatenate(official["computed_distances"])
    assert ran.status == 0
    assert f"{np.median(pooled):.4f}  {pooled.mean():.4f}  {pooled.std():.4f}" in ran.out
    assert "challenge: selfie" in ran.out
    assert "8/8" in ran.err
    assert "Worst items" in ran.err
    assert (official["num_missing_files"], official["input_files"].tolist()) == (
        0,
        clean.items.names,
    )
    assert_allclose(
        np.loadtxt(folder / f"{OFFICIAL}.meanmedian"), [np.median(pooled), pooled.mean()], 1e-14
    )

    summary = json.loads((folder / "RECON/summary.json").read_text())
    assert summary["counts"] == {
        "expected": 8,
        "scored": 8,
        "flagged": 0,
        "failed": 0,
        "missing": 0,
    }
    assert (summary["format"], summary["protocol"], summary["complete"]) == (1, "now", True)
    assert summary["overall"] == clean.overall
    with (folder / "RECON/items.csv").open() as file:
        row = next(csv.DictReader(file))
    scan = hc.read_mesh(row["scan"]).vertices[np.load(folder / "RECON" / row["indices_file"])]
    mesh, matrix = hc.read_mesh(row["mesh"]), np.load(folder / "RECON/transforms.npy")[0]
    placed = hc.Mesh(mesh.vertices @ matrix[:3, :3].T + matrix[:3, 3], mesh.faces)
    assert_allclose(
        np.load(folder / "RECON" / row["distances_file"]),
        hc.surface_distance(scan, placed),
        0,
        1e-9,
    )


def test_the_official_file_names_nothing_that_differs_between_numpy_1_and_2(now, now_set):
    now("--quiet")
    data = (now_set / "predictions/results" / OFFICIAL).read_bytes()[128:]
    named = {argument for op, argument, _ in pickletools.genops(data) if op.name == "GLOBAL"}
    assert named == {"numpy ndarray", "numpy dtype"}


@pytest.mark.parametrize(
    ("value", "metrical"),
    [([], True), (["True"], True), (["1"], True), (["False"], False), (["0"], False)],
)
def test_the_metrical_flag_means_what_it_says(now, now_set, value, metrical):
    assert now("--metrical_evaluation", *value).status == 0
    name = "RECON_metrical" if metrical else "RECON"
    assert (stored(now_set, name).transform(0).scale == pytest.approx(1000, abs=1e-9)) == metrical
    assert (now_set / f"predictions/results/{name}_computed_distances.npy").exists()


def test_every_other_official_flag(command, now_set, tmp_path):
    data = now_set / "dataset"
    ran = command(
        "now", "--predicted_mesh_f", now_set / "predictions", "--gt_mesh_folder", data / "scans",
        "--gt-lmk-folder", data / "scans_lmks_onlypp", "--error_out_path", tmp_path / "out",
        "--imgs_list", data / "imagepathsvalidation.txt", "--method_identifier", "mine",
        "--challenge", "selfie", "--nproc", 0,
        "--check_alignment", "True", "--check_alignment_output_dir", tmp_path / "look",
    )  # fmt: skip
    assert ran.status == 0
    official = np.load(
        tmp_path / "out/mine_computed_distances_selfie.npy", allow_pickle=True
    ).item()
    assert (len(official["input_files"]), official["num_missing_files"]) == (2, 0)
    assert hc.load_result(tmp_path / "out/mine_selfie").complete
    look = tmp_path / "look/subject_00/selfie/IMG_0003.jpg"
    scan, aligned = (
        hc.read_mesh(look / f"{name}.obj") for name in ("gt_scan_val", "predicted_aligned")
    )
    assert len(scan.faces) > len(scan.vertices)
    assert_allclose(
        hc.surface_distance(scan.vertices, aligned), official["computed_distances"][0], 0, 1e-9
    )
    assert_array_equal(hc.read_mesh(look / "predicted.obj").faces, aligned.faces)


def test_the_official_function(now_set, clean):
    metric_computation(
        now_set / "dataset",
        now_set / "predictions",
        None,
        None,
        "val",
        None,
        "",
        None,
        "",
        None,
        False,
        True,
    )
    found = np.loadtxt(now_set / "predictions/results/_computed_distances.npy.meanmedian")
    assert found.tolist() == [clean.overall["median"], clean.overall["mean"]]


def test_bad_items_cost_the_others_nothing(now, now_set, clean):
    predictions = now_set / "predictions"
    (predictions / f"{FIRST}.obj").unlink()
    (predictions / "subject_00/selfie/IMG_0003.npy").unlink()
    (predictions / "subject_01/selfie/IMG_0003.obj").write_text("v 1 2 nan\n")
    ran, result = now("--quiet"), stored(now_set)
    assert ran.status == 1
    assert result.items.statuses == ["missing", "ok", "ok", "missing", "ok", "ok", "ok", "failed"]
    assert "INCOMPLETE" in ran.out
    assert f"missing: {FIRST}.jpg" in ran.err
    assert "IMG_0003.obj: line 1" in ran.err
    rows = result.items.scored()
    assert_array_equal(result.items.metrics["mean"][rows], clean.items.metrics["mean"][rows])
    assert now("--allow-missing").status == 0
    assert not stored(now_set).complete


@pytest.mark.parametrize("fault", ["no scan", "two scans", "broken scan"])
def test_a_subject_without_one_sound_scan_fails_alone(now, now_set, fault):
    scan = now_set / "dataset/scans/subject_00/scan.obj"
    if fault == "two scans":
        shutil.copy(scan, scan.with_stem("other"))
    elif fault == "no scan":
        shutil.rmtree(scan.parent)
    else:
        scan.write_text("")
    assert now().status == 1
    assert stored(now_set).items.statuses == ["failed"] * 4 + ["ok"] * 4


def test_files_as_people_save_them_score_the_same(now, now_set, clean):
    listing = now_set / "dataset/imagepathsvalidation.txt"
    lines = [f" C:\\data\\{line.replace('/', chr(92))} " for line in listing.read_text().split()]
    lines[1] = lines[1].replace(".jpg", ".jpeg")
    listing.write_bytes(
        ("\ufeffValidation images\r\n\r\n" + "\r\n\r\n".join([*lines, lines[0]])).encode()
    )
    stem = now_set / "predictions" / FIRST
    mesh = hc.read_mesh(f"{stem}.obj")
    stem.with_suffix(".obj").unlink()
    hc.write_mesh(f"{stem}.OBJ", mesh, colours=np.full(mesh.vertices.shape, 99))
    np.savetxt(f"{stem}.csv", np.load(f"{stem}.npy"), "%.17g", ";", header="x;y;z", comments="")
    stem.with_suffix(".npy").unlink()
    (now_set / "dataset/scans/subject_00/._scan.obj").write_bytes(b"\0\5")
    assert now().status == 0
    assert stored(now_set).overall == clean.overall


def test_one_file_of_indices_replaces_the_landmark_files(now, now_set, tmp_path):
    stem = now_set / "predictions" / FIRST
    np.save(
        tmp_path / "seven.npy",
        hc.KDTree(hc.read_mesh(f"{stem}.obj").vertices).query(np.load(f"{stem}.npy"))[1],
    )
    for path in list(now_set.glob("predictions/**/*.npy")):
        path.unlink()
    assert now().status == now("--allow-missing").status == 1
    assert now("--landmark-indices", tmp_path / "seven.npy").status == 0
    assert "landmark_indices=" in stored(now_set).signature


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--image_set", "test"], "imagepathstest.txt"),
        (["--challenge", "portrait"], "invalid choice"),
        (["--metrical_evaluation", "perhaps"], "True or False"),
        (["--predicted_mesh_folder", "nowhere"], "not a folder"),
        (["--workers", "0"], "workers must"),
    ],
)
def test_a_run_that_cannot_start_says_why(now, now_set, words, message):
    ran = now(*words)
    assert (ran.status, message in ran.err) == (2, True)
    assert not (now_set / "predictions/results" / OFFICIAL).exists()


def test_everything_in_memory_gives_the_same_bits(clean_now_set, clean, tmp_path, monkeypatch):
    inputs = clean.items.inputs
    scans = {
        s: hc.NowScan(inputs["scan"][r], inputs["scan_landmarks"][r])
        for r, s in enumerate(clean.items.labels["subject"])
    }
    predictions = {
        name: (hc.read_mesh(inputs["mesh"][r]), np.load(inputs["mesh_landmarks"][r]))
        for r, name in enumerate(clean.items.names)
    }
    monkeypatch.chdir(tmp_path)
    result = hc.evaluate_now(scans, predictions, workers=3)
    assert (result.overall, result.groups) == (clean.overall, clean.groups)
    assert list(tmp_path.iterdir()) == []


def test_check_only_needs_no_scans_and_writes_nothing(now, now_set):
    shutil.rmtree(now_set / "dataset/scans")
    assert now("--check-only", "--metrical_evaluation")[:2] == (
        0, "Ready: 8 of 8 items can be scored; 0 flagged, 0 failed, 0 missing.\n",
    )  # fmt: skip
    assert (
        now("--check-only", "--metrical_evaluation", "--predicted_mesh_unit=mm").out.count(
            "fits is m,"
        )
        == 8
    )
    paths = sorted(now_set.glob("predictions/*/*/*.npy"))
    np.save(paths[0], np.load(paths[0]) * 1000)
    np.save(paths[1], np.load(paths[1])[[3, 2, 1, 0, 4, 6, 5]])
    paths[2].with_suffix(".obj").unlink()
    ran = now("--check-only")
    assert ran.status == 1
    assert all(
        text in ran.out for text in ("far off", "mirrored", "1 flagged, 1 failed, 1 missing")
    )
    assert not (now_set / "predictions/results").exists()


def test_the_demo_ranks_its_two_methods(command, tmp_path):
    assert command("demo", "--out", tmp_path / "demo").status == 0
    a, b = (hc.load_result(tmp_path / "demo/results" / name) for name in ("method_a", "method_b"))
    assert a.counts["flagged"] == b.counts["flagged"] == 0
    assert 0.3 < a.overall["median"] < b.overall["median"] < 2
    assert command("demo", "--out", tmp_path).status == 2


def test_a_run_that_scores_nothing_keeps_the_earlier_results(now, now_set):
    def files():
        return {
            p: p.read_bytes()
            for p in now_set.glob("predictions/results/**/*.*")
            if p.suffix != ".jsonl"
        }

    now("--metrical_evaluation")
    before = files()
    ran = now("--metrical_evaluation", "--predicted_mesh_unit=mm")
    assert (ran.status, "keeps its earlier results" in ran.err) == (1, True)
    assert files() == before
