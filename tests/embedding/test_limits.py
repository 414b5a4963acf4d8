"""Inputs that would exhaust a careless program, run under caps on memory and CPU time.

The caps are far above what the work needs and far below what a quadratic search or a believed
header would take, so they do not measure speed.
"""

import os
import subprocess
import sys
import zipfile

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")

CAPS = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))
import numpy as np, headcore as hc
"""


def capped(code):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.run(
        [sys.executable, "-c", CAPS + code], capture_output=True, text=True, env=environment
    )


CLOUDS = {
    "equal": "np.ones((n, 3))",
    "underflowing": "rng.random((n, 3)) * 1e-170",
    "two places": "np.arange(n)[:, None] % 2 * np.ones(3)",
    "outlier": "np.vstack([rng.random((n - 1, 3)), [1e15] * 3])",
    "shrinking": "rng.uniform(1, 2, (n, 3)) * 2.0 ** -(np.arange(n) % 480)[:, None]",
    "shrinking line": "(0.9997 ** np.arange(n))[:, None] * [1, 0, 0]",
}


@pytest.mark.parametrize("cloud", CLOUDS.values(), ids=CLOUDS)
def test_no_cloud_makes_a_kernel_quadratic(cloud):
    done = capped(f"""
n, rng = 1_000_000, np.random.default_rng(0)
points = {cloud}
tree = hc.KDTree(points)
assert not tree.query(points)[0].any()
for k, step in ((5, 1), (20, 20), (520, 1000)):
    assert not tree.query(points[::step], k)[0][:, 0].any()
assert tree.query(points[:100_000] + 1e-3 * points[:100_000])[0].max() < 1e13
assert hc.z_accuracy(points, points) == hc.z_accuracy(points, points, partners="dad") == 1
assert not hc.surface_distance(points, hc.Mesh(points, np.arange(n).repeat(3).reshape(-1, 3))).any()
""")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("shapes", [1, 2])
def test_a_million_equal_triangles_are_searched_as_one(shapes):
    done = capped(f"""
rng = np.random.default_rng(0)
corners, queries = np.vstack([np.eye(3), 1 - np.eye(3)]), rng.normal(size=(200_000, 3))
distinct = np.arange(3 * {shapes}).reshape(-1, 3)
copies = rng.permuted(np.tile(distinct, (1_000_000 // {shapes}, 1)), axis=1)
found, wanted = (hc.surface_distance(queries, hc.Mesh(corners, f)) for f in (copies, distinct))
assert np.abs(found - wanted).max() < 1e-14
""")
    assert (done.returncode, done.stderr) == (0, "")


PLY = (
    "ply\nformat {} 1.0\nelement vertex {}\n"
    + "".join(f"property float {a}\n" for a in "xyz")
    + "end_header\n"
)
LAUGHS = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
NPY = (
    b"\x93NUMPY\x01\x00\x76\x00"
    + b"{'descr': '<f8', 'fortran_order': False, 'shape': (1000000000000, 3)}".ljust(117)
    + b"\n"
)
INDEX, ITEM = "headcore.io.json_items.index_items", "headcore.io.json_items.read_item"
PICKLE = "headcore.io.pickles.read_pickled_arrays"
REFUSED = {
    "promise.ply": (
        PLY.format("binary_little_endian", 10**12),
        "headcore.read_mesh",
        "the limit is",
    ),
    "short.ply": (PLY.format("ascii", 199_000_000) + "1 2 3\n", "headcore.read_mesh", "truncated"),
    "header.ply": ("ply\n" + "comment\n" * 200_000, "headcore.read_mesh", "limit of 1 MiB"),
    "arrays.json": ("[" * 10**6, INDEX, "nested deeper"),
    "objects.json": ('{"a":' * 10**6, INDEX, "nested deeper"),
    "item.json": ('{"a":' + "[" * 10**6, ITEM, "nested deeper"),
    "laughs.pp": (
        f'<!DOCTYPE p [<!ENTITY e0 "ha">{LAUGHS}]><p a="&e12;"/>',
        "headcore.read_landmarks",
        "entities",
    ),
    "promise.npy": (NPY, "headcore.read_landmarks", "truncated"),
    "global.pkl": (b"cbuiltins\nprint\n(Vran\ntR.", PICKLE, "names builtins.print"),
    "memo.pkl": (b"]r\xff\xff\xff\x7f.", PICKLE, "dict of arrays"),
    "bytes.pkl": (b"\x8e" + (2**40).to_bytes(8, "little"), PICKLE, "damaged"),
}


def refusal(reader, path):
    module = reader.rpartition(".")[0]
    done = capped(
        f"import {module}\ntry: {reader}({str(path)!r})\nexcept ValueError as error: print(error)"
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith(str(path))
    return done.stdout


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_past_a_limit_is_refused(tmp_path, name):
    content, reader, message = REFUSED[name]
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    assert message in refusal(reader, tmp_path / name)


def test_an_endless_line_is_refused(tmp_path):
    with (tmp_path / "a.obj").open("wb") as file:
        file.truncate(2**33)  # sparse, so it takes no disk
    assert "limit of 64 MiB" in refusal("headcore.read_mesh", tmp_path / "a.obj")


def test_an_archive_that_inflates_enormously_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("faces.npy", NPY)
        archive.infolist()[0].file_size = 2**42
    assert "inflates" in refusal("headcore.io.vertex_sets.embedding", tmp_path / "a.npz")
