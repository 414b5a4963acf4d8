import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from report_data import scan_pairs

import headcore as hc
from headcore.report import heat_maps, render
from headcore.report.gallery import make_gallery
from headcore.report.runs import open_runs
from headcore.report.scene import face_axes, load_scene
from headcore.synthetic import random_pose

CROP = hc.ScanSettings(crop="sphere")


def square(depth, half):
    return [[x, y, depth] for x, y in ((-half, -half), (half, -half), (half, half), (-half, half))]


@pytest.mark.parametrize("batch", [7, 2**17])
@pytest.mark.parametrize("order", [1, -1])
def test_the_nearest_surface_is_drawn_with_its_values_interpolated(monkeypatch, batch, order):
    monkeypatch.setattr(render, "_BATCH", batch)
    faces = np.array([[0, 1, 2], [0, 2, 3], [4, 6, 5], [4, 7, 6], [0, 0, 1]])[::order]
    mesh = hc.Mesh(square(0, 8) + square(1, 3), faces)
    values = np.r_[mesh.vertices[:4] @ [1, 2, 0], [100] * 4]
    picture = render.draw(render.surface_of(mesh, values), np.eye(3), np.zeros(3), 1, (20, 12))
    x, y = np.meshgrid(np.arange(20) - 9.5, 5.5 - np.arange(12))
    expected = np.where(
        np.maximum(abs(x), abs(y)) < 3, 100, np.where(abs(x) < 8, x + 2 * y, np.nan)
    )
    assert_allclose(picture.values, expected, atol=1e-12)
    assert np.nanmax(picture.light) - np.nanmin(picture.light) < 1e-12  # lit from either side


def first_map(folder, settings=CROP, **options):
    result = hc.evaluate_scans(scan_pairs(folder, count=1, **options), settings)
    return heat_maps.heat_map(result, 0, "only item")


def test_the_views_do_not_depend_on_the_frame_or_unit_of_the_scan(tmp_path):
    pose = random_pose(np.random.default_rng(1), 150, 2, 0.001)

    def moved(mesh, points):
        return hc.Mesh(pose.apply(mesh.vertices), mesh.faces), pose.apply(points)

    upright = first_map(tmp_path / "a")
    turned = first_map(tmp_path / "b", hc.ScanSettings(crop="sphere", scan_unit="m"), change=moved)
    for one, other in zip(upright.views, turned.views, strict=True):
        assert_allclose(one.values, other.values, atol=1e-6)
    profile = ~np.isnan(upright.views[1].values)
    nose = np.flatnonzero(profile[:, profile.any(0).nonzero()[0][-1]]).mean()
    assert 0.45 < nose / len(profile) < 0.65  # it points right, just under the middle


def test_landmarks_that_name_the_sides_the_other_way_still_show_the_front(tmp_path):
    result = hc.evaluate_scans(scan_pairs(tmp_path, count=1), CROP)
    scene = load_scene(result, 0)
    swapped = scene._replace(seven=scene.seven[[3, 2, 1, 0, 4, 6, 5]])
    assert_allclose(face_axes(swapped), face_axes(scene), atol=1e-12)


def test_a_point_cloud_looks_like_its_mesh(tmp_path):
    surface = first_map(tmp_path / "a").views[0].values
    cloud = first_map(tmp_path / "b", change=lambda m, p: (hc.Mesh(m.vertices), p)).views[0].values
    assert np.mean(~np.isnan(cloud[140:420, 140:-140])) > 0.98
    assert np.nanmean(cloud) == pytest.approx(np.nanmean(surface), rel=0.15)


@pytest.mark.parametrize(
    "choices",
    [
        {"direction": "mesh-to-scan"},
        {"direction": "both"},
        {"to": "vertex"},
        {"refine": "similarity"},
    ],
)
def test_every_way_of_measuring_is_drawn(tmp_path, choices):
    result = hc.evaluate_scans(scan_pairs(tmp_path, count=1), hc.ScanSettings(**choices))
    seen = heat_maps.heat_map(result, 0, "best").views[0].values
    assert np.mean(~np.isnan(seen)) > 0.5
    assert 0 < np.nanmax(seen) <= result.overall["max"] + 1e-6


def test_without_landmarks_the_page_says_how_the_views_were_chosen(tmp_path):
    scan = scan_pairs(tmp_path, count=1)[0]["scan"]
    scan.with_suffix(".npy").unlink()
    result = hc.evaluate_scans(scan, scan, hc.ScanSettings(to="index"))
    page = hc.write_report(result, tmp_path / "out")[0].read_text("utf-8")
    assert "No landmarks show where the front is" in page
    assert page.count("data:image/jpeg") == 1


def test_best_median_and_worst_share_one_scale(now_results):
    gallery = make_gallery(open_runs(now_results), [], None)
    for result, maps in zip(now_results, gallery.ranked, strict=True):
        assert [each.row for each in maps] == np.argsort(result.items.metrics["median"])[
            [0, 6, 11]
        ].tolist()
        assert all(each.high <= gallery.limit for each in maps[:2])
    lightness = heat_maps.colours(np.linspace(0, 1, 30), 1) @ [0.2126, 0.7152, 0.0722]
    assert np.all(np.diff(lightness) < 0)


@pytest.mark.parametrize("side", ["scan", "mesh"])
@pytest.mark.parametrize("fate", ["moved", "changed", "smaller"])
def test_heat_maps_of_inputs_that_moved_or_changed_are_left_out(tmp_path, side, fate):
    (pair,) = scan_pairs(tmp_path / "private folder", count=1)
    result, mesh = hc.evaluate_scans([pair], CROP), hc.read_mesh(pair[side])
    pair[side].unlink()
    if fate != "moved":
        other = (
            (mesh.vertices * 1.001, mesh.faces) if fate == "changed" else (np.eye(3), [[0, 1, 2]])
        )
        hc.write_mesh(pair[side], hc.Mesh(*other))
    page = hc.write_report(result, tmp_path / "out")[0].read_text("utf-8")
    cause = f"…/{side}0.ply" if fate == "moved" else "its scan or its prediction has changed"
    assert f"Heat maps are left out: {cause}" in page
    assert "data:image/jpeg" not in page
    assert "private folder" not in page
    with pytest.raises(ValueError, match="there can be no PLY"):
        hc.write_report(result, tmp_path / "meshes", items="head 0", ply=True)
    assert not (tmp_path / "meshes").exists()


def test_ply_files_hold_the_aligned_mesh_and_each_vertex_in_its_colour(now_results, tmp_path):
    result = now_results[0]
    options = {"items": result.items.names[4], "ply": True, "page": False, "max_error": 2}
    notes = []
    aligned, scan = hc.write_report(result, tmp_path, on_note=notes.append, **options)
    assert notes == ["The meshes' colours run from 0 to 2 mm."]
    kept, distances = result.array(4, "indices"), result.array(4)
    points = hc.read_mesh(scan).vertices
    assert_allclose(hc.surface_distance(points[kept], hc.read_mesh(aligned)), distances, atol=1e-9)
    body = scan.read_bytes().partition(b"end_header\n")[2]
    records = np.frombuffer(body, [("xyz", "<f8", 3), ("rgb", "u1", 3), ("mm", "<f4")], len(points))
    rgb = records["rgb"]
    assert_array_equal(records["mm"][kept], distances.astype("f4"))
    assert set(np.delete(records["mm"], kept)) == {-1}
    assert_array_equal(rgb[kept], heat_maps.colours(distances, 2))
    assert np.unique(np.delete(rgb, kept, 0)).size == 1  # grey outside the crop
    assert b"property uchar red" in aligned.read_bytes()
