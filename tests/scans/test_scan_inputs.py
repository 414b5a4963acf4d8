import shutil

import numpy as np
import pytest

import headcore as hc
from headcore.compat.fg2018 import compute_vertices_to_mesh_distances, read_groundtruth


def lines(change):
    return lambda text: "\n".join(map(change, text.splitlines()))


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("name,scan,scan_landmarks", "Name, SCAN ,Scan Landmarks"),
        lambda text: text.replace("\n", "\n\n,,,,,\n"),
        lambda text: "Our scans, spring 2026,,,,\n\n" + text,
        lambda text: text + "Total,,,,,8\n",
        lambda text: "sep=;\n" + text.replace(",", ";"),
        lambda text: text.replace("/", "\\"),
        lambda text: text.replace("scan.obj", "Scan.OBJ").replace("day", "Day", 1),
        lines(lambda line: ",".join(f'"{cell}"' for cell in line.split(",")) + ",,"),
        lines(lambda line: ", ".join(reversed(line.split(",")))),
    ],
)
def test_a_pairs_file_as_people_save_it_scores_the_same(pairs_set, resave):
    clean = hc.evaluate_scans(pairs_set)
    pairs_set.write_bytes(resave(pairs_set.read_text()).encode())
    result = hc.evaluate_scans(pairs_set)
    assert clean.complete
    assert (result.overall, result.groups, result.items.names) == (
        clean.overall,
        clean.groups,
        clean.items.names,
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.replace(",mesh,", ",prediction,"), "'scan' and 'mesh'"),
        (
            lambda text: text.replace("mesh_landmarks", "pred_landmarks"),
            "call the column 'pred_landmarks'",
        ),
        (lambda text: text.replace("item1", "item0"), "2 items are called 'item0'"),
        (lambda text: text.replace("night", "night,late", 1), "line 3"),
        (lambda text: text.splitlines()[0], "no items"),
    ],
)
def test_an_ambiguous_pairs_file_stops_the_run(pairs_set, command, spoil, message):
    pairs_set.write_text(spoil(pairs_set.read_text()))
    ran = command("scans", pairs_set)
    assert (ran.status, message in ran.err) == (2, True)


def test_a_row_without_landmarks_is_not_scored_by_other_rules(pairs_set):
    text = pairs_set.read_text().replace("predictions/subject_00/selfie/IMG_0003.npy", "")
    pairs_set.write_text(text.replace("subject_01/selfie/IMG_0003.obj", "gone.obj"))
    assert hc.evaluate_scans(pairs_set).items.statuses == ["ok", "ok", "ok", "missing"] * 2


def test_now_is_a_setting_of_the_same_pipeline(pairs_set, now_set):
    settings = hc.ScanSettings(crop="sphere", reflection=True, refine="similarity", now_rules=True)
    official = hc.evaluate_now(now_set / "dataset", now_set / "predictions")
    assert hc.evaluate_scans(pairs_set, settings=settings).overall == official.overall


def copy_items(result, places):
    """Copies each item's four files to the stems that `places` gives for its row."""
    for row in range(len(result.items)):
        for key, stem in zip(
            ("scan", "scan_landmarks", "mesh", "mesh_landmarks"), places(row), strict=True
        ):
            source = result.items.inputs[key][row]
            stem.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, f"{stem}.{source.rpartition('.')[2]}")


def test_two_folders_and_two_files(pairs_set, command, tmp_path):
    wanted = hc.evaluate_scans(pairs_set)
    scans, meshes = tmp_path / "scans", tmp_path / "scans/ours"
    copy_items(
        wanted,
        lambda row: (
            [scans / f"take{row // 4}/f{row}"] * 2 + [meshes / f"take{row // 4}/F{row}"] * 2
        ),
    )
    shutil.copy(meshes / "take0/F0.obj", meshes / "extra.obj")
    (scans / "take0/loop").symlink_to(scans)
    result = hc.evaluate_scans(scans, meshes)
    assert (result.overall, list(result.groups["sequence"])) == (wanted.overall, ["take0", "take1"])
    assert "1 predictions have no scan" in result.notes[0]

    np.save(tmp_path / "nose.npy", np.arange(1000, 1500))
    ran = command(
        "scans", scans / "take0/f0.obj", meshes / "take0/F0.obj", "--percentiles", "90,95",
        "--thresholds=1", "--region", f"nose={tmp_path / 'nose.npy'}", "--out", tmp_path / "one",
    )  # fmt: skip
    assert (ran.status, "fscore@1" in ran.out, "region: nose" in ran.out) == (0, True, True)
    assert hc.load_result(tmp_path / "one").overall["mean"] == pytest.approx(
        wanted.items.metrics["mean"][0]
    )

    (tmp_path / "masks").mkdir()
    np.save(tmp_path / "masks/f0.npy", np.arange(5, 50))
    masked = hc.evaluate_scans(
        scans, meshes, hc.ScanSettings(crop="mask", crop_mask=tmp_path / "masks")
    )
    assert (masked.overall["count"], masked.counts["failed"]) == (45, 7)


@pytest.fixture
def stirling(pairs_set, tmp_path):
    """The official FG2018 folders, with their mixed letter case, and the result to expect."""
    wanted, root = hc.evaluate_fg2018(pairs_set), tmp_path / "stirling"

    def places(row):
        subject, quality = ["F1001", "M1002"][row // 4], ["HQ", "LQ"][row % 2]
        name = f"{quality}/{subject}_00{row % 4 // 2}"
        (root / "Subset_2D_FG2018" / quality).mkdir(parents=True, exist_ok=True)
        (root / f"Subset_2D_FG2018/{name}.jpg").touch()
        scan = f"{subject[0]}_3D_N/{subject}_N"
        return root / scan, root / "annotations" / scan, root / "ours" / name, root / "ours" / name

    copy_items(wanted, places)
    for path in root.glob("annotations/*/*.pp"):
        numbered = np.column_stack([np.arange(1, 8), hc.read_landmarks(path)])
        np.savetxt(
            path.with_name(f"{path.stem[0].lower()}{path.stem[1:]}.lnd"),
            numbered,
            "%d %.4f %.4f %.4f",
        )
        path.rename(path.with_name(f"{path.stem}H.lnd"))  # another annotation, never to be read
    return root, wanted


def test_the_official_fg2018_folders(stirling, command, tmp_path):
    root, wanted = stirling
    ran = command(
        "fg2018", root, root / "ours", "--out", tmp_path / "r", "--distance-files", tmp_path / "d"
    )
    result = hc.load_result(tmp_path / "r")
    assert (ran.status, "mean_of_rmses" in ran.out, "quality: LQ" in ran.out) == (0, True, True)
    assert result.groups["quality"]["HQ"] == wanted.groups["light"]["day"]
    written = (tmp_path / "d/LQ/F1001_000_distances.txt").read_bytes().decode()
    rows = zip(wanted.array(1, "indices").tolist(), wanted.array(1).tolist(), strict=True)
    assert written == "".join(f"{index} {distance!r}\r\n" for index, distance in rows)

    (root / "ours/HQ/F1001_000.obj").unlink()
    (root / "Subset_2D_FG2018/HQ/F1033_000.jpg").touch()
    shutil.copy(root / "ours/HQ/F1001_001.obj", root / "ours/HQ/F1033_000.obj")
    counts = hc.evaluate_fg2018(root, root / "ours").counts
    assert (counts["scored"], counts["missing"], counts["failed"]) == (7, 1, 1)


def test_the_official_fg2018_functions(stirling, tmp_path):
    root, wanted = stirling
    marks = read_groundtruth(root / "annotations/F_3D_N/f1001_N.lnd")
    scan, mesh = (hc.read_mesh(wanted.items.inputs[key][0]) for key in ("scan", "mesh"))
    guess = np.load(wanted.items.inputs["mesh_landmarks"][0])
    compute_vertices_to_mesh_distances(
        groundtruth_vertices=scan.vertices, grundtruth_landmark_points=marks,
        predicted_mesh_vertices=mesh.vertices, predicted_mesh_faces=mesh.faces,
        predicted_mesh_landmark_points=guess.tolist(), out_filename=str(tmp_path / "d.txt"),
    )  # fmt: skip
    assert np.loadtxt(tmp_path / "d.txt")[:, 1].tolist() == wanted.array(0).tolist()
    with pytest.warns(UserWarning, match="mirrored"):
        compute_vertices_to_mesh_distances(
            scan.vertices,
            marks,
            mesh.vertices,
            mesh.faces,
            guess[[3, 2, 1, 0, 4, 6, 5]],
            tmp_path / "d.txt",
        )


def test_a_name_never_leads_a_file_out_of_its_folder(pairs_set, command, tmp_path):
    pairs_set.write_text(
        pairs_set.read_text().replace("item0", "../../up").replace("item1", str(tmp_path / "abs"))
    )
    assert command("fg2018", pairs_set, "--distance-files", tmp_path / "a/b").status == 0
    assert (
        len(list((tmp_path / "a/b").rglob("*_distances.txt")))
        == len(list(tmp_path.rglob("*_distances.txt")))
        == 8
    )
