"""Each setting of the pipeline, against the same thing worked out with numpy and the twins."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import headcore as hc
from headcore import reference
from headcore.metrics.schemes import in_scheme
from headcore.synthetic import Head, prediction_of, scan_of

RNG = np.random.default_rng(0)
HEAD = Head.random(RNG)
SCAN, MARKS = scan_of(HEAD, RNG, 700)
MESH, GUESS = prediction_of(HEAD, RNG, vertices=500)
FIT = reference.umeyama(in_scheme(GUESS, 7), in_scheme(MARKS, 7))
PLACED = hc.Mesh(FIT.apply(MESH.vertices), MESH.faces)
FORTH, BACK = (
    reference.MeshIndex(PLACED).closest(SCAN.vertices),
    reference.MeshIndex(SCAN).closest(PLACED.vertices),
)


def score(scan=SCAN, mesh=MESH, guess=GUESS, **settings):
    return hc.PreparedScan(scan, MARKS, hc.ScanSettings(**settings)).score(mesh, guess)


def plain_statistics(distances):
    figures = {name: getattr(np, name)(distances) for name in ("mean", "median", "std", "max")}
    return figures | {"count": len(distances), "rmse": np.sqrt(np.mean(distances**2))}


def check(metrics, distances, prefix=""):
    wanted = plain_statistics(distances)
    assert {name: metrics[prefix + name] for name in wanted} == pytest.approx(wanted, abs=1e-10)


def within(points, centre, radius):
    return np.flatnonzero(np.linalg.norm(points - centre, axis=1) <= radius)


def test_the_defaults_fit_a_similarity_and_measure_the_whole_scan():
    found = score()
    assert_allclose(found.transform.matrix, FIT.matrix, 0, 1e-9)
    assert_allclose(found.distances, FORTH.distances, 0, 1e-10)
    check(found.metrics, FORTH.distances)
    check(score(SCAN.vertices).metrics, FORTH.distances)


BRIDGE = (MARKS[39] + MARKS[42]) / 2
SIZE = (np.linalg.norm(MARKS[36] - MARKS[45]) + np.linalg.norm(BRIDGE - MARKS[33])) / 2


@pytest.mark.parametrize(
    ("settings", "centre", "radius"),
    [
        ({"crop": "sphere", "crop_factor": 1.1}, 0.7 * MARKS[33] + 0.3 * BRIDGE, 1.1 * SIZE),
        ({"crop": "radius"}, MARKS[30], 95),
        ({"crop": "radius", "crop_landmark": 8, "crop_radius": 60}, MARKS[8], 60),
    ],
)
def test_a_ball_crops_both_sides(settings, centre, radius):
    found = score(direction="both", **settings)
    kept, theirs = within(SCAN.vertices, centre, radius), within(PLACED.vertices, centre, radius)
    assert_array_equal(found.arrays["indices"], kept)
    assert_array_equal(found.arrays["mesh_indices"], theirs)
    check(found.metrics, np.concatenate([FORTH.distances[kept], BACK.distances[theirs]]))


def test_a_mask_crops_both_sides(tmp_path):
    flags = SCAN.vertices[:, 1] > 0
    np.savetxt(tmp_path / "mask.txt", np.flatnonzero(flags), "%d")
    theirs = flags[reference.KDTree(SCAN.vertices).query(PLACED.vertices)[1]]
    for mask in (flags, flags * 255, tmp_path / "mask.txt"):
        check(score(crop="mask", crop_mask=mask).metrics, FORTH.distances[flags])
    check(
        score(crop="mask", crop_mask=flags, direction="mesh-to-scan").metrics,
        BACK.distances[theirs],
    )


def test_rigid_alignment_keeps_the_declared_size():
    wanted = reference.umeyama(in_scheme(GUESS, 7) * 1000, in_scheme(MARKS, 7), scale=False)
    found = score(align="rigid", mesh_unit="m").transform
    assert_allclose(found.apply(MESH.vertices), wanted.apply(MESH.vertices * 1000), 0, 1e-9)
    with pytest.raises(ValueError, match="fits is m,"):
        score(align="rigid")


def test_all_landmarks_can_be_fitted():
    for count in (51, 68):
        wanted = reference.umeyama(GUESS[-count:], MARKS[-count:]).matrix
        assert_allclose(
            score(guess=GUESS[-count:], landmarks="all").transform.matrix, wanted, 0, 1e-9
        )


def test_reflection_happens_only_on_request():
    mirror = {"mesh": (MESH.vertices * [-1, 1, 1], MESH.faces), "guess": GUESS * [-1, 1, 1]}
    kept, undone = score(**mirror), score(**mirror, reflection=True)
    assert np.linalg.det(kept.transform.rotation) > 0
    assert "mirrored" in kept.flags[0]
    check(undone.metrics, FORTH.distances)


def test_without_alignment_only_the_units_are_applied():
    in_cm = hc.PreparedScan(
        SCAN.vertices / 10, None, hc.ScanSettings(scan_unit="cm", mesh_unit="m")
    )
    check(in_cm.score((PLACED.vertices / 1000, MESH.faces)).metrics, FORTH.distances)
    with pytest.raises(ValueError, match="fits is mm,"):
        in_cm.score(PLACED)
    with pytest.raises(ValueError, match="fits is m,"):
        score(align="none")
    assert "no landmarks aligned it" in " ".join(
        score(mesh=(PLACED.vertices + 90, MESH.faces), align="none").flags
    )
    assert "declare its unit" in hc.PreparedScan(MESH).score(MESH).flags[0]


@pytest.mark.parametrize(("kind", "trim"), [("rigid", 0), ("similarity", 0), ("similarity", 0.2)])
def test_refinement_ends_near_a_minimum_of_its_own_energy(kind, trim):
    def energy(vertices):
        squares = np.sort(hc.surface_distance(SCAN.vertices, hc.Mesh(vertices, MESH.faces)) ** 2)
        return squares[: len(squares) - int(trim * len(squares))].sum()

    found = score(refine=kind, trim=trim, direction="both")
    best = found.transform.apply(MESH.vertices)
    assert (found.transform.scale == pytest.approx(FIT.scale, rel=1e-12)) == (kind == "rigid")
    assert_allclose(found.distances, score(refine=kind, trim=trim).distances, 0, 1e-10)
    assert energy(best) < 0.9 * energy(PLACED.vertices)
    assert all(
        energy(best + step) > energy(best) for step in np.vstack([np.eye(3), -np.eye(3)]) / 2
    )


def test_vertex_and_index_distances():
    table = np.linalg.norm(SCAN.vertices[:, None] - PLACED.vertices, axis=2)
    check(score(to="vertex", mesh=MESH.vertices).metrics, table.min(1))
    check(score(to="vertex", direction="mesh-to-scan").metrics, table.min(0))
    other = Head.random(np.random.default_rng(1)).mesh(700)
    check(
        score(mesh=other, align="none", to="index").metrics,
        np.linalg.norm(other.vertices - SCAN.vertices, axis=1),
    )
    with pytest.raises(ValueError, match="cannot be compared by index"):
        score(to="index")


def test_percentiles_and_fscores():
    metrics = score(percentiles=[90, 2.5], thresholds=[1, 2.5]).metrics
    check(metrics, FORTH.distances)
    assert [metrics["p2.5"], metrics["p90"]] == pytest.approx(
        np.percentile(FORTH.distances, [2.5, 90])
    )
    for at in (1, 2.5):
        precision, recall = np.mean(BACK.distances <= at), np.mean(FORTH.distances <= at)
        assert (metrics[f"precision@{at}"], metrics[f"recall@{at}"]) == (precision, recall)
        assert metrics[f"fscore@{at}"] == pytest.approx(2 / (1 / precision + 1 / recall))


def test_normal_consistency():
    def normals(mesh):
        a, b, c = mesh.vertices[mesh.faces].swapaxes(0, 1)
        summed = np.zeros_like(mesh.vertices)
        np.add.at(summed, mesh.faces, np.cross(b - a, c - a)[:, None])
        return [
            n / np.linalg.norm(n, axis=1, keepdims=True) for n in (np.cross(b - a, c - a), summed)
        ]

    placed = hc.Mesh(score().transform.apply(MESH.vertices), MESH.faces)
    faces = hc.MeshIndex(placed).closest(SCAN.vertices).faces  # faces tie along an edge
    nearest = reference.KDTree(PLACED.vertices).query(SCAN.vertices)[1]
    for to, theirs in (
        ("surface", normals(PLACED)[0][faces]),
        ("vertex", normals(PLACED)[1][nearest]),
    ):
        wanted = np.abs((normals(SCAN)[1] * theirs).sum(1)).mean()
        assert score(normals=True, to=to).metrics["normal_consistency"] == pytest.approx(wanted)
    cloud = score(SCAN.vertices, normals=True)
    assert ("normal_consistency" in cloud.metrics, "needs faces" in cloud.flags[-1]) == (
        False,
        True,
    )


def test_regions_follow_the_masks_of_either_side():
    upper = PLACED.vertices[:, 1] > 0
    found = score(regions={"upper": upper, "all": np.arange(len(upper))})
    check(
        found.metrics,
        FORTH.distances[upper[MESH.faces[FORTH.faces, FORTH.barycentric.argmax(1)]]],
        "upper:",
    )
    check(found.metrics, FORTH.distances, "all:")
    check(
        score(regions={"upper": upper}, direction="mesh-to-scan").metrics,
        BACK.distances[upper],
        "upper:",
    )
    check(
        score(regions={"few": [3, 5, 8]}, regions_on="scan").metrics,
        FORTH.distances[[3, 5, 8]],
        "few:",
    )
    with pytest.raises(ValueError, match="another topology"):
        score(regions={"far": [9999]})


def test_pooling_equals_the_statistics_of_all_distances():
    rng, upper = np.random.default_rng(2), np.arange(len(MESH.vertices)) > 250
    records = []
    for number in range(5):
        scan, mesh = scan_of(HEAD, rng, 500 + 200 * number), prediction_of(HEAD, rng, vertices=500)
        sides = zip(("scan", "scan_landmarks", "mesh", "mesh_landmarks"), scan + mesh, strict=True)
        records.append({"odd": number % 2, **dict(sides)})
    settings = hc.ScanSettings(
        direction="both", percentiles=[95], thresholds=[1], regions={"upper": upper}, normals=True
    )
    result = hc.evaluate_scans(records, settings=settings)

    def pooled(rows, side, region=False):
        parts = [
            (result.array(r, f"{side}distances"), result.array(r, f"{side}regions")) for r in rows
        ]
        return np.concatenate([values[bits > 0] if region else values for values, bits in parts])

    for scores, rows, region in [
        (result.overall, range(5), False),
        (result.groups["odd"]["1"], [1, 3], False),
        (result.groups["region"]["upper"], range(5), True),
    ]:
        forth, back = pooled(rows, "", region), pooled(rows, "mesh_", region)
        check(scores, np.concatenate([forth, back]))
        assert scores["p95"] == pytest.approx(np.percentile(np.concatenate([forth, back]), 95))
        assert (scores["recall@1"], scores["precision@1"]) == pytest.approx(
            (np.mean(forth <= 1), np.mean(back <= 1))
        )
        assert scores["mesh_to_scan_mean"] == pytest.approx(back.mean())
    each = result.items.metrics
    assert result.overall["mean_of_rmses"] == pytest.approx(each["rmse"].mean())
    assert result.overall["normal_consistency"] == pytest.approx(
        np.average(each["normal_consistency"], weights=each["count"])
    )


def test_every_setting_that_moves_a_number_is_in_the_signature():
    variants = [
        {}, {"crop": "sphere"}, {"crop": "sphere", "crop_factor": 1}, {"crop": "radius"},
        {"crop": "radius", "crop_radius": 80}, {"crop": "radius", "crop_landmark": 8},
        {"crop": "mask", "crop_mask": [3, 4]}, {"crop": "mask", "crop_mask": [3, 5]},
        {"align": "none"}, {"align": "rigid"}, {"align": "rigid", "mesh_unit": "m"},
        {"reflection": True}, {"landmarks": "all"}, {"refine": "rigid"}, {"now_rules": True},
        {"refine": "rigid", "trim": 0.1}, {"direction": "both"}, {"to": "vertex"},
        {"normals": True},
        {"percentiles": [5]}, {"thresholds": [5]}, {"regions": {"a": [3]}}, {"regions": {"a": [4]}},
        {"regions": {"a": [3]}, "regions_on": "scan"}, {"scan_unit": "cm"}, {"clean_mesh": True},
        {"landmark_indices": [1, 2, 3]}, {"landmark_indices": [1, 2, 4]},
    ]  # fmt: skip
    assert {name for each in variants for name in each} == set(hc.ScanSettings.__dataclass_fields__)
    marks = {"scan_landmarks": MARKS, "mesh_landmarks": GUESS}
    signatures = {
        hc.evaluate_scans(SCAN, MESH, hc.ScanSettings(**each), **marks).signature
        for each in variants
    }
    assert len(signatures) == len(variants)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"crop": "box"}, "one of none, sphere"),
        ({"crop_radius": 80}, "no effect unless crop is radius"),
        ({"trim": 0.1}, "no effect unless refine"),
        ({"refine": "rigid", "trim": 10}, "share"),
        ({"crop": "mask"}, "needs crop_mask"),
        ({"thresholds": [0]}, "above 0"),
        ({"regions": {"a": []}}, "at least one vertex"),
    ],
)
def test_settings_that_make_no_sense_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        hc.ScanSettings(**settings)


@pytest.mark.parametrize("refine", ["rigid", "similarity"])
def test_a_refinement_cannot_hide_a_wrong_unit_or_frame(refine):
    with pytest.raises(ValueError, match="fits is m,"):
        score(mesh=(PLACED.vertices / 1000, MESH.faces), align="none", refine=refine)
    assert (
        "no landmarks"
        in score(mesh=(PLACED.vertices + 90, MESH.faces), align="none", refine=refine).flags[0]
    )


@pytest.mark.parametrize("unit", ["m", "cm"])
def test_a_scan_in_a_unit_that_makes_it_a_giant_fails(unit):
    with pytest.raises(ValueError, match="fits is mm,"):
        score(scan_unit=unit)


@pytest.mark.parametrize(
    ("mask", "message"),
    [
        (np.arange(600) > 9, "600 flags"),
        (np.arange(6000) > 9, "6000 flags"),
        (np.arange(len(SCAN.vertices)) % 3, "labels or weights"),
        (np.zeros(len(SCAN.vertices)), "at least one vertex"),
        (np.arange(20).reshape(10, 2), "one list"),
    ],
)
def test_what_is_no_mask_of_this_scan_is_refused(mask, message):
    with pytest.raises(ValueError, match=message):
        score(crop="mask", crop_mask=mask)


def test_a_batch_of_one_and_a_lone_threshold_are_understood():
    found = score(mesh=(MESH.vertices[None], MESH.faces), guess=GUESS[None], thresholds=1)
    assert found.metrics == score(thresholds=[1]).metrics
