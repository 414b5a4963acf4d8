"""Checking a submission for a hidden test set, where there is no ground truth to score against."""

from __future__ import annotations

from typing import Any

import numpy as np

from headcore.arrays import Floats
from headcore.io.flame import FLAME_VERTICES, Flame
from headcore.kernels.neighbours import KDTree
from headcore.kernels.surface import MeshIndex
from headcore.metrics.schemes import in_scheme
from headcore.protocols.base import Item, Outcome, Protocol
from headcore.protocols.dad import checks as dad_checks
from headcore.protocols.dad.fields import MESH, PIXELS, ROTATION, SEVEN, read_prediction
from headcore.protocols.scans import align, checks
from headcore.protocols.scans.pipeline import load_prediction
from headcore.protocols.scans.settings import ScanSettings

# The seven landmarks of a usual adult in mm: x to the subject's left, y up, z out of the face.
USUAL_FACE = np.array(
    [
        (-45, 45, -31),
        (-17, 45, -24),
        (17, 45, -24),
        (45, 45, -31),
        (0, 0, 0),
        (-26, -21, -14),
        (26, -21, -14),
    ],
    float,
)
UPSIDE_DOWN = 0.5  # how far the crown must point down the image, as a cosine


class NowCheck(Protocol):
    """Holds each prediction to its own landmarks, and those to a usual face."""

    name = "now-check"

    def __init__(self, choices: ScanSettings) -> None:
        self._choices = choices
        self.settings = {"metrical": choices.align == "rigid"}
        self.method_settings = choices.of_method()
        self.metrics = self.headline = ["landmark_gap"]

    def score(self, item: Item, prepared: Any) -> Outcome:
        mesh, landmarks = load_prediction(
            item.inputs["mesh"], item.inputs["mesh_landmarks"], self._choices
        )
        seven = in_scheme(np.asarray(landmarks), 7)
        gap = checks.landmark_gap(seven, MeshIndex(mesh))
        fit, flags = align.fit_landmarks(seven, USUAL_FACE, reflection=True)
        if self._choices.align == "rigid":
            flags += checks.declared_unit(fit.scale, self._choices.mesh_millimetres, "a usual face")
        return Outcome.scored({"landmark_gap": gap}, checks.gap_flags(gap) + flags)


def _outside_box(pixels: Floats, box: Any) -> bool:
    """Whether 2D landmarks are too far from the head box, or too small, to be image pixels."""
    x, y, width, height = box
    centre, size = pixels.mean(0), np.ptp(pixels, axis=0).max() / max(width, height, 1)
    return not (x <= centre[0] <= x + width and y <= centre[1] <= y + height and 0.2 < size < 1.5)


class DadCheck(Protocol):
    """Holds each prediction's arrays to each other, and to the head box if that is known."""

    name = "dad-check"

    def __init__(self, flame: Flame | None) -> None:
        self._flame = flame
        self.settings, self.method_settings = {}, {}
        self.metrics = self.headline = ["landmark_gap"]

    def score(self, item: Item, prepared: Any) -> Outcome:
        given, flags = read_prediction(item.inputs["prediction"])
        if flags:
            return Outcome.failed("; ".join(flags))
        scores = {}
        if absent := [key for key in (ROTATION, PIXELS, MESH, SEVEN) if key not in given]:
            flags.append(f"it has no {', '.join(absent)}, so not every metric can be scored")
        if ROTATION in given and not dad_checks.is_rotation(given[ROTATION]):
            flags.append(f"{ROTATION} is not a rotation")
        elif ROTATION in given and given[ROTATION][1, 1] > UPSIDE_DOWN:
            flags.append(
                f"{ROTATION} shows an upside-down head, and would fit as {dad_checks.Y_UP}"
            )
        if PIXELS in given and np.ptp(given[PIXELS]) < 3:
            flags.append(f"{PIXELS} span under 3 pixels; give pixels of the whole image")
        elif (
            PIXELS in given
            and "bbox" in item.inputs
            and _outside_box(given[PIXELS], item.inputs["bbox"].value)
        ):
            flags.append(f"{PIXELS} miss the head box; if they are crop pixels, map them back")
        if MESH in given and not self._is_flame(given[MESH]):
            flags.append(f"no Z5: the {len(given[MESH])} points are not FLAME's vertices in order")
        if SEVEN in given:
            fit, fit_flags = align.fit_landmarks(given[SEVEN], USUAL_FACE, reflection=True)
            flags += fit_flags
            if fit.rotation[1, 1] > UPSIDE_DOWN:
                flags.append(
                    f"{SEVEN} show an upside-down head, and would fit as {dad_checks.Y_UP}"
                )
        if SEVEN in given and MESH in given:
            scores["landmark_gap"] = dad_checks.landmark_gap(KDTree(given[MESH]), given[SEVEN])
            flags += checks.gap_flags(scores["landmark_gap"], dad_checks.ON_VERTICES)
        return Outcome.scored(scores, flags)

    def _is_flame(self, vertices: Floats) -> bool:
        if self._flame is None:
            return len(vertices) == FLAME_VERTICES
        return dad_checks.is_flame(vertices, self._flame.triangles)
