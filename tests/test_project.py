"""Rules about the source itself."""

import ast
import doctest
import importlib
from pathlib import Path

import pytest

import headcore as hc

PACKAGE = Path(hc.__file__).parent
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): path
    for path in sorted(PACKAGE.rglob("*.py"))
}

# Each part may import only those after it.
LAYERS = """__main__ cli demo_data compat evaluate batch protocols report landmarking results io
    synthetic reference metrics kernels mesh_tools mesh arrays units _core _version""".split()  # noqa: SIM905


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("headcore."))


@pytest.mark.parametrize("module", [name for name in MODULES if name != "__init__"])
def test_imports_run_one_way(module):
    part = module.split(".")[0]
    allowed = set(LAYERS[LAYERS.index(part) :]) - {"reference"} | {part}
    allowed -= {"report"} if part not in ("cli", "report") else set()
    assert set(imported_parts(MODULES[module])) <= allowed


def test_the_stub_lists_the_public_names():
    lines = ast.parse((PACKAGE / "__init__.pyi").read_text()).body
    listed = {alias.name: line.module for line in lines for alias in line.names}
    assert set(listed) == set(hc.__all__)
    assert all(
        getattr(hc, name) is getattr(importlib.import_module(m), name) for name, m in listed.items()
    )
    assert (PACKAGE / "py.typed").exists()


@pytest.mark.parametrize(
    "module", [name for name, path in MODULES.items() if ">>>" in path.read_text("utf-8")]
)
def test_docstring_examples(module):
    outcome = doctest.testmod(importlib.import_module(f"headcore.{module}"))
    assert (outcome.failed, outcome.attempted > 0) == (0, True)
