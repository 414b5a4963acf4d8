import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import headcore as hc
from headcore.io.pickles import read_pickled_arrays

LIMITS = {"count": 0, "mean": 1e-5, "std": 1e-5, "median": 1e-4, "max": 1e-3}


def known(shared, name):
    return json.loads((shared / "conformance/now" / name).read_text())


def check_item(metrics, transform, wanted):
    for metric, limit in LIMITS.items():
        assert metrics[metric] == pytest.approx(wanted[metric], rel=0, abs=limit), metric
    assert transform.scale == pytest.approx(wanted["transform"]["scale"], rel=1e-6)
    assert_allclose(transform.rotation, wanted["transform"]["matrix"], 0, 1e-5)


@pytest.mark.parametrize("mode", ["non_metrical", "metrical"])
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("expected.json", ()),
        ("expected_dense.json", ("--subjects=2", "--images=1", "--topology=dense")),
    ],
)
def test_whole_sets(shared, real_heads, simd_target, mode, name, words):
    root, wanted = real_heads("now", *words), known(shared, name)[mode]
    result = hc.evaluate_now(
        root / "dataset", root / "predictions", metrical=mode == "metrical", workers=2
    )
    assert result.items.names == [image["image"] for image in wanted["images"]]
    assert set(result.items.statuses) == {"ok"}
    for row, image in enumerate(wanted["images"]):
        check_item(
            {m: v[row] for m, v in result.items.metrics.items()}, result.transform(row), image
        )
        assert_allclose(
            result.transform(row).translation, image["transform"]["translation"], 0, 1e-3
        )
        assert result.array(row, "indices").sum(dtype=np.int64) == image["index_sum"]
    for group, pooled in wanted["pooled"].items():
        scores = result.overall if group == "all" else result.groups["challenge"][group]
        for metric in ("count", "mean", "median", "std"):
            assert scores[metric] == pytest.approx(pooled[metric], rel=0, abs=1e-5)
    if not words:
        with np.load(shared / "conformance/now/distances.npz") as vertices:
            for row in (5, 6):
                assert_array_equal(result.array(row, "indices"), vertices[f"image{row}_indices"])
                assert_allclose(result.array(row), vertices[f"image{row}_{mode}"], 0, 1e-3)


@pytest.fixture(scope="module")
def image(shared, real_heads):
    root, line = real_heads("now"), known(shared, "expected_cases.json")["image"]
    subject, stem = line.split("/")[0], root / "predictions" / line[:-4]
    scan = hc.read_mesh(next((root / "dataset/scans" / subject).iterdir()))
    marks = hc.read_landmarks(next((root / "dataset/scans_lmks_onlypp" / subject).iterdir()))
    return scan.vertices, marks, hc.read_mesh(f"{stem}.obj"), np.load(f"{stem}.npy")


def score_case(image, case):
    scan, marks, mesh, landmarks = image
    vertices, name = mesh.vertices, case["name"]
    if name == "mirrored":
        vertices, landmarks = vertices * [-1, 1, 1], landmarks * [-1, 1, 1]
    elif name == "left_right_swapped":
        landmarks = landmarks[[3, 2, 1, 0, 4, 6, 5]]
    elif name == "float32_landmarks":
        landmarks = landmarks.astype(np.float32)
    elif name == "landmarks_in_mm":
        landmarks = landmarks * 1000
    elif name == "loose_scan_vertices":
        scan = np.vstack(
            [scan, np.tile(marks[4].astype(np.float32) + np.array([0, 0, 30.0]), (5, 1))]
        )
    elif "origin" in name:
        shift = [0, 0, {"1m": 1, "2m": -2, "5m": 5, "10m": 10}[name.split("_")[-1]]]
        vertices, landmarks = vertices + shift, landmarks + shift
    prepared = hc.NowScan(scan, marks)
    return prepared.score(
        (vertices, mesh.faces), landmarks, metrical=case["metrical"], unit=case["unit"]
    )


def test_altered_inputs(shared, image, simd_target):
    cases = known(shared, "expected_cases.json")["cases"]
    assert len(cases) == 11
    refusals = {"landmarks_in_mm": "far off their own mesh", "metrical_wrong_unit": "fits is m,"}
    for case in cases:
        if case["name"] in refusals:
            with pytest.raises(ValueError, match=refusals[case["name"]]):
                score_case(image, case)
        elif case["name"].startswith("metrical_origin"):
            score = score_case(image, case)
            assert score.metrics["mean"] == pytest.approx(1.809, abs=0.002)
            assert "centred fit" in score.flags[0]
        else:
            score = score_case(image, case)
            check_item(score.metrics, score.transform, case)
            assert [flag[:8] for flag in score.flags] == ["mirrored"] * case["reflected"]


def test_the_refinement_takes_the_official_steps_even_when_it_rejects_some(shared, image):
    _, marks, mesh, landmarks = image
    prepared = hc.NowScan(image[0], marks)
    (case,) = (
        c for c in known(shared, "expected_cases.json")["cases"] if c["name"] == "landmarks_in_mm"
    )
    start = hc.umeyama(landmarks * 1000, prepared.landmarks, reflection=True)
    found = hc.refine(
        image[0][prepared.indices], hc.MeshIndex(hc.Mesh(start.apply(mesh.vertices), mesh.faces))
    )
    assert (found.passes, case["rejected_steps"]) == (case["function_evaluations"], 2)
    assert found.distances.mean() == pytest.approx(case["mean"], abs=case["mean_tolerance"])


def test_the_official_files_are_matched(shared, real_heads, command, tmp_path):
    root, official = real_heads("now"), shared / "conformance/now/official_output"
    lines = (root / "dataset/imagepathsvalidation.txt").read_text().splitlines()
    (tmp_path / "list.txt").write_text("\n".join(lines[6:8]) + "\n")
    words = "--dataset_folder", root / "dataset", "--predicted_mesh_folder", root / "predictions"
    assert (
        command(
            "now", *words, "--imgs_list", tmp_path / "list.txt", "--error_out_path", tmp_path
        ).status
        == 0
    )
    name = "RECON_computed_distances.npy"
    ours = np.load(tmp_path / name, allow_pickle=True).item()
    theirs = read_pickled_arrays(official / name)
    assert ours.keys() == theirs.keys()
    assert ours["num_missing_files"] == theirs["num_missing_files"]
    assert [line.strip() for line in theirs["input_files"]] == ours["input_files"].tolist()
    for mine, shuffled in zip(
        ours["computed_distances"], theirs["computed_distances"], strict=True
    ):
        assert_allclose(np.sort(mine), np.sort(shuffled), 0, 1e-3)
    assert_allclose(
        *(np.loadtxt(folder / f"{name}.meanmedian") for folder in (tmp_path, official)), 0, 1e-5
    )
