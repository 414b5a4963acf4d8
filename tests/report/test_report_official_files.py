import shutil

import numpy as np
import pytest

import headcore as hc

NAME = "RECON_computed_distances.npy"


def saved(path, distances=((1.0, 2.0), (3.0,)), **changes):
    content = {
        "computed_distances": [np.array(each, float) for each in distances],
        "num_missing_files": 0,
        "input_files": np.array([f"s/selfie/{n}.jpg" for n in range(len(distances))]),
    }
    np.save(path, content | changes)
    return path


def test_an_official_file_gives_the_scores_of_its_run(now_runs, now_results):
    old, new = hc.load_result(now_runs[0].parent / NAME), now_results[0]
    assert (old.items.names, old.items.labels) == (new.items.names, new.items.labels)
    for ours, theirs in (
        (new.overall, old.overall),
        (
            new.groups["challenge"]["multiview_neutral"],
            old.groups["challenge"]["multiview_neutral"],
        ),
    ):
        assert theirs == pytest.approx({name: ours[name] for name in theirs}, rel=1e-12)
    assert "settings unknown" in old.signature


def test_a_real_official_file_gives_its_own_median_and_mean(shared):
    path = shared / "conformance/now/official_output" / NAME
    overall = hc.load_result(path).overall
    assert [overall["median"], overall["mean"]] == pytest.approx(
        np.loadtxt(f"{path}.meanmedian"), rel=1e-12
    )


def test_both_commands_take_it_and_mark_it(now_runs, tmp_path):
    old = now_runs[0].parent / NAME
    found, expected = hc.compare(old, now_runs[1]), hc.compare(*now_runs)
    assert found["median"] == expected["median"]
    assert "RECON (official) has unknown settings" in repr(found)
    page = hc.write_report([old, now_runs[1]], tmp_path)[0].read_text("utf-8")
    assert "its settings are unknown" in page
    assert "Heat maps are left out: the official file keeps neither" in page
    assert page.count("data:image/jpeg") == 3


def test_a_file_named_metrical_is_not_compared_with_another_run(now_runs, tmp_path):
    path = shutil.copy(now_runs[0].parent / NAME, tmp_path / "X_metrical_computed_distances.npy")
    with pytest.raises(ValueError, match="metrical is true against false"):
        hc.compare(path, now_runs[1])


def test_missing_and_unsound_images_are_counted(tmp_path):
    result = hc.load_result(
        saved(tmp_path / NAME, [[1, -0.0, 2], [np.nan], []], num_missing_files=2)
    )
    assert result.counts == {"expected": 5, "scored": 1, "flagged": 0, "failed": 2, "missing": 2}
    assert result.overall["median"] == 1
    one_challenge = saved(tmp_path / "X_computed_distances_selfie.npy", num_missing_files=6)
    assert hc.load_result(one_challenge).notes[0].startswith("6 images were missing or of other")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"input_files": ["one"]}, "does not name each"),
        ({"computed_distances": [[1.0], "x"]}, "not a list of one-dimensional"),
        ({"computed_distances": None}, "not a result of the official"),
        ({"num_missing_files": -1}, "not a count"),
    ],
)
def test_other_files_are_refused_by_name(tmp_path, changes, message):
    with pytest.raises(hc.FileError, match=f"{NAME}: .*{message}"):
        hc.load_result(saved(tmp_path / NAME, **changes))


def test_a_pickle_runs_no_code(tmp_path):
    class Writes:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    with pytest.raises(hc.FileError, match="only numpy arrays"):
        hc.write_report(saved(tmp_path / NAME, input_files=Writes()), tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == [NAME]
