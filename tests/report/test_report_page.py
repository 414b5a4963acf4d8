"""The page, the commands that write it, and a result in Python."""

import os
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from report_data import AWKWARD, result_of, scan_pairs

import headcore as hc
from headcore.cli import main

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

# The page forbids scripts, so a page round it measures it at an exact width.
FRAME = """<iframe src="report.html" width="%d" height="800" frameborder="0"></iframe><script>
onload = () => {
  const page = frames[0].document, root = page.documentElement;
  page.querySelectorAll("details").forEach(each => each.open = true);
  const drawn = [...page.images].filter(each => each.naturalWidth && each.width > 250);
  document.title = [root.scrollWidth - root.clientWidth, drawn.length, page.images.length];
};</script>"""


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def page_of(results, folder, **options):
    return Page(hc.write_report(results, folder, **options)[0].read_text("utf-8"))


def without_extra(*words, cwd):
    code = (
        "import sys; sys.modules.update(matplotlib=None, jinja2=None, pandas=None);"
        "from headcore.cli import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", code, *map(str, words)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


def test_the_page_has_every_part_and_needs_nothing_else(now_results, now_runs, tmp_path):
    page = page_of(now_results, tmp_path, items=now_results[0].items.names[0])
    for result in now_results:
        worst, subject = (
            result.items.names[result.worst()[0]],
            result.groups["subject"]["subject_02"],
        )
        for text in (
            result.signature,
            f"{result.overall['median']:.4f}",
            f"{subject['std']:.4f}",
            worst,
        ):
            assert text in page.text
    kinds = [link.partition(";")[0] for link in page.links if not link.startswith("#")]
    assert kinds == ["data:image/svg+xml"] * 2 + ["data:image/jpeg"] * 8
    assert "error (mm)" in page.text
    assert now_runs[0].parents[2].name not in page.text


def test_names_and_causes_stay_text(tmp_path):
    result = result_of(np.arange(6), AWKWARD, {AWKWARD[0]: AWKWARD}, notes=AWKWARD)
    result.items.statuses[0], result.items.problems[0] = "flagged", AWKWARD[0]
    page = page_of({AWKWARD[0]: result}, tmp_path)
    assert "script" not in page.tags
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert all(name in page.text for name in AWKWARD[:5])


def test_trouble_is_shown_with_its_causes_and_without_folders(tmp_path):
    pairs = scan_pairs(tmp_path / "ann: private")
    pairs[0]["mesh"].write_text("not a mesh")
    pairs[1]["mesh"].unlink()
    result = hc.evaluate_scans(pairs, out=tmp_path / "run")
    text = page_of(result, tmp_path / "out").text
    for expected in ("INCOMPLETE", "1 failed", "1 missing", "…/mesh0.ply"):
        assert expected in text
    assert "private" not in text
    assert tmp_path.name not in text


def test_a_run_that_scored_nothing_has_a_page(tmp_path):
    (pair,) = scan_pairs(tmp_path, count=1)
    pair["scan"].write_text("not a mesh")
    assert "0 of 1 items scored" in page_of(hc.evaluate_scans([pair]), tmp_path, figures="png").text


def test_meshes_in_memory_and_lost_arrays_are_explained(now_runs, tmp_path):
    mesh = hc.synthetic.Head().mesh(400)
    assert "given in memory" in page_of(hc.evaluate_scans(mesh, mesh), tmp_path).text
    shutil.copytree(now_runs[0], tmp_path / "bare", ignore=shutil.ignore_patterns("arrays"))
    assert "bare has no curve over vertices" in page_of(tmp_path / "bare", tmp_path).text


def test_twenty_thousand_items_give_a_short_page_that_hides_no_kind_of_cause(tmp_path):
    errors = np.r_[np.random.default_rng(0).gamma(2, 1, 10_000), np.full(10_000, np.nan)]
    result = result_of(errors, labels={"frame": list(map(str, range(20_000)))})
    result.items.problems[-1] = "a cause of its own"
    (path,) = hc.write_report(result, tmp_path)
    html = path.read_text("utf-8")
    assert html.count("<tr") < 350
    assert len(html) < 200_000
    for expected in ("10000 missing", "a cause of its own", "The worst 70 of 10000 values"):
        assert expected in html


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
@pytest.mark.parametrize("width", [360, 1280])
def test_in_chromium_pictures_load_and_nothing_sticks_out(now_results, tmp_path, width):
    now_results[0].items.statuses[0], now_results[0].items.problems[0] = "flagged", "y" * 300
    hc.write_report({"x" * 120: now_results[0], AWKWARD[0]: now_results[1]}, tmp_path)
    (tmp_path / "frame.html").write_text(FRAME % width)
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    flags += ["--allow-file-access-from-files", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += ["--no-sandbox"] * (os.name == "posix" and os.geteuid() == 0)
    command = [CHROMIUM, *flags, (tmp_path / "frame.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert re.findall("<title>(.*)</title>", shown) == ["0,8,8"]


def test_the_command_names_methods_and_prints_its_files(now_runs, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    words = ["report", *map(str, now_runs), "--name", "Ours", "--tables", "md,tex", "--decimals=2"]
    assert main(words) == 2
    assert main([*words, "--name", "Theirs", "--max-error=7"]) == 0
    page, table, *_ = (tmp_path / line for line in capsys.readouterr().out.splitlines())
    assert page == tmp_path / "headcore-report" / "report.html"
    assert "≥ 7" in page.read_text("utf-8")
    assert re.search(r"\| Ours \| \*\*0\.\d\d\*\* \|", table.read_text("utf-8"))


def test_a_scoring_command_reports_into_its_results(tmp_path, capsys):
    scan = str(scan_pairs(tmp_path, count=1)[0]["scan"])
    words, page = (
        ["scans", scan, scan, "--out", str(tmp_path / "run")],
        tmp_path / "run/report.html",
    )
    assert main([*words, "--report"]) == 0
    assert f"Report: {page}" in capsys.readouterr().err
    assert "data:image/jpeg" in page.read_text("utf-8")
    assert main(words) == 0
    assert not page.exists()


def test_the_demo_ends_with_the_path_of_its_report(tmp_path, capsys):
    assert main(["demo", "--out", str(tmp_path)]) == 0
    assert capsys.readouterr().out.endswith(f"Report: {tmp_path / 'report.html'}\n")
    assert (tmp_path / "report.html").read_text("utf-8").count("data:image/jpeg") == 6


def test_without_the_extra(now_runs, tmp_path):
    scan = scan_pairs(tmp_path, count=1)[0]["scan"]
    for status, words in (
        (2, ["scans", scan, scan, "--out=run", "--report"]),
        (2, ["report", *now_runs]),
        (0, ["demo"]),
    ):
        done = without_extra(*words, cwd=tmp_path)
        assert done.returncode == status
        assert "pip install matplotlib jinja2" in done.stdout + done.stderr
    assert not (tmp_path / "run").exists()
    assert "B - A" in without_extra("compare", *now_runs, cwd=tmp_path).stdout
    assert (
        "scores.tex"
        in without_extra("report", *now_runs, "--no-page", "--tables=tex", cwd=tmp_path).stdout
    )


def test_a_result_shows_itself_in_a_notebook():
    page = Page(result_of([1, 2, np.nan], AWKWARD[2::-1], {"kind": AWKWARD[:3]})._repr_html_())
    assert page.tags == {"div", "table", "tr", "th", "td", "p"}
    for expected in ("1.5000", "INCOMPLETE", f"missing: {AWKWARD[0]}", "headcore"):
        assert expected in page.text


def test_a_result_hands_over_its_rows(now_results):
    pandas, result = pytest.importorskip("pandas"), now_results[0]
    frame = result.to_pandas()
    pandas.testing.assert_frame_equal(frame, pandas.DataFrame(result.rows()))
    assert frame["median"].tolist() == result.items.metrics["median"].tolist()
    assert frame.groupby("subject").size().tolist() == [3] * 4
    frame.loc[0, "median"] = -1
    assert result.items.metrics["median"][0] > 0
