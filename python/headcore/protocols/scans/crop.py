"""Which part of a scan is scored."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from headcore.arrays import Floats, Ints
from headcore.metrics.schemes import NOSE_TIP, in_scheme
from headcore.protocols.scans.settings import ScanSettings


class Ball(NamedTuple):
    """A solid sphere."""

    centre: Floats
    radius: float

    def holds(self, points: Floats) -> Ints:
        """Return the rows of the points inside or on it."""
        x, y, z = (np.square(points[:, axis] - self.centre[axis]) for axis in range(3))
        x += y
        x += z
        return np.flatnonzero(np.sqrt(x, out=x) <= self.radius)


def landmark_sphere(seven: Floats, factor: float, single_precision: bool) -> Ball:
    """Return the sphere of NoW and FG2018, which is centred on the nose and sized by the face.

    NoW's tool works partly in float32, and that decides borderline vertices. With
    `single_precision` each step is rounded as it is there.
    """
    real = np.float32 if single_precision else np.float64
    points = seven.astype(real)
    bridge = (points[1] + points[2]) / real(2)
    centre = points[4] + real(0.3) * (bridge - points[4])
    spans = np.square([points[0] - points[3], bridge - points[4]])
    eyes, nose = np.sqrt(spans.sum(1, dtype=np.float64).astype(real))
    return Ball(centre.astype(np.float64), factor * float(eyes + nose) / 2)


def crop_ball(landmarks: Floats, settings: ScanSettings) -> Ball:
    """Return the ball of a crop by landmarks."""
    if settings.crop == "sphere":
        return landmark_sphere(in_scheme(landmarks, 7), settings.crop_factor, settings.now_rules)
    count = len(landmarks)
    row = (
        (NOSE_TIP | {1: 0}).get(count) if settings.crop_landmark is None else settings.crop_landmark
    )
    if row is None or not 0 <= row < count:
        raise ValueError(
            f"say which of the scan's {count} landmarks, from 0, is the centre (--crop-landmark); "
            "only 51 or 68 have a known nose tip"
        )
    return Ball(landmarks[row], settings.crop_radius)
