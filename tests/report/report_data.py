"""Results for the tests of reports and comparisons."""

import numpy as np

import headcore as hc
from headcore.results.items import OK, Items
from headcore.results.means import mean_scores, overall_and_groups
from headcore.results.store import SpillStore
from headcore.synthetic import Head, prediction_of, scan_of

AWKWARD = [
    "<script>document.title='ran'</script><img src=x>",
    '=HYPERLINK("x")',
    r"$\frac{$ 50% a_b & #1 \input{x} ^~",
    "../../outside",
    "_first | *second* [third](x)",
    "line\nbreak",
]


def result_of(errors, names=None, labels=None, **more):
    """A result whose one metric, "error", is summarised as its mean."""
    count = len(errors)
    names = list(names or map("item {}".format, range(count)))
    items = Items(
        names, [OK] * count, [""] * count, labels or {}, {"error": np.array(errors, float)}
    )
    for row in np.flatnonzero(np.isnan(errors)):
        items.statuses[row], items.problems[row] = "missing", "there is no prediction"
    overall, groups = overall_and_groups(items, lambda rows: mean_scores(items, rows))
    return hc.Result("made", more.pop("settings", {}), items, overall, groups, ["error"], **more)


def result_of_distances(distances, subjects):
    """A result on scans that holds these distances, a row an item, and no summary."""
    count, size = distances.shape
    files = [f"arrays/{row:x}.distances.npy" for row in range(count)]
    metrics = {"count": np.full(count, float(size)), "median": np.median(distances, 1)}
    labels = {"subject": list(map(str, subjects))}
    items = Items(files, [OK] * count, [""] * count, labels, metrics, arrays={"distances": files})
    store = SpillStore(dict(zip(files, distances, strict=True)))
    return hc.Result("made", {}, items, {}, {}, ["median"], store=store)


def scan_pairs(folder, error=1.5, count=3, change=lambda mesh, points: (mesh, points)):
    """Write scans, which `change` may alter, and predictions, and return them as pairs."""
    folder.mkdir(exist_ok=True)
    pairs = []
    for number in range(count):
        rng = np.random.default_rng(number)
        head = Head.random(rng)
        sides = {
            "scan": change(*scan_of(head, rng, 2500 + 300 * number)),
            "mesh": prediction_of(head, rng, error, 1600),
        }
        pairs.append({"name": f"head {number}", "subject": f"person {number}"})
        for side, (mesh, points) in sides.items():
            paths = folder / f"{side}{number}.ply", folder / f"{side}{number}.npy"
            hc.write_mesh(paths[0], mesh)
            np.save(paths[1], points)
            pairs[-1] |= {side: paths[0], f"{side}_landmarks": paths[1]}
    return pairs
