"""What a training loop or a service does to a library."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal

import headcore as hc
from headcore.synthetic import Head

MESH = Head().mesh(900)
POINTS = np.random.default_rng(0).integers(0, 100, (3000, 3))


def every_kernel(points, workers=1):
    return [
        hc.KDTree(points).query(points, 3, workers=workers)[0],
        hc.KDTree(points).query_ball_point(points, 9, workers=workers).tolist(),
        hc.surface_distance(points, MESH, workers=workers),
        hc.umeyama(points, POINTS[::-1]).matrix,
        hc.z_accuracy(points, POINTS[::-1], workers=workers),
        hc.chamfer(points, MESH.vertices, direction="both", squared=True, reduction="sum"),
    ]


class Tensor:
    """Behaves towards numpy as a torch tensor with a gradient does."""

    dtype = "torch.float32"

    def __init__(self, values, needs_gradient=True):
        self.values, self.needs_gradient = values, needs_gradient

    def detach(self):
        return Tensor(self.values, False)

    def __array__(self, dtype=None, copy=None):
        if self.needs_gradient:
            raise RuntimeError("call detach first")
        return self.values.astype(np.float32)


def unaligned(points):
    return np.frombuffer(b"\0" + points.astype(float).tobytes(), offset=1).reshape(-1, 3)


@pytest.mark.parametrize(
    "form",
    [
        *(
            lambda p, kind=kind: p.astype(kind)
            for kind in ("f2", "f4", ">f8", "g", "i1", "u2", "u8")
        ),
        lambda p: p.tolist(),
        lambda p: np.asfortranarray(p, float),
        lambda p: np.repeat(p * 1.0, 2, 1)[:, ::2],
        lambda p: (p[::-1] * 1.0)[::-1],
        unaligned,  # and read-only
        Tensor,
    ],
)
def test_any_form_of_array_gives_the_same_bits(form):
    assert_equal(every_kernel(form(POINTS)), every_kernel(POINTS * 1.0))


def test_changing_an_input_later_changes_no_index():
    vertices, faces, marks = MESH.vertices.copy(), MESH.faces.copy(), Head().landmarks()
    mesh = hc.Mesh(vertices, faces)
    held = (
        hc.KDTree(vertices),
        hc.MeshIndex(mesh),
        hc.SortedPoints(vertices),
        hc.NowScan(mesh, marks),
    )

    def answers(tree, index, points, scan):
        return [
            tree.query(POINTS[:300], 520),
            index.closest(points),
            scan.score(MESH, Head().landmarks()).distances,
        ]

    before = answers(*held)
    vertices[:], faces[:], marks[:] = np.nan, 10**9, 0
    assert_equal(answers(*held), before)
    assert_equal(answers(*pickle.loads(pickle.dumps(held))), before)
    with pytest.raises(ValueError, match="not finite"):
        hc.MeshIndex(mesh)


@pytest.mark.parametrize("stored", [False, True])
def test_results_pickle(pairs_set, tmp_path, stored):
    result = hc.evaluate_scans(pairs_set, out=tmp_path / "out" if stored else None)
    back = pickle.loads(pickle.dumps(result))
    assert back.summary() == result.summary()
    assert_array_equal(back.array("item3"), result.array(3))
    assert_array_equal(
        pickle.loads(pickle.dumps(result.transform(0))).matrix, back.transform(0).matrix
    )


def test_one_index_serves_many_threads():
    def answers(tree, index):
        return [tree.query(POINTS[:300], 520), tree.query(POINTS), index.closest(POINTS)]

    shared = hc.KDTree(MESH.vertices), hc.MeshIndex(MESH)
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda _: answers(*shared), range(16)))
    assert_equal(found, [answers(hc.KDTree(MESH.vertices), hc.MeshIndex(MESH))] * 16)


@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods()))
)
def test_calls_work_before_and_after_starting_processes(method):
    before = every_kernel(POINTS, 2)
    with multiprocessing.get_context(method).Pool(2) as pool:
        found = pool.starmap_async(every_kernel, [(POINTS, 2)] * 2).get(60)
    assert_equal([*found, every_kernel(POINTS, 2)], [before] * 3)


def python(code, **options):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=120, **options
    )


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a POSIX timer")
@pytest.mark.parametrize("workers", [1, 2])
def test_a_long_call_answers_ctrl_c(workers):
    # No box of these long triangles can be skipped, so the whole call would take many minutes.
    done = python(f"""
import signal, numpy as np, headcore as hc
rng = np.random.default_rng(0)
corners = rng.normal(size=(60_000, 3))
corners /= np.linalg.norm(corners, axis=1)[:, None]
index = hc.MeshIndex(hc.Mesh(corners, np.arange(60_000).reshape(-1, 3)))
points = hc.SortedPoints(np.tile(rng.normal(0, 1e-3, (4000, 3)), (5000, 1)))
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.2)
try:
    index.distances(points, {workers})
    print("finished")
except KeyboardInterrupt:
    print("stopped")
""")
    assert done.stdout == "stopped\n"


def test_no_public_name_loads_an_optional_package():
    done = python(
        "import sys, headcore as hc; [getattr(hc, n) for n in hc.__all__]; print(*sys.modules)"
    )
    optional = {
        "scipy",
        "matplotlib",
        "jinja2",
        "dask",
        "distributed",
        "PIL",
        "pandas",
        "torch",
        "tqdm",
    }
    assert "headcore.evaluate.now" in done.stdout
    assert not optional & set(done.stdout.split())


@pytest.mark.parametrize("target", [*hc.simd_targets(), "mmx"])
def test_the_environment_chooses_the_target(target):
    done = python(
        "from headcore.cli import main; exit(main(['--version']))",
        env=os.environ | {"HEADCORE_SIMD": target},
    )
    if target == "mmx":
        assert (done.returncode, "one of baseline" in done.stderr) == (2, True)
    else:
        assert done.stdout == f"headcore {hc.__version__} ({target})\n"
