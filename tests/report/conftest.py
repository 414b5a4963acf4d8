import pytest

import headcore as hc
from headcore.cli import main
from headcore.demo_data import METHODS, write_now_set


@pytest.fixture(scope="session")
def now_runs(tmp_path_factory):
    """Two methods' results folders on a small NoW set, each with its official file beside it."""
    root = tmp_path_factory.mktemp("now runs")
    write_now_set(root, subjects=4, images=3, scan_vertices=4000, mesh_vertices=1600)
    for method in METHODS:
        words = [f"--dataset_folder={root / 'dataset'}", f"--predicted_mesh_folder={root / method}"]
        assert main(["now", *words, "--quiet"]) == 0
    return [root / method / "results" / "RECON" for method in METHODS]


@pytest.fixture
def now_results(now_runs):
    return [hc.load_result(folder) for folder in now_runs]
