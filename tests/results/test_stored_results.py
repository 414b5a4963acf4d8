import csv
import io
import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import headcore as hc
from headcore.results import pooled
from headcore.results.folder import claim, save
from headcore.results.items import Items
from headcore.results.store import SpillStore


def result_of(names, label="kind"):
    count = len(names)
    errors = np.append(np.arange(1, count) / 3, np.nan)
    items = Items(
        names, ["ok"] * (count - 1) + ["flagged"], names, {label: names}, {"error": errors}
    )
    return hc.Result("toy", {"level": 1}, items, {"error": 0.5}, {}, ["error"])


@given(
    st.lists(st.text("=+-@'\t\r\n\",; 1é\\", max_size=5), min_size=1, max_size=5),
    st.sampled_from(["name", "error", "=a"]),
)
def test_text_stays_text_and_reads_back(tmp_path_factory, names, label):
    folder = tmp_path_factory.getbasetemp() / "texts"
    back = hc.load_result(save(result_of(names, label), folder).folder).items
    assert (back.names, back.problems, back.labels) == (names, names, {label: names})
    assert_array_equal(back.metrics["error"], result_of(names).items.metrics["error"])
    with (folder / "items.csv").open(newline="", encoding="utf-8") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    formulas = [cell for cell in cells if cell.startswith(tuple("=+-@\t\r"))]
    assert all(cell[0] in "+-" and cell[1:].isdigit() for cell in formulas)


def test_a_folder_that_is_not_ours_is_left_alone(tmp_path):
    (tmp_path / "summary.json").write_text('{"thesis": 1}')
    for place in (tmp_path, tmp_path / "summary.json"):
        with pytest.raises(ValueError, match=r"not headcore results|is a file"):
            save(result_of(["a"]), place)
    assert [path.read_text() for path in tmp_path.iterdir()] == ['{"thesis": 1}']


def test_a_rerun_replaces_only_its_own_files(tmp_path):
    save(result_of(["a"]), tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / ".headcore").unlink()  # as after a copy that skips hidden files
    with pytest.raises(ValueError, match="holds 'toy' results"), claim(tmp_path, "now"):
        pass
    save(result_of(["b"]), tmp_path)
    assert (hc.load_result(tmp_path).items.names, (tmp_path / "notes.txt").read_text()) == (
        ["b"],
        "mine",
    )


def test_two_runs_cannot_write_one_folder(tmp_path):
    with claim(tmp_path, "toy"), pytest.raises(ValueError, match="another run"):
        save(result_of(["a"]), tmp_path)
    assert save(result_of(["a"]), tmp_path).folder == tmp_path


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 2}, "newer headcore"), ({"columns": 1}, "not a summary")]
)
def test_a_summary_that_cannot_be_trusted_is_refused(tmp_path, change, message):
    summary = save(result_of(["a"]), tmp_path).summary()
    (tmp_path / "summary.json").write_text(json.dumps(summary | change))
    with pytest.raises(ValueError, match=message):
        hc.load_result(tmp_path)


@given(
    seed=st.integers(0, 999),
    levels=st.sampled_from([1, 3, 10**9]),
    held=st.sampled_from([0, 7, 10**6]),
)
def test_pooled_percentiles_are_exact_however_little_is_held(seed, levels, held):
    rng = np.random.default_rng(seed)
    parts = [
        rng.integers(0, levels, size) * 10.0 ** rng.integers(-2, 2)
        for size in rng.integers(1, 60, 5)
    ]
    every, wanted = np.concatenate(parts), [0, 12.5, 50, 99, 100]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pooled, "MOST_HELD", held)
        found = pooled.pooled_percentiles(lambda: parts, len(every), wanted)
    assert found == pytest.approx(np.percentile(every, wanted), rel=1e-14)
    assert found[2] == np.median(every)


def test_arrays_spill_to_disk_and_still_pickle(monkeypatch):
    monkeypatch.setattr(SpillStore, "MEMORY_BYTES", 100)
    store = pickle.loads(
        pickle.dumps(SpillStore({"a": np.arange(99.0), "b": np.arange(3, dtype="u4")}))
    )
    assert (store.get("a").tolist(), store.get("b").dtype) == (list(range(99)), np.uint32)


def test_scores_are_written_as_python_prints_them_and_counts_as_integers():
    scores = [0.1, 1 / 3, 2.0, -0.0, 1e-5, 1e16, np.inf]
    metrics = {"error": np.array([*scores, -np.nan]), "count": np.array([*range(7), np.nan])}
    file = io.BytesIO()
    Items(list("abcdefgh"), ["ok"] * 8, [""] * 8, {}, metrics).write_csv(file)
    cells = [line.split(",")[3:] for line in file.getvalue().decode().splitlines()[1:]]
    assert cells == [[repr(score), str(row)] for row, score in enumerate(scores)] + [["", ""]]
