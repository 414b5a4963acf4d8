import json
import math
import shutil
from dataclasses import replace

import numpy as np
import pytest
from compare_simulation import coverage
from report_data import AWKWARD, result_of, scan_pairs

import headcore as hc
from headcore.cli import main
from headcore.results.compare_bootstrap import student_quantile
from headcore.results.compare_summaries import Sample
from headcore.results.items import is_count


@pytest.fixture(scope="module")
def every_metric(tmp_path_factory):
    """Scores the first `count` of four heads, by settings that give every scan metric."""
    settings = hc.ScanSettings(
        crop="sphere", direction="both", percentiles=[90], thresholds=[1.5], normals=True,
        regions={"lower": np.arange(800), "upper": np.arange(800, 1600)},
    )  # fmt: skip
    pairs = {e: scan_pairs(tmp_path_factory.mktemp("pairs"), e, 4) for e in (1, 2)}
    return lambda error, count=4: hc.evaluate_scans(pairs[error][:count], settings)


def test_each_scan_metric_is_the_difference_of_the_runs_own_summaries(every_metric):
    a, b = every_metric(1), every_metric(2)
    for prefix, first, second in (
        ("", a.overall, b.overall),
        ("upper:", a.groups["region"]["upper"], b.groups["region"]["upper"]),
    ):
        names = [m for m in first if not (is_count(m) or m == "max" or m.startswith("std_of"))]
        found = hc.compare(a, b, metrics=[prefix + name for name in names])
        assert {"median", "p90", "fscore@1.5", "std", "mean_of_rmses"} <= set(names)
        for name in names:
            assert found[prefix + name].difference == pytest.approx(
                second[name] - first[name], abs=1e-12
            )


def test_a_figure_that_is_not_the_runs_own_is_named_for_what_it_is(every_metric):
    a, b = every_metric(1), every_metric(2)
    found = hc.compare(a, b, metrics="max")
    assert found["max"].over == "mean of items"
    assert found["max"].a == pytest.approx(a.items.metrics["max"].mean(), rel=1e-12)
    assert any("max is compared as the mean of items" in note for note in found.notes)


def test_only_items_that_both_scored_count(every_metric):
    fewer = every_metric(2, 3)
    found = hc.compare(every_metric(1), fewer, metrics="median")
    assert found["median"].a == every_metric(1, 3).overall["median"]
    assert found["median"].b == fewer.overall["median"]
    assert "1 items that only run 1 scored are left out." in found.notes


def test_a_resampled_median_is_that_of_the_resampled_distances(now_results):
    result, times = now_results[0], np.array([3, 0, 1, 0])
    blocks = np.arange(12) // 3
    summary = Sample(result, np.arange(12), blocks).summary("median")
    pooled = np.concatenate([np.tile(result.array(row), times[blocks[row]]) for row in range(12)])
    # One distance in these 9,000 moves the median by about 0.0002 mm.
    assert summary.of(times[None] @ summary.sums)[0] == pytest.approx(np.median(pooled), abs=2e-3)


@pytest.mark.parametrize(
    "case",
    [
        "mean, 20 subjects of 18 items",
        "mean, 6 subjects of 4 items",
        "mean, 20 subjects of 2 to 40 items",
        "pooled median, 20 subjects of 3 items",
    ],
)
def test_a_95_percent_interval_covers_about_95_percent(case):
    assert abs(coverage(case, 250) - 0.95) < 3 * math.sqrt(0.95 * 0.05 / 250)


def test_resampling_dependent_items_one_by_one_covers_far_less():
    assert coverage("mean, 20 subjects of 18 items, by item", 40) < 0.75


@pytest.mark.parametrize(("freedom", "t"), [(1, 12.7062), (5, 2.5706), (19, 2.0930), (1e6, 1.9600)])
def test_student_quantile_matches_the_tables(freedom, t):
    assert student_quantile(0.95, freedom) == pytest.approx(t, abs=1e-4)


def test_very_many_items_get_the_textbook_interval():
    a, b = np.random.default_rng(0).normal(5, 1, (2, 20_000))
    found = hc.compare(result_of(a), result_of(b))["error"]
    # 2,000 blocks and 4,000 resamples leave the width uncertain by 2%.
    assert found.high - found.difference == pytest.approx(
        1.96 * np.std(b - a) / 20_000**0.5, rel=0.06
    )
    assert found.groups == 20_000


def test_the_interval_depends_on_the_seed_and_not_on_the_order():
    a, b = np.random.default_rng(0).normal(5, 1, (2, 30))
    first, second = result_of(a), result_of(b)
    backwards = result_of(b[::-1], second.items.names[::-1])
    found, swapped = hc.compare(first, second)["error"], hc.compare(backwards, first)["error"]
    assert found == hc.compare(first, backwards)["error"]
    assert (swapped.low, swapped.high) == pytest.approx((-found.high, -found.low), abs=1e-12)
    assert found.low != hc.compare(first, second, seed=1)["error"].low
    assert found.low < hc.compare(first, second, confidence=0.8)["error"].low


@pytest.mark.parametrize(
    ("labels", "by", "expected"),
    [
        ({"sequence": "abcd", "subject": "xxyy"}, None, ("subject", 2)),
        ({"sequence": "aabc", "subject": "xxxx"}, None, ("sequence", 3)),
        ({"subject": ["x", "x", "", ""]}, None, ("subject", 3)),
        ({"camera": "aabb"}, None, ("item", 4)),
        ({"camera": "aabb", "subject": "wxyz"}, "camera", ("camera", 2)),
    ],
)
def test_what_is_resampled(labels, by, expected):
    labelled = result_of([1, 2, 3, 5], labels={name: list(v) for name, v in labels.items()})
    found = hc.compare(result_of([1, 1, 1, 1]), labelled, by=by)
    assert (found.by, found["error"].groups) == expected


def test_one_subject_gives_no_interval():
    a, b = (result_of(errors, labels={"subject": ["x", "x"]}) for errors in ([1, 2], [3, 5]))
    found = hc.compare(a, b)
    assert (found["error"].difference, found["error"].low) == (2.5, None)
    assert "An interval needs more than one subject." in repr(found)


def test_the_verdict_knows_when_higher_is_better():
    a, b = result_of([0.5, 0.6, 0.7]), result_of([0.6, 0.71, 0.8])
    for result in (a, b):
        result.items.metrics["z5_accuracy"] = result.items.metrics["error"]
    found = hc.compare(a, b, metrics=["error", "z5_accuracy"])
    assert [each.verdict for each in found.differences] == ["A is better", "B is better"]
    assert hc.compare(a, a)["error"].verdict == "no clear difference"


def test_items_that_moved_most_come_first_and_stay_text():
    found = hc.compare(
        result_of([5] * 6, AWKWARD), result_of([1, 6, 8, 5, 5, 5.5], AWKWARD), moved=3
    )
    assert [(m.name, m.difference) for m in found.moved] == [
        (AWKWARD[0], -4),
        (AWKWARD[2], 3),
        (AWKWARD[1], 1),
    ]
    assert "&lt;script&gt;" in found._repr_html_()
    assert "<script" not in found._repr_html_()


def test_unlike_settings_are_refused_by_name(now_results):
    a, b = now_results
    with pytest.raises(ValueError, match=r"crop_factor is 1\.4 against 1\.2; normals is not set"):
        hc.compare(a, replace(b, settings=b.settings | {"crop_factor": 1.2, "normals": True}))
    with pytest.raises(ValueError, match="protocol is now against scans"):
        hc.compare(a, replace(b, protocol="scans"))
    other = replace(b, version="9.9", method_settings={"mesh_unit": "cm"})
    assert hc.compare(a, other).differences == hc.compare(a, b).differences


@pytest.mark.parametrize(
    ("other", "options", "message"),
    [
        (result_of([1, 2], ["x", "y"]), {}, "no item was scored in both runs: run 1 has item 0"),
        (result_of([np.nan, np.nan]), {}, "run 2 has nothing"),
        (result_of([1, 2], ["item 0"] * 2), {}, "more than one item called 'item 0'"),
        (result_of([1, 2], labels={"subject": ["b", "a"]}), {}, "different subject labels"),
        (result_of([1, 2]), {"metrics": "eror"}, "cannot compare eror: .* share error"),
        (result_of([1, 2]), {"by": "camera"}, "choose from subject, item"),
        (result_of([1, 2]), {"confidence": 95}, "confidence must be a share"),
    ],
)
def test_refusals(other, options, message):
    with pytest.raises(ValueError, match=message):
        hc.compare(result_of([1, 2], labels={"subject": ["a", "b"]}), other, **options)


def test_without_its_arrays_a_median_is_named_a_mean_of_items(now_runs, tmp_path):
    shutil.copytree(now_runs[1], tmp_path / "b", ignore=shutil.ignore_patterns("arrays"))
    found = hc.compare(now_runs[0], tmp_path / "b")
    assert (found["median"].over, found["mean"].over) == ("mean of items", "pooled vertices")


def test_the_command(now_runs, now_results, capsys):
    assert main(["compare", *map(str, now_runs)]) == 0
    assert "A is method_a, and B is method_b." in capsys.readouterr().out
    options = [
        "--json",
        "--metric=rmse",
        "--by=challenge",
        "--moved=2",
        "--seed=3",
        "--confidence=.9",
    ]
    assert main(["compare", *map(str, now_runs), *options]) == 0
    expected = hc.compare(
        *now_results, metrics="rmse", by="challenge", moved=2, seed=3, confidence=0.9
    )
    assert json.loads(capsys.readouterr().out) == expected.summary()
