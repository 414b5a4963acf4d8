import json
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

import headcore as hc
from dad_data import FACE, FLIP, HEAD, landmarks_of, make_item, write_checkout
from headcore import reference
from headcore.compat.dad import DADEvaluator
from headcore.metrics import dad
from headcore.metrics.schemes import in_scheme

ROTATION, PIXELS, MESH, SEVEN = (
    "rotation_matrix",
    "68_landmarks_2d",
    "N_landmarks_3d",
    "7_landmarks_3d",
)
POSE, NME, Z5, CHAMFER = (
    {"pose_error", "pose_error_degrees"},
    {"nme_reprojection"},
    {"z5_accuracy", "z5_neighbours"},
    {"chamfer"},
)
ALL = POSE | NME | Z5 | CHAMFER
TRUTHS, GUESSES = zip(*map(make_item, range(3)), strict=True)
SUBMISSION = {truth["id"]: guess for truth, guess in zip(TRUTHS, GUESSES, strict=True)}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return write_checkout(tmp_path_factory.mktemp("checkout"))


@pytest.fixture(autouse=True)
def _found_by_variable(checkout, monkeypatch):
    monkeypatch.setenv("HEADCORE_DAD_CHECKOUT", str(checkout))


@pytest.fixture(scope="module")
def clean(checkout):
    return hc.evaluate_dad(SUBMISSION, TRUTHS, checkout=checkout)


@pytest.fixture
def files(tmp_path):
    def write(submission=SUBMISSION, truths=TRUTHS):
        for name, content in (("submission.json", submission), ("truth.json", truths)):
            (tmp_path / name).write_text(json.dumps(content, default=np.ndarray.tolist))
        return tmp_path / "submission.json", tmp_path / "truth.json"

    return write


def altered(changes):
    first = {k: changes[k](np.array(v)) if k in changes else v for k, v in GUESSES[0].items()}
    return SUBMISSION | {"image-0": {key: v for key, v in first.items() if v is not ...}}


def first_row(result):
    return {
        name: values[0] for name, values in result.items.metrics.items() if not np.isnan(values[0])
    }


def test_the_metrics_follow_their_definitions(clean):
    truth, guess = ({k: np.array(v) for k, v in each.items()} for each in (TRUTHS[0], GUESSES[0]))
    view = truth["model_view_matrix"]
    camera = truth["vertices"] @ view[:3, :3].T + view[:3, 3]
    clip = np.column_stack([landmarks_of(camera), np.ones(68)]) @ truth["projection_matrix"].T
    pixels = np.column_stack([clip[:, 0] / clip[:, 3], 500 - clip[:, 1] / clip[:, 3]])
    scaled = camera * 20 / np.linalg.norm(np.subtract(*landmarks_of(camera)[[39, 42]]))
    fit = reference.umeyama(guess[SEVEN], in_scheme(landmarks_of(scaled), 7), reflection=True)
    turn = guess[ROTATION] @ (FLIP @ view[:3, :3]).T
    found = first_row(clean)
    # The arccosine magnifies the float32 rounding of the matrices.
    degrees = np.degrees(np.arccos((np.trace(turn) - 1) / 2))
    assert found.pop("pose_error_degrees") == pytest.approx(degrees, abs=1e-3)
    assert found == pytest.approx(
        {
            "pose_error": np.linalg.norm(np.eye(3) - turn),
            "nme_reprojection": 100
            * np.linalg.norm(pixels - guess[PIXELS], axis=1).mean()
            / np.sqrt(180 * 240),
            "z5_accuracy": reference.z_accuracy(-camera[HEAD], guess[MESH][HEAD], partners="dad"),
            "z5_neighbours": reference.z_accuracy(-camera[HEAD], guess[MESH][HEAD]),
            "chamfer": np.mean(
                reference.KDTree(fit.apply(guess[MESH])).query(scaled[FACE])[0] ** 2
            ),
        },
        rel=1e-9,
    )
    assert clean.items.statuses == ["ok"] * 3
    assert clean.groups["quality"]["hq"]["chamfer"] == clean.items.metrics["chamfer"][[0, 2]].mean()


def test_the_plain_functions_take_batches(clean):
    flame = hc.Flame()
    true = {key: np.array([each[key] for each in TRUTHS]) for key in TRUTHS[0]}
    guess = {key: np.array([each[key] for each in GUESSES]) for key in GUESSES[0]}
    view = true["model_view_matrix"]
    camera = dad.camera_points(true["vertices"], view)
    pixels = dad.image_points(
        flame.landmarks68(true["vertices"]), view, true["projection_matrix"], true["image_height"]
    )
    found = {
        "pose_error": dad.pose_error(dad.true_rotation(view), guess[ROTATION]),
        "pose_error_degrees": dad.pose_error_degrees(dad.true_rotation(view), guess[ROTATION]),
        "nme_reprojection": dad.nme_reprojection(pixels, guess[PIXELS], true["bbox"]),
        "z5_accuracy": dad.z5_accuracy(camera, guess[MESH], flame.head),
        "z5_neighbours": dad.z5_neighbours(camera, guess[MESH], flame.head),
        "chamfer": dad.chamfer(
            camera, flame.landmarks7(camera), guess[MESH], guess[SEVEN], flame.face
        ),
    }
    for name, values in found.items():
        assert_allclose(values, clean.items.metrics[name], 1e-10)


@pytest.mark.parametrize("squared", [False, True])
@pytest.mark.parametrize("reduction", ["mean", "sum"])
def test_each_chamfer_variant(squared, reduction):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 30, 3)), rng.normal(size=(2, 50, 3)).astype(np.float32)
    table = np.linalg.norm(a[:, :, None] - b[:, None], axis=3) ** (1 + squared)
    forth, back = (getattr(table.min(axis), reduction)(1) for axis in (2, 1))
    for direction, wanted in {
        "truth-to-prediction": forth,
        "prediction-to-truth": back,
        "both": forth + back,
    }.items():
        variant = {"direction": direction, "squared": squared, "reduction": reduction}
        assert_allclose(hc.chamfer(a, b, **variant), wanted, 1e-13)
        assert hc.chamfer(a[0].tolist(), b[0], **variant) == pytest.approx(wanted[0], rel=1e-13)


def test_files_in_any_order_equal_memory(files, clean):
    shuffled = {"unknown": GUESSES[0]} | dict(reversed(SUBMISSION.items()))
    result = hc.evaluate_dad(*files(shuffled), workers=2)
    assert (result.overall, result.groups) == (clean.overall, clean.groups)
    assert "1 submitted ids are not in the ground truth" in result.notes[0]


def flat(array):
    return array.ravel()


def absent(_):
    return ...


@pytest.mark.parametrize(
    ("changes", "metrics", "status", "message"),
    [
        ({MESH: flat, SEVEN: flat}, ALL, "ok", ""),
        ({ROTATION: absent}, ALL - POSE, "flagged", "no pose_error"),
        (dict.fromkeys([PIXELS, MESH, SEVEN], lambda _: []), POSE, "flagged", "lacks keys"),
        ({PIXELS: lambda p: np.ones((68, 3))}, ALL - NME, "flagged", "shape (68, 3)"),
        ({PIXELS: lambda p: p[:1]}, ALL - NME, "flagged", "68_landmarks_2d has shape"),
        ({PIXELS: lambda p: [[1, 2], [3]]}, ALL - NME, "flagged", "rectangular"),
        ({ROTATION: lambda r: r[0]}, ALL - POSE, "flagged", "shape (3,)"),
        ({MESH: lambda v: v[::2]}, ALL - Z5, "flagged", "no Z5"),
        ({MESH: lambda v: np.vstack([v, v])}, ALL - Z5, "flagged", "no Z5"),
        ({MESH: np.random.default_rng(0).permutation}, ALL - Z5, "flagged", "no Z5"),
        ({SEVEN: absent}, ALL - CHAMFER, "flagged", "no Chamfer"),
        ({SEVEN: np.zeros_like}, ALL - CHAMFER, "flagged", "coincide"),
        ({SEVEN: lambda p: p * 1000}, set(), "failed", "far off"),
        ({SEVEN: lambda p: p * np.nan}, set(), "failed", "7_landmarks_3d is not finite"),
        ({MESH: lambda v: v * np.nan}, set(), "failed", "N_landmarks_3d is not finite"),
        ({PIXELS: lambda p: [[None, 1], *p[1:].tolist()]}, set(), "failed", "not finite"),
        (dict.fromkeys(GUESSES[0], lambda _: None), set(), "failed", "none of"),
        (
            {MESH: lambda v: v * [-1, 1, 1], SEVEN: lambda v: v * [-1, 1, 1]},
            ALL,
            "flagged",
            "mirrored",
        ),
        ({ROTATION: lambda r: FLIP @ r}, ALL, "flagged", "y-up"),
        ({ROTATION: lambda r: 2 * r}, ALL - {"pose_error_degrees"}, "flagged", "not a rotation"),
        ({MESH: lambda v: v @ FLIP, SEVEN: lambda v: v @ FLIP}, ALL, "flagged", "y-up"),
        ({PIXELS: lambda p: (p - p.min(0)) * 1.4}, ALL, "flagged", "crop pixels"),
        ({PIXELS: lambda p: p * [1, -1] + [0, 500]}, ALL, "flagged", "y up"),
        ({PIXELS: lambda p: p[:, ::-1]}, ALL, "flagged", "(y, x)"),
    ],
)
def test_each_metric_is_scored_where_it_can_be(files, clean, changes, metrics, status, message):
    result = hc.evaluate_dad(*files(altered(changes)))
    assert (set(first_row(result)), result.items.statuses) == (metrics, [status, "ok", "ok"])
    assert message in result.items.problems[0]
    for name in ALL:
        assert result.metric_counts[name] == 2 + (name in metrics)
        assert result.overall[name] == pytest.approx(np.nanmean(result.items.metrics[name]))
        assert result.items.metrics[name][1] == clean.items.metrics[name][1]


def test_a_transposed_rotation_is_named():
    view = np.eye(4)
    view[:2, :2] = [[0.8, -0.6], [0.6, 0.8]]
    view[1:3] = np.array([[0.8, -0.6], [0.6, 0.8]]) @ view[1:3]
    result = hc.evaluate_dad(
        {"a": {ROTATION: dad.true_rotation(view).T}}, [{"id": "a", "model_view_matrix": view}]
    )
    assert "transpose it" in result.items.problems[0]


def test_a_submission_of_rotations_alone_is_complete(files, command, clean):
    rotations = {
        name: {ROTATION: guess[ROTATION], PIXELS: []} for name, guess in SUBMISSION.items()
    }
    ran = command("dad", *files(rotations))
    assert (ran.status, "flagged" in ran.out) == (0, False)
    assert f"  Pose Error                {clean.overall['pose_error']:10.6f}\n" in ran.out
    assert "  Nme Reprojection                 nan\n" in ran.out


def test_faults_of_the_ground_truth_are_named(files):
    no_matrix = {key: value for key, value in TRUTHS[1].items() if key != "model_view_matrix"}
    truths = [TRUTHS[0] | {"bbox": [1, 1, 0, 9]}, no_matrix, TRUTHS[2], TRUTHS[2], {"bbox": []}, 7]
    result = hc.evaluate_dad(*files(truths=truths))
    assert result.items.statuses == ["flagged", "failed", "ok", "failed", "failed", "failed"]
    for row, cause in [(0, "no area"), (1, "model_view_matrix"), (3, "repeats"), (4, "no 'id'")]:
        assert cause in result.items.problems[row]


def test_a_missing_item_is_named_as_officially_and_sets_the_status(files, command):
    bare = [{key: value for key, value in truth.items() if key != "attributes"} for truth in TRUTHS]
    paths = files({"image-1": GUESSES[1], "image-2": None}, bare)
    ran = command("dad", *paths)
    assert ran.status == 1
    assert ran.out.startswith(
        "No prediction with ID: image-0.\nNo prediction with ID: image-2.\n\n==="
    )
    assert f"ATTRIBUTE-WISE RESULTS {'=' * 18}\n{'=' * 60}\n\n{'=' * 60}\n" in ran.out
    assert command("dad", *paths, "--allow-missing").status == 0
    assert DADEvaluator(*reversed(paths))()[1] == {
        name: {} for name in ("pose_error", "nme_reprojection", "z5_accuracy", "chamfer")
    }


def test_attribute_values_keep_their_type(files):
    odd = [
        t | {"attributes": {"a_b": v}} for t, v in zip(TRUTHS, [True, None, "x" * 30], strict=True)
    ]
    overall, attributes = DADEvaluator(*reversed(files(truths=odd)))()
    assert list(attributes["chamfer"]["a_b"]) == [True, None, "x" * 30]
    assert isinstance(overall["chamfer"], np.floating)


@pytest.mark.parametrize("layout", ["val", "val/val"])
def test_the_raw_data_set_needs_no_generation_step(files, clean, tmp_path, layout):
    from PIL import Image

    folder = tmp_path / "DAD-3DHeadsDataset" / layout
    (folder / "annotations").mkdir(parents=True)
    (folder / "images").mkdir()
    for number, truth in enumerate(TRUTHS):
        arrays = {key: truth[key] for key in ("vertices", "model_view_matrix", "projection_matrix")}
        (folder / f"annotations/{truth['id']}.json").write_text(json.dumps(arrays))
        turned = Image.Exif()
        turned[0x0112] = 6 if number == 2 else 1
        image = Image.new("L", (500, 600) if number == 2 else (600, 500))
        image.save(folder / f"images/{truth['id']}.png", "JPEG" if number else "PNG", exif=turned)
    (folder / "val.json").write_text(
        json.dumps([{"item_id": t["id"], "bbox": t["bbox"]} for t in TRUTHS])
    )
    for place in (tmp_path, tmp_path / "DAD-3DHeadsDataset", folder, folder / "val.json"):
        result = hc.evaluate_dad(files()[0], place)
        assert (result.overall, result.groups) == (clean.overall, {})


def test_it_runs_where_the_official_script_does(files, checkout, command, tmp_path, monkeypatch):
    monkeypatch.delenv("HEADCORE_DAD_CHECKOUT")
    monkeypatch.chdir(tmp_path)
    submission, truth = files()
    lost = command("dad", submission, truth)
    assert (lost.status, "PinataFarms/DAD-3DHeads" in lost.err) == (2, True)
    assert "swapped" in command("dad", truth, submission, "--checkout", checkout).err
    benchmark = shutil.copytree(checkout, tmp_path / "clone") / "dad_3dheads_benchmark"
    submission.rename(benchmark / "data/sample_submission.json")
    truth.rename(benchmark / "data/ground_truth_val.json")
    monkeypatch.chdir(benchmark)
    assert command("dad").status == 0


@pytest.mark.parametrize(
    ("changes", "status", "message"),
    [
        ({}, 0, "Ready: 3 of 3"),
        ({MESH: lambda v: v * np.nan}, 1, "not finite"),
        ({PIXELS: lambda p: p[:5]}, 1, "has shape"),
        ({SEVEN: lambda p: p * 1000}, 1, "far off"),
        ({SEVEN: absent}, 0, "it has no 7_landmarks_3d"),
        ({ROTATION: lambda r: FLIP @ r}, 0, "y-up"),
        ({MESH: lambda v: v @ FLIP, SEVEN: lambda v: v @ FLIP}, 0, "y-up"),
        ({MESH: lambda v: v[::2]}, 0, "no Z5"),
        ({PIXELS: lambda p: p - p.min(0)}, 0, "crop pixels"),
        ({PIXELS: lambda p: p / 500}, 0, "under 3 pixels"),
    ],
)
def test_check_only_needs_just_the_list_of_items(files, command, changes, status, message):
    index = [{"item_id": truth["id"], "bbox": truth["bbox"]} for truth in TRUTHS]
    ran = command("dad", *files(altered(changes), index), "--check-only")
    assert (ran.status, message in ran.out) == (status, True)


def test_check_only_finds_missing_items_or_says_that_it_cannot(files, command):
    paths = files({"image-0": GUESSES[0]})
    assert "2 missing" in command("dad", *paths, "--check-only").out
    assert "missing ones cannot be found" in command("dad", paths[0], "--check-only").out


def test_a_key_in_another_case_is_read_and_a_mistyped_one_is_named(clean):
    def renamed(name):
        guess = {name if key == PIXELS else key: value for key, value in GUESSES[0].items()}
        return hc.evaluate_dad({"image-0": guess | {"comment": "ours"}}, TRUTHS[:1])

    assert (first_row(renamed("68_Landmarks_2D")), renamed(PIXELS).items.problems) == (
        first_row(clean),
        [""],
    )
    assert "is it 68_landmarks_2d?" in renamed("68_landmark_2d").items.problems[0]
