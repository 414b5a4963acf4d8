import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import headcore as hc
from headcore.compat.fg2018 import read_groundtruth


def test_images_summaries_and_files(shared, real_heads, simd_target, command, tmp_path):
    known = json.loads((shared / "conformance/fg2018/expected.json").read_text())
    pairs = real_heads("fg2018") / "pairs.csv"
    assert (
        command("fg2018", pairs, "--out", tmp_path / "r", "--distance-files", tmp_path).status == 0
    )
    result = hc.load_result(tmp_path / "r")
    for row, image in enumerate(known["images"]):
        assert (result.items.names[row], result.items.statuses[row]) == (image["name"], "ok")
        assert result.array(row, "indices").sum(dtype=np.int64) == image["index_sum"]
        for metric, values in result.items.metrics.items():
            assert values[row] == pytest.approx(image[metric], rel=0, abs=1e-9)
        assert_allclose(
            result.transform(row).translation, image["transform"]["translation"], 0, 1e-9
        )
        with (tmp_path / f"{image['name']}_distances.txt").open(newline="") as file:
            lines = [next(file) for _ in image["first_lines"]]
        assert all(line.endswith("\r\n") for line in lines)
        assert_allclose(np.loadtxt(lines), np.loadtxt(image["first_lines"]), 0, 1e-9)
    for group, summary in known["summary"].items():
        scores = result.overall if group == "all" else result.groups["quality"][group]
        wanted = summary["pooled"] | {"item_count": summary["images"]}
        for kind in ("means", "rmses"):
            wanted |= {f"{k}_of_{kind}": v for k, v in summary[f"over_image_{kind}"].items()}
        assert {name: scores[name] for name in wanted} == pytest.approx(wanted, rel=0, abs=1e-9)


def test_real_annotations(shared):
    paths = list((shared / "conformance/fg2018").glob("*.lnd"))
    assert len(paths) == 3
    for path in paths:
        assert read_groundtruth(path) == np.loadtxt(path)[:, 1:].tolist()
