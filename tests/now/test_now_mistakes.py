"""Inputs that other tools score wrongly or crash on."""

import numpy as np
import pytest

import headcore as hc
from headcore.metrics.schemes import SEVEN_OF_68
from headcore.synthetic import EXPRESSIONS, Head, prediction_of, random_pose, scan_of

SEVEN = list(SEVEN_OF_68)


@pytest.fixture(scope="module")
def heads():
    rng = np.random.default_rng(0)
    head = Head.random(rng)
    scan, marks = scan_of(head, rng, 8000)
    return hc.NowScan(scan, marks), *prediction_of(head, rng, vertices=4000)


def mean(score):
    return score.metrics["mean"]


@pytest.mark.parametrize("seed", range(len(EXPRESSIONS)))
def test_a_sound_prediction_is_never_flagged(seed):
    rng = np.random.default_rng(seed)
    scan = hc.NowScan(*scan_of(Head.random(rng), rng, 5000))
    stranger = Head.random(rng).showing(EXPRESSIONS[seed])  # another person, pulling a face
    assert scan.score(*prediction_of(stranger, rng, 1.5, 3000), metrical=seed % 2).flags == []


def test_7_51_and_68_landmarks_and_every_form_of_indices_score_alike(heads, tmp_path):
    scan, mesh, landmarks = heads
    vertices = hc.KDTree(mesh.vertices).query(landmarks)[1]
    wanted = mean(scan.score(mesh, mesh.vertices[vertices][SEVEN]))
    for rows in (vertices, vertices[17:]):
        assert mean(scan.score(mesh, mesh.vertices[rows])) == wanted
    np.savetxt(tmp_path / "rows.txt", vertices[SEVEN], "%d", header="landmark indices")
    (tmp_path / "line.csv").write_text(", ".join(map(str, vertices)))
    np.save(tmp_path / "rows.npy", vertices[17:])
    for name in ("rows.txt", "line.csv", "rows.npy"):
        assert mean(scan.score(mesh, landmark_indices=tmp_path / name)) == wanted

    found = hc.MeshIndex(mesh).closest(landmarks)
    np.savez(tmp_path / "e.npz", lmk_face_idx=found.faces, lmk_b_coords=found.barycentric)
    np.savetxt(tmp_path / "four.txt", np.column_stack([found.faces, found.barycentric]))
    np.savetxt(
        tmp_path / "six.csv", np.hstack([mesh.faces[found.faces], found.barycentric]), delimiter=";"
    )
    for name in ("e.npz", "four.txt", "six.csv"):
        score = scan.score(mesh, landmark_indices=tmp_path / name)
        assert mean(score) == pytest.approx(mean(scan.score(mesh, found.points)), abs=1e-6)


def test_zero_area_triangles_and_unused_vertices_change_nothing(heads):
    scan, mesh, landmarks = heads
    vertices = np.vstack([mesh.vertices, landmarks[30] * 1.3])
    faces = np.vstack([mesh.faces, mesh.faces[:, [0, 0, 1]], mesh.faces[:, [2, 2, 2]]])
    score = scan.score((vertices, faces), landmarks)
    assert (mean(score), score.flags) == (
        pytest.approx(mean(scan.score(mesh, landmarks)), abs=1e-6),
        [],
    )


@pytest.mark.parametrize("metrical", [False, True])
def test_a_scan_against_itself_scores_zero(metrical):
    mesh, landmarks = Head().mesh(4000), Head().landmarks()
    score = hc.NowScan(mesh, landmarks).score(mesh, landmarks, metrical=metrical, unit="mm")
    assert (score.metrics["max"] < 1e-5, score.flags) == (True, [])


@pytest.mark.parametrize("metrical", [False, True])
@pytest.mark.parametrize(
    "spoil", [lambda p: p * 1000, lambda p: p / 1000, lambda p: p + np.array([0, 0, 0.3])]
)
def test_landmarks_in_another_unit_or_frame_fail(heads, spoil, metrical):
    scan, mesh, landmarks = heads
    with pytest.raises(ValueError, match="prediction's landmarks lie far off their own mesh"):
        scan.score(mesh, spoil(landmarks), metrical=metrical)


def test_landmarks_of_a_slightly_different_pose_are_flagged(heads):
    scan, mesh, landmarks = heads
    turn = random_pose(np.random.default_rng(1), 9, 0)
    assert "lie off their own mesh" in scan.score(mesh, turn.apply(landmarks)).flags[0]


def test_a_scans_landmarks_in_another_unit_fail():
    with pytest.raises(ValueError, match="scan's landmarks lie far off"):
        hc.NowScan(Head().mesh(3000), Head().landmarks() / 1000)


@pytest.mark.parametrize(("a", "b"), [(a, b) for a in range(7) for b in range(a)])
def test_any_two_swapped_landmarks_are_flagged(heads, a, b):
    scan, mesh, landmarks = heads
    seven = landmarks[SEVEN]
    seven[[a, b]] = seven[[b, a]]
    assert "residual" in " ".join(scan.score(mesh, seven).flags)


def test_indices_of_another_topology_are_flagged_or_fail(heads):
    scan, mesh, _ = heads
    other = hc.KDTree(Head().mesh(3500).vertices).query(Head().landmarks())[1]
    assert "another topology" in " ".join(scan.score(mesh, landmark_indices=other).flags)
    with pytest.raises(ValueError, match="another topology"):
        scan.score(mesh, landmark_indices=other + 4000)


def test_mirror_images_are_scored_and_flagged(heads):
    scan, mesh, landmarks = heads
    mirrored = scan.score((mesh.vertices * [-1, 1, 1], mesh.faces), landmarks * [-1, 1, 1])
    assert mean(mirrored) == pytest.approx(mean(scan.score(mesh, landmarks)), abs=1e-6)
    swapped = scan.score(mesh, landmarks[SEVEN][[3, 2, 1, 0, 4, 6, 5]])
    assert [flag[:9] for flag in mirrored.flags + swapped.flags] == ["mirrored:"] * 2


@pytest.mark.parametrize(
    ("factor", "declared", "message"),
    [
        (1, "mm", "fits is m,"),
        (100, "m", "fits is cm,"),
        (1000, "cm", "fits is mm,"),
        (9, "m", "no unit"),
    ],
)
def test_a_wrong_unit_fails_and_names_the_right_one(heads, factor, declared, message):
    scan, mesh, landmarks = heads
    with pytest.raises(ValueError, match=message):
        scan.score(
            (mesh.vertices * factor, mesh.faces), landmarks * factor, metrical=True, unit=declared
        )


def test_a_far_origin_does_not_move_the_metrical_score(heads):
    scan, mesh, landmarks = heads
    near = scan.score(mesh, landmarks, metrical=True)
    far = scan.score((mesh.vertices + 9, mesh.faces), landmarks + 9, metrical=True)
    assert mean(far) == pytest.approx(mean(near), abs=0.002)
    assert (near.flags, "centred fit" in far.flags[0]) == ([], True)


def test_a_tight_crop_is_flagged_but_seams_are_not(heads):
    scan, mesh, landmarks = heads
    inner = np.linalg.norm(mesh.vertices - landmarks[30], axis=1) < 0.085
    assert (
        "open edge"
        in scan.score((mesh.vertices, mesh.faces[inner[mesh.faces].all(1)]), landmarks).flags[0]
    )
    soup = mesh.vertices[mesh.faces].reshape(-1, 3), np.arange(mesh.faces.size).reshape(-1, 3)
    assert scan.score(soup, landmarks).flags == []


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda v, f, p: ((v * np.nan, f), p), "vertices: row 0 is not finite"),
        (lambda v, f, p: ((v, f), p * np.nan), "not finite"),
        (lambda v, f, p: (v, p), "no faces"),
        (lambda v, f, p: ((v, f), p[:9]), "7, 51 or 68"),
        (lambda v, f, p: ((v, f), p[:, :2]), "2D"),
        (lambda v, f, p: ((v, f), p * 0), "coincide"),
        (lambda v, f, p: ((v, f), None), "need the prediction's landmarks"),
    ],
)
def test_an_unusable_prediction_is_named(heads, spoil, message):
    scan, mesh, landmarks = heads
    with pytest.raises(ValueError, match=message):
        scan.score(*spoil(mesh.vertices, mesh.faces, landmarks))
