"""Scoring one DAD-3DHeads image, by every metric that its prediction allows."""

from __future__ import annotations

from typing import Any

import numpy as np

from headcore.arrays import Floats
from headcore.io.flame import FLAME_VERTICES, Flame
from headcore.io.images import image_height
from headcore.kernels.neighbours import KDTree
from headcore.metrics import dad
from headcore.metrics.schemes import in_scheme
from headcore.protocols.base import Item, Outcome, Protocol
from headcore.protocols.dad import checks
from headcore.protocols.dad.fields import (
    MESH,
    PIXELS,
    ROTATION,
    SEVEN,
    Truth,
    members_of,
    read_prediction,
)
from headcore.protocols.scans.align import fit_landmarks
from headcore.protocols.scans.checks import gap_flags
from headcore.results.items import FLAGGED, OK, Items
from headcore.results.result import Scores

OFFICIAL_METRICS = ["pose_error", "nme_reprojection", "z5_accuracy", "chamfer"]
METRICS = [*OFFICIAL_METRICS, "z5_neighbours", "pose_error_degrees"]


class _Image:
    """One image's truth, and the scores and flags found so far."""

    def __init__(self, truth: Truth, flame: Flame, flags: list[str]) -> None:
        self.truth, self.flame, self.flags = truth, flame, flags
        self.model_view = truth.array("model_view_matrix", 4, 4)
        self.scores: Scores = {}

    def pose(self, predicted: Floats) -> None:
        true = dad.true_rotation(self.model_view)
        error = self.scores["pose_error"] = float(dad.pose_error(true, predicted))
        if checks.is_rotation(predicted):
            self.scores["pose_error_degrees"] = float(dad.pose_error_degrees(true, predicted))
            self.flags += checks.rotation_convention(true, predicted, error)
        else:
            self.flags.append(f"{ROTATION} is not a rotation, so it has no error in degrees")

    def pixels(self, predicted: Floats, landmarks: Floats) -> None:
        box = self.truth.array("bbox", 4)
        if min(box[2:]) <= 0:
            self.flags.append("no NME: the ground truth's head box has no area")
            return
        camera = self.truth.array("projection_matrix", 4, 4), self.truth.array("image_height")
        true = dad.image_points(landmarks, self.model_view, *camera)
        nme = self.scores["nme_reprojection"] = float(dad.nme_reprojection(true, predicted, box))
        self.flags += checks.pixel_convention(true, predicted, nme)

    def depth_order(self, predicted: Floats, true: Floats) -> None:
        if not checks.is_flame(predicted, self.flame.triangles):
            self.flags.append(
                f"no Z5: the {len(predicted)} points are not FLAME's vertices in order"
            )
            return
        self.scores["z5_accuracy"] = dad.z5_accuracy(true, predicted, self.flame.head)
        self.scores["z5_neighbours"] = dad.z5_neighbours(true, predicted, self.flame.head)
        self.flags += checks.depth_convention(self.scores["z5_accuracy"])

    def chamfer(self, predicted: Floats, seven: Floats, true: Floats, landmarks: Floats) -> None:
        true_seven = dad.camera_points(in_scheme(landmarks, 7), self.model_view)
        try:
            _, fit_flags = fit_landmarks(seven, true_seven, reflection=True)
        except ValueError as error:
            self.flags.append(f"no Chamfer: {error}")
            return
        tree = KDTree(predicted)
        self.flags += gap_flags(checks.landmark_gap(tree, seven), checks.ON_VERTICES) + fit_flags
        self.scores["chamfer"] = dad.chamfer_to_tree(true, true_seven, tree, seven, self.flame.face)


class DadProtocol(Protocol):
    """Items have the inputs prediction and truth; those of the raw data set also image and bbox."""

    name = "dad"
    metrics = METRICS

    def __init__(self, flame: Flame) -> None:
        self._flame = flame
        self.settings, self.method_settings = {"static_files": flame.digest()}, {}
        self.headline = METRICS

    def score(self, item: Item, prepared: Any) -> Outcome:
        given, faults = read_prediction(item.inputs["prediction"])
        members = members_of(item.inputs["truth"])
        if "image" in item.inputs and PIXELS in given:
            members = {
                **members,
                "bbox": item.inputs["bbox"].value,
                "image_height": image_height(item.inputs["image"]),
            }
        image = _Image(Truth(members), self._flame, faults)
        if ROTATION in given:
            image.pose(given[ROTATION])
        if PIXELS in given or MESH in given:
            vertices = image.truth.array("vertices", FLAME_VERTICES, 3)
            landmarks = self._flame.landmarks68(vertices)
        if PIXELS in given:
            image.pixels(given[PIXELS], landmarks)
        if MESH in given:
            in_camera = dad.camera_points(vertices, image.model_view)
            image.depth_order(given[MESH], in_camera)
            if SEVEN in given:
                image.chamfer(given[MESH], given[SEVEN], in_camera, landmarks)
        if (MESH in given) != (SEVEN in given):
            image.flags.append(f"no Chamfer: it needs both {MESH} and {SEVEN}")
        if not image.scores:
            return Outcome.failed("; ".join(image.flags))
        return Outcome.scored(image.scores, image.flags)

    def review(self, items: Items) -> None:
        """Flag items that lack a metric which others have, and rank by a metric that exists."""
        present = [name for name in METRICS if not np.isnan(items.metrics[name]).all()]
        for row in items.scored():
            lacking = [name for name in present if np.isnan(items.metrics[name][row])]
            if lacking and items.statuses[row] == OK:
                items.statuses[row] = FLAGGED
                items.problems[row] = (
                    f"no {', '.join(lacking)}: it lacks keys that other items have"
                )
        self.headline = sorted(present or METRICS, key=lambda name: name.startswith("z5"))
