import os
from pathlib import Path

import pytest
from hypothesis import settings

import headcore as hc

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
