"""Fast, exact scoring of 3D head reconstructions, head pose and facial landmarks.

Names are imported on first use, which keeps ``import headcore`` and every command quick to start.
"""

from importlib import import_module
from typing import Any

from headcore._version import __version__

# __init__.pyi repeats this table for type checkers, and a test keeps the two equal.
_NAMES = {
    "_core": "set_simd_target simd_target simd_targets",
    "evaluate.dad": "evaluate_dad",
    "evaluate.fg2018": "evaluate_fg2018",
    "evaluate.landmarks": "evaluate_landmarks",
    "evaluate.now": "evaluate_now",
    "evaluate.pose": "evaluate_pose",
    "evaluate.scans": "evaluate_scans",
    "evaluate.sequences": "evaluate_sequences",
    "evaluate.submissions": "check_dad check_now",
    "io.files": "FileError",
    "io.flame": "Flame",
    "io.landmarks": "read_landmarks",
    "io.meshes": "read_mesh write_mesh",
    "kernels.alignment": "Similarity refine umeyama",
    "kernels.depth_order": "z_accuracy",
    "kernels.neighbours": "KDTree",
    "kernels.sorted_points": "SortedPoints",
    "kernels.surface": "MeshIndex surface_distance",
    "landmarking.lift": "lift_landmarks",
    "landmarking.model": "LandmarkModel",
    "mesh": "Mesh",
    "metrics.point_sets": "chamfer",
    "protocols.now": "NowScan",
    "protocols.scans.pipeline": "PreparedScan",
    "protocols.scans.settings": "ScanSettings",
    "report.page": "write_report",
    "results.compare": "compare",
    "results.result": "Result load_result",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}
_PACKAGES = ("reference", "synthetic")

__all__ = ["__version__", *sorted(_MODULES)]


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"headcore.{name}")
    if name not in _MODULES:
        raise AttributeError(f"module 'headcore' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"headcore.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
