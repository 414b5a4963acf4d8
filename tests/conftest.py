import functools
import os
import shutil
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

import pytest
from hypothesis import settings

import headcore as hc
from headcore.cli import main
from headcore.demo_data import write_now_set

Ran = namedtuple("Ran", "status out err")

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(params=hc.simd_targets())
def simd_target(request):
    """Runs a test once on each vector target that this CPU has."""
    before = hc.simd_target()
    hc.set_simd_target(request.param)
    yield request.param
    hc.set_simd_target(before)


@pytest.fixture(scope="session")
def shared():
    """The folder of known answers, which is not part of the project."""
    folder = os.environ.get("HEADCORE_CONFORMANCE_DIR")
    if not folder:
        pytest.skip("HEADCORE_CONFORMANCE_DIR is not set")
    return Path(folder).resolve()


def pytest_collection_modifyitems(items):
    for item in items:
        if "shared" in item.fixturenames:
            item.add_marker(pytest.mark.conformance)


@pytest.fixture
def command(capsys):
    """Runs `headcore` in this process, and returns its status, output and errors."""

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def real_heads(shared, tmp_path_factory):
    """Returns the folder of a data set made from the real heads, by its generator's arguments."""

    @functools.cache
    def make(*words):
        out = tmp_path_factory.mktemp(words[0])
        tool = shared / "tools/make_dataset.py"
        subprocess.run([sys.executable, "-B", tool, words[0], out, *words[1:]], check=True)
        return out

    return make


@pytest.fixture(scope="session")
def clean_now_set(tmp_path_factory):
    root = tmp_path_factory.mktemp("now_set")
    write_now_set(root, 2, 4, {"predictions": 1.5}, scan_vertices=6000, mesh_vertices=2500)
    return root


@pytest.fixture
def now_set(clean_now_set, tmp_path):
    """Two generated subjects with four images each, in the NoW layout, free to be altered."""
    return shutil.copytree(clean_now_set, tmp_path / "now")


@pytest.fixture
def pairs_set(now_set):
    """The same heads as a pairs file, with the label `light`."""
    rows = ["name,scan,scan_landmarks,mesh,mesh_landmarks,light"]
    for number, line in enumerate(
        (now_set / "dataset/imagepathsvalidation.txt").read_text().split()
    ):
        subject, stem = line.split("/")[0], f"predictions/{line[:-4]}"
        scan = f"dataset/scans/{subject}/scan.obj,dataset/scans_lmks_onlypp/{subject}/scan.pp"
        rows.append(f"item{number},{scan},{stem}.obj,{stem}.npy,{['day', 'night'][number % 2]}")
    (now_set / "pairs.csv").write_text("\n".join(rows) + "\n")
    return now_set / "pairs.csv"


@pytest.fixture
def long_set(pairs_set):
    """That pairs file with each row forty times."""
    header, *rows = pairs_set.read_text().splitlines()
    pairs_set.write_text("\n".join([header, *(f"{n}{row}" for n in range(40) for row in rows)]))
    return pairs_set
