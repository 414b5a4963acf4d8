import json
import re

import pytest

import headcore as hc
from headcore.compat.dad import DADEvaluator


@pytest.fixture
def known(shared, monkeypatch):
    monkeypatch.chdir(shared / "conformance/dad/checkout/dad_3dheads_benchmark")
    monkeypatch.delenv("HEADCORE_DAD_CHECKOUT", raising=False)
    return json.loads((shared / "conformance/dad/expected.json").read_text())


def near(value, limit):
    return pytest.approx(value, **{"rel": 0, "abs": 0} | limit)


@pytest.mark.parametrize("truth", ["ground_truth.json", "."])
def test_every_item_and_mean(known, real_heads, simd_target, truth):
    root, limits = real_heads("dad"), known["tolerances"]
    result = hc.evaluate_dad(root / "submission.json", root / truth, workers=2)
    assert result.items.names == list(known["items"])
    assert set(result.items.statuses) == {"ok"}
    for block, each, whole in [
        (known, "item_or_attribute", "overall"),
        (known["float64"], "float64", "float64"),
    ]:
        for metric, value in block["overall"].items():
            assert result.overall[metric] == near(value, limits[whole][metric])
            wanted = [item[metric] for item in block["items"].values()]
            assert result.items.metrics[metric].tolist() == near(wanted, limits[each][metric])
    for metric, attributes in known["attributes"].items():
        for name, means in attributes.items():
            ours = {value: scores[metric] for value, scores in result.groups[name].items()}
            assert ours == near(means, limits["item_or_attribute"][metric])


def test_the_printed_layout(known, shared, real_heads, command):
    root = real_heads("dad")
    ran = command("dad", "-s", root / "submission.json", f"--gt-path={root / 'ground_truth.json'}")
    official = (shared / "conformance/dad/expected_stdout.txt").read_text()
    assert ran.status == 0
    ours, number = ran.out[: len(official)], re.compile(r"\d\.\d{6}")
    assert number.sub("N", ours) == number.sub("N", official)
    numbers = (list(map(float, number.findall(text))) for text in (ours, official))
    assert next(numbers) == pytest.approx(next(numbers), abs=1e-3)


def test_the_official_class(known, real_heads):
    root = real_heads("dad")
    overall, attributes = DADEvaluator(root / "ground_truth.json", root / "submission.json")()
    assert list(overall) == list(attributes) == list(known["float64"]["overall"])
    assert overall == pytest.approx(known["float64"]["overall"], abs=1e-9)
    wanted = known["attributes"]["pose_error"]["standard light"]["False"]
    assert attributes["pose_error"]["standard light"][False] == pytest.approx(wanted, abs=1e-9)


def test_flames_own_embedding_file_gives_the_same_now_landmarks(known, shared):
    import numpy as np

    from headcore.io.vertex_sets import embedding

    with np.load(shared / "heads/flame.npz") as data:
        mesh = hc.Mesh(data["vertices"], data["faces"])
    places = embedding("data/static/flame_static_embedding.pkl")
    np.testing.assert_allclose(
        places.on(mesh), hc.Flame().landmarks68(mesh.vertices)[17:], 0, 1e-12
    )
