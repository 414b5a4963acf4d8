"""Tables and figures for papers, and where files may be written."""

import csv
import shutil
import subprocess
from dataclasses import replace

import matplotlib as mpl
import numpy as np
import pytest
from numpy.testing import assert_allclose
from report_data import AWKWARD, result_of, scan_pairs

import headcore as hc
from headcore.report.curves import over_items, over_vertices
from headcore.report.paths import relative_names, without_folders
from headcore.report.runs import open_runs


def tables(results, folder, kind, **options):
    written = hc.write_report(results, folder, tables=kind, page=False, **options)
    return {path.stem: path.read_text("utf-8") for path in written}


def awkward_runs():
    labels = {AWKWARD[2]: AWKWARD, "../..": AWKWARD[::-1]}
    return {name: result_of(np.arange(6) + n, AWKWARD, labels) for n, name in enumerate(AWKWARD)}


def test_curves_count_every_vertex_and_every_item(now_results):
    runs = open_runs(now_results)
    pooled, by_item = over_vertices(runs)[0], over_items(runs, "median")
    for number, result in enumerate(now_results):
        distances = np.concatenate([result.array(row) for row in range(12)])
        for curves, errors in ((pooled, distances), (by_item, result.items.metrics["median"])):
            assert_allclose(curves.shares[number], 100 * (errors <= curves.errors[:, None]).mean(1))


def test_csv_has_the_summaries_at_full_precision(now_results, tmp_path):
    found = tables(now_results, tmp_path, "csv", decimals=1)
    rows = list(csv.DictReader(found["scores"].splitlines()))
    assert [row["method"] for row in rows] == ["method_a", "method_b"]
    assert [float(row["median (mm)"]) for row in rows] == [r.overall["median"] for r in now_results]
    last = list(csv.DictReader(found["by_subject"].splitlines()))[-1]
    assert float(last["std (mm)"]) == now_results[1].groups["subject"]["subject_03"]["std"]
    assert last["items"] == "3"


def test_regions_are_a_breakdown(tmp_path):
    settings = hc.ScanSettings(regions={"lower": np.arange(800)})
    result = hc.evaluate_scans(scan_pairs(tmp_path, count=2), settings)
    (row,) = csv.DictReader(tables(result, tmp_path, "csv")["by_region"].splitlines())
    assert (float(row["mean (mm)"]), row["items"]) == (
        result.groups["region"]["lower"]["mean"],
        "2",
    )


def test_the_best_is_bold_only_among_like_runs(tmp_path):
    runs = {"a": result_of([1, 2]), "b": result_of([1, 2.001]), "c": result_of([2, 3])}
    assert tables(runs, tmp_path, "tex", decimals=2)["scores"].count(r"\textbf{1.50}") == 2
    for result in runs.values():
        result.overall["auc"], result.headline = result.overall["error"], ["error", "auc"]
    assert "| c | 2.5000 | **2.5000** |" in tables(runs, tmp_path, "md")["scores"]
    for other, caution in (
        (result_of([2, np.nan]), "INCOMPLETE"),
        (result_of([2, 3], ["x", "y"]), "did not score the same items"),
        (result_of([2, 3], settings={"crop": 1}), "crop is not set against 1"),
    ):
        text = tables(runs | {"c": other}, tmp_path, "md")["scores"]
        assert caution in text
        assert "**" not in text


def test_names_stay_text_in_tables(tmp_path):
    tex, markdown, text = (
        tables(awkward_runs(), tmp_path, k)["scores"] for k in ("tex", "md", "csv")
    )
    assert r"\$\textbackslash{}frac\{\$ 50\% a\_b \& \#1 \textbackslash{}input\{x\}" in tex
    assert r"| \_first \| \*second\* \[third\](x) |" in markdown
    assert "<script>" not in markdown
    assert [row[0] for row in csv.reader(text.splitlines())][2] == "'" + AWKWARD[1]
    assert len(text.splitlines()) == 7


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(tmp_path, now_results):
    names = [
        *tables(awkward_runs(), tmp_path, "tex"),
        *tables(now_results, tmp_path / "now", "tex"),
    ]
    inputs = "\n\n".join(rf"\input{{{name}}}" for name in [*names[:3], "now/by_subject"])
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{preamble}{inputs}\\end{{document}}")
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def test_figures_come_in_each_format_and_leave_matplotlib_alone(now_runs, tmp_path):
    before = dict(dict.items(mpl.rcParams))
    written = hc.write_report(now_runs[0], tmp_path, figures=["pdf", "svg", "png"], page=False)
    assert dict(dict.items(mpl.rcParams)) == before
    stems = {"curve_vertices", "curve_items_median", "by_challenge", "by_subject", "heat_maps"}
    assert sorted(path.stem for path in written) == sorted([*stems] * 3)
    for path in written:
        data = path.read_bytes()
        assert data.startswith({".pdf": b"%PDF", ".svg": b"<?xml", ".png": b"\x89PNG"}[path.suffix])
        assert b"/Type3" not in data


def test_names_are_not_typeset_and_lead_nowhere(tmp_path):
    out = tmp_path / "deep" / "er" / "out"
    written = hc.write_report(awkward_runs(), out, figures="svg", tables="csv", page=False)
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {out}
    assert len(set(written)) == 6
    curve = (out / "curve_items_error.svg").read_text("utf-8")
    assert "_first | *second* [third](x)" in curve  # matplotlib notes each text that it draws


def test_items_whose_names_look_alike_get_files_of_their_own(tmp_path):
    pairs, names = scan_pairs(tmp_path), ["../a", "a", "x" * 300]
    result = hc.evaluate_scans([p | {"name": n} for p, n in zip(pairs, names, strict=True)])
    written = hc.write_report(result, tmp_path / "out", items=names, ply=True, page=False)
    assert sorted(written) == sorted((tmp_path / "out").glob("*.ply"))
    assert len(written) == 6


@pytest.mark.parametrize("name", ["report.html", "scores.tex"])
def test_a_file_of_the_user_is_not_replaced(tmp_path, name):
    for _ in range(2):
        hc.write_report(result_of([1, 2]), tmp_path, tables=["tex", "md"])
    (tmp_path / name).write_text("my own work")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(
        ValueError, match=f"{name} is an input, or not as an earlier report left it"
    ):
        hc.write_report(result_of([3, 4]), tmp_path, tables=["tex", "md"])
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_page_that_is_named_is_replaced_but_never_an_input(tmp_path):
    result, page = result_of([1]), tmp_path / "mine.html"
    page.write_text("old")
    assert hc.write_report(result, page) == [page]
    assert "Scores" in page.read_text("utf-8")
    (table,) = hc.write_report(result, tmp_path, tables="csv", page=False)
    result.items.inputs["truth"] = [str(table)]
    with pytest.raises(ValueError, match="is an input"):
        hc.write_report(result, tmp_path, tables="csv", page=False)
    with pytest.raises(ValueError, match="is a file; give a folder"):
        hc.write_report(result_of([1]), table)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"figures": "jpg"}, "figures can be pdf, svg, png"),
        ({"tables": "xls"}, "tables can be tex, md, csv"),
        ({"ply": True}, "name the items"),
        ({"items": "nobody"}, "no run scored an item called 'nobody'"),
        ({"page": False}, "nothing to write"),
        ({"max_error": 0}, "must end above 0"),
        ({"decimals": -1}, "decimals must be"),
    ],
)
def test_bad_options_write_nothing(now_runs, tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        hc.write_report(now_runs, tmp_path, **options)
    assert not list(tmp_path.iterdir())


def test_protocols_are_not_mixed(now_results, tmp_path):
    with pytest.raises(ValueError, match="results of now and scans"):
        hc.write_report([now_results[0], replace(now_results[1], protocol="scans")], tmp_path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/home/ann/x.obj: line 3: bad", "…/x.obj: line 3: bad"),
        ("no file in /home/Ann Lee, Dr/my data/s1", "no file in …/s1"),
        (r"C:\Users\Ann Lee\x.obj and \\server\ann\y.obj", "…/x.obj and …/y.obj"),
        ("denied: '/srv/ann/x.pp'; see ~/notes/a.txt", "denied: '…/x.pp'; see …/a.txt"),
        (
            "/data/ann/x.txt is not SUBJECT/CHALLENGE/IMAGE",
            "…/x.txt is not SUBJECT/CHALLENGE/IMAGE",
        ),
        ("there is no s1/selfie/a.obj, 3 / 4 mm/s", "there is no s1/selfie/a.obj, 3 / 4 mm/s"),
    ],
)
def test_folders_are_cut_from_texts(text, expected):
    assert without_folders(text) == expected


def test_names_that_are_paths_stay_distinct():
    assert relative_names(["/home/ann/s1/a", "/home/ann/s2/a", "b"]) == ["…/s1/a", "…/s2/a", "b"]
