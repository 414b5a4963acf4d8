"""Reports and comparisons of every protocol, from the protocols' own results."""

import numpy as np
import pytest
from report_data import scan_pairs

import headcore as hc
from dad_data import make_item, write_checkout
from headcore.results.items import is_count
from headcore.results.text import format_score
from headcore.synthetic import Head

FACE = Head().landmarks()


def noisy(truth, error):
    return truth + np.random.default_rng(error).normal(0, error, truth.shape)


def pose(error, folder):
    truth = np.random.default_rng(0).uniform(-80, 80, (60, 3))
    labels = {"sequence": [f"take {row % 5}" for row in range(60)]}
    return hc.evaluate_pose(truth, noisy(truth, error), align=True, labels=labels)


def in_images(error, folder):
    truth = np.tile(FACE[:, :2] * [1, -1] + 200, (40, 1, 1))
    yaw = np.repeat([10, 45, 80], [30, 8, 2])
    return hc.evaluate_landmarks(truth, noisy(truth, error), protocol="aflw2000-3d", yaw=yaw)


def on_scans(error, folder):
    truth = np.tile(FACE, (12, 1, 1))
    truth[:4, 5:15] = np.nan
    return hc.evaluate_landmarks(truth, noisy(truth, error), protocol="scans")


def sequences(error, folder):
    truths = [noisy(np.tile(FACE, (frames, 1, 1)), 3) for frames in (2, 5, 9, 30)]
    masks = {"lips": np.arange(48, 68), "upper": np.arange(17, 27), "neutral": FACE}
    return hc.evaluate_sequences(truths, [noisy(each, error) for each in truths], **masks)


def dad(error, folder):
    truths, guesses = zip(*map(make_item, range(4)), strict=True)
    for guess in guesses:
        guess["68_landmarks_2d"] = noisy(np.array(guess["68_landmarks_2d"]), error)
    del guesses[0]["rotation_matrix"]
    submission = {truth["id"]: guess for truth, guess in zip(truths, guesses, strict=True)}
    return hc.evaluate_dad(submission, list(truths), checkout=write_checkout(folder))


def fg2018(error, folder):
    return hc.evaluate_fg2018(scan_pairs(folder, error))


@pytest.fixture(scope="module", params=[pose, in_images, on_scans, sequences, dad, fg2018])
def runs(request, tmp_path_factory):
    return [request.param(error, tmp_path_factory.mktemp("run")) for error in (1, 2)]


def test_the_compared_figures_are_the_runs_own(runs):
    a, b = runs
    found = hc.compare(a, b)
    expected = [m for m in a.headline if not is_count(m)]
    if a.settings.get("protocol") == "scans":  # its pooled extremes are not resampled
        assert found["max"].over == "mean of items"
        expected = [m for m in expected if m != "max" and m in a.items.metrics]
    for metric in expected:
        each = found[metric]
        assert (each.a, each.b) == pytest.approx((a.overall[metric], b.overall[metric]), rel=1e-12)
        assert each.low <= each.difference <= each.high


def test_the_report_has_scores_curves_and_every_breakdown(runs, tmp_path):
    page, *files = hc.write_report(runs, tmp_path, tables="md", figures="svg")
    html, stems = page.read_text("utf-8"), {path.stem for path in files}
    for run in runs:
        for metric in run.headline:
            assert format_score(metric, run.overall[metric]) in html
    assert f"curve_items_{runs[0].headline[0]}" in stems
    assert {f"by_{label.replace(' ', '_')}" for label in runs[0].groups} <= stems
