"""Every choice that the scan pipeline offers."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from headcore.arrays import as_floats
from headcore.io.files import is_path
from headcore.io.vertex_sets import digest, embedding, read_mask
from headcore.units import MILLIMETRES

MAX_REGIONS = 64

CHOICES: dict[str, tuple[str, ...]] = {
    "crop": ("none", "sphere", "radius", "mask"),
    "align": ("none", "rigid", "similarity"),
    "landmarks": ("seven", "all"),
    "refine": ("none", "rigid", "similarity"),
    "direction": ("scan-to-mesh", "mesh-to-scan", "both"),
    "to": ("surface", "vertex", "index"),
    "regions_on": ("mesh", "scan"),
    "scan_unit": tuple(MILLIMETRES),
    "mesh_unit": tuple(MILLIMETRES),
}

# A setting that means something only beside another: the other, and the values that it must have.
_NEEDS = {
    "crop_factor": ("crop", ("sphere",)),
    "crop_radius": ("crop", ("radius",)),
    "crop_landmark": ("crop", ("radius",)),
    "crop_mask": ("crop", ("mask",)),
    "reflection": ("align", (None, "rigid", "similarity")),
    "landmarks": ("align", (None, "rigid", "similarity")),
    "landmark_indices": ("align", (None, "rigid", "similarity")),
    "trim": ("refine", ("rigid", "similarity")),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class ScanSettings:
    """How predictions are scored against scans. Lengths and results are in millimetres."""

    crop: Literal["none", "sphere", "radius", "mask"] = "none"
    """Which part of the scan counts: all, the landmark sphere, a fixed ball, or `crop_mask`."""
    crop_factor: float = 1.4
    """The size of the landmark sphere: 1.4 in NoW, 1.2 in FG2018."""
    crop_radius: float = 95.0
    crop_landmark: int | None = None
    """The ball's centre, as a row of the scan's landmarks. By default the nose tip of 51 or 68."""
    crop_mask: Any = None
    """The scan's vertices to keep: an array, a file, or a folder with a file named as each scan."""

    align: Literal["none", "rigid", "similarity"] | None = None
    """The fit by landmarks. By default a similarity if predictions have landmarks, else none."""
    reflection: bool = False
    """Whether that fit may mirror the prediction."""
    landmarks: Literal["seven", "all"] = "seven"
    """Of 51 or 68 landmarks, fit NoW's seven or all that both sides have."""
    refine: Literal["none", "rigid", "similarity"] = "none"
    """The scan-to-surface refinement that follows."""
    trim: float = 0.0
    """The share of farthest scan points that the refinement ignores. They are still measured."""
    now_rules: bool = False
    """Round landmarks to float32 and start a rigid fit where the official NoW tool does."""

    direction: Literal["scan-to-mesh", "mesh-to-scan", "both"] = "scan-to-mesh"
    to: Literal["surface", "vertex", "index"] = "surface"
    """Measure to the other's surface, its nearest vertex, or its vertex of the same index."""

    percentiles: Sequence[float] = ()
    thresholds: Sequence[float] = ()
    """Distances at which to give precision, recall and F-score."""
    normals: bool = False
    """Whether to give normal consistency."""
    regions: Mapping[str, Any] = field(default_factory=dict)
    """Vertex masks by name, each an array or a file."""
    regions_on: Literal["mesh", "scan"] = "mesh"
    """Whose vertices those masks index."""

    scan_unit: Literal["m", "cm", "mm"] = "mm"
    mesh_unit: Literal["m", "cm", "mm"] | None = None
    """By default the scan's. A similarity fit by landmarks does not need it."""
    landmark_indices: Any = None
    """The predictions' landmarks as places on their one topology, in place of landmark files."""
    clean_mesh: bool = False
    """Drop predicted triangles that have exactly no area, as the official NoW tool can."""

    def __post_init__(self) -> None:
        for name in ("percentiles", "thresholds"):
            self.__dict__[name] = tuple(
                sorted(set(as_floats(getattr(self, name), name).ravel().tolist()))
            )
        for name, choices in CHOICES.items():
            if getattr(self, name) not in (*choices, getattr(ScanSettings, name)):
                raise ValueError(
                    f"{name} must be one of {', '.join(choices)}; got {getattr(self, name)!r}"
                )
        for name, (other, values) in _NEEDS.items():
            value, default = getattr(self, name), getattr(ScanSettings, name)
            given = value is not None if default is None else value != default
            if given and getattr(self, other) not in values:
                raise ValueError(
                    f"{name} has no effect unless {other} is {' or '.join(filter(None, values))}"
                )
        if not all(
            0 < v < math.inf for v in (self.crop_factor, self.crop_radius, *self.thresholds)
        ):
            raise ValueError("crop_factor, crop_radius and thresholds must be above 0")
        if not (0 <= self.trim < 1 and all(0 <= value <= 100 for value in self.percentiles)):
            raise ValueError("trim must be a share from 0 to under 1, and percentiles 0 to 100")
        if self.crop == "mask" and self.crop_mask is None:
            raise ValueError("crop is 'mask', so it needs crop_mask")
        if len(self.regions) > MAX_REGIONS or not all(
            re.fullmatch(r"[^:\n]+", n) for n in self.regions
        ):
            raise ValueError(f"give at most {MAX_REGIONS} regions, with no colon in their names")

        # Files are read here, once.
        read: dict[str, Any] = {
            "regions": {name: read_mask(self.regions[name]) for name in sorted(self.regions)},
        }
        if self.landmark_indices is not None:
            read["landmark_indices"] = embedding(self.landmark_indices)
        if is_path(self.crop_mask) and Path(self.crop_mask).is_dir():
            read["crop_mask"] = Path(self.crop_mask).absolute()
        elif self.crop_mask is not None:
            read["crop_mask"] = read_mask(self.crop_mask)
        self.__dict__.update(read)

    @property
    def mesh_millimetres(self) -> float:
        """Millimetres per unit of the prediction."""
        return MILLIMETRES[self.mesh_unit or self.scan_unit]

    @property
    def measures_scan(self) -> bool:
        """Whether distances from the scan's points are needed."""
        return self.direction != "mesh-to-scan" or bool(self.thresholds)

    @property
    def measures_mesh(self) -> bool:
        """Whether distances from the prediction's vertices are needed."""
        return self.direction != "scan-to-mesh" or bool(self.thresholds)

    def of_protocol(self) -> dict[str, Any]:
        """Return the settings that move a number and that comparable runs must share."""
        always = ["crop", "align", "refine", "direction", "to", "scan_unit"]
        needed = [
            name for name, (other, values) in _NEEDS.items() if getattr(self, other) in values
        ]
        used = [
            n for n in ("now_rules", "percentiles", "thresholds", "normals") if getattr(self, n)
        ]
        chosen = {*always, *needed, *used, *(["regions", "regions_on"] if self.regions else [])}
        values = {n: getattr(self, n) for n in self.__dataclass_fields__ if n in chosen}
        values.pop("landmark_indices", None)
        for name in values.keys() & {"percentiles", "thresholds"}:
            values[name] = list(values[name])
        for name in values.keys() & {"crop_factor", "crop_radius", "trim"}:
            values[name] = float(values[name])
        if self.regions:
            values["regions"] = {name: digest(mask.indices) for name, mask in self.regions.items()}
        if self.crop == "mask":
            values["crop_mask"] = (
                "per-scan" if isinstance(self.crop_mask, Path) else digest(self.crop_mask.indices)
            )
        return values

    def of_method(self) -> dict[str, Any]:
        """Return the settings that describe one method's files."""
        values: dict[str, Any] = {"clean_mesh": True} if self.clean_mesh else {}
        if self.align != "similarity":
            values["mesh_unit"] = self.mesh_unit or self.scan_unit
        if (places := self.landmark_indices) is not None:
            values["landmark_indices"] = digest(places.indices, places.weights)
        return values
