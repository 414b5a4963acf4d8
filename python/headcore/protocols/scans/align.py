"""The first placing of a prediction on its scan, by landmarks."""

from __future__ import annotations

import math

from headcore.arrays import Floats
from headcore.kernels.alignment import Similarity, determinant, umeyama
from headcore.metrics.schemes import SCHEMES, in_scheme
from headcore.protocols.scans import checks
from headcore.protocols.scans.settings import ScanSettings

OFFICIAL_START_REACH = 10.0  # mm


def corresponding(predicted: Floats, true: Floats, settings: ScanSettings) -> tuple[Floats, Floats]:
    """Return the landmarks to fit, from sets that may be in different schemes."""
    counts = {len(predicted), len(true)}
    if counts <= set(SCHEMES):
        count = 7 if settings.landmarks == "seven" else min(counts)
        return in_scheme(predicted, count), in_scheme(true, count)
    if len(counts) > 1:
        raise ValueError(
            f"the prediction has {len(predicted)} landmarks and the scan {len(true)}; give 7, 51 "
            "or 68 for each, or the same points for both"
        )
    return predicted, true


def is_mirror(transform: Similarity) -> bool:
    """Whether a transform turns left into right."""
    return determinant(transform.rotation) < 0


def fit_landmarks(
    predicted: Floats, true: Floats, reflection: bool
) -> tuple[Similarity, list[str]]:
    """Return the similarity that takes corresponding landmarks to the scan's, and its flags."""
    try:
        free = umeyama(predicted, true, reflection=True)
        mirrored = is_mirror(free)
        fit = umeyama(predicted, true) if mirrored and not reflection else free
    except ValueError as error:
        raise ValueError(f"the landmarks cannot be fitted: {error}") from None
    flags = checks.fit_residual(free.apply(predicted), true)
    if mirrored:
        treatment = "it was mirrored back" if reflection else "it was scored as it is"
        flags.append(
            "mirrored: the mesh is a mirror image, or its left and right landmarks are swapped; "
            + treatment
        )
    return fit, flags


def at_declared_size(
    fit: Similarity, predicted: Floats, settings: ScanSettings
) -> tuple[Similarity, list[str]]:
    """Return the rigid counterpart of a fit, which keeps the prediction's size, and its flags."""
    unit = settings.mesh_millimetres
    flags = checks.declared_unit(fit.scale, unit)
    # NoW's tool keeps the translation that it made for the fitted scale, which misplaces the face
    # by the size error times the face's distance from the prediction's origin.
    slip = (unit - fit.scale) * (fit.rotation @ predicted.mean(0))
    if settings.now_rules and math.hypot(*slip) <= OFFICIAL_START_REACH:
        return Similarity(unit, fit.rotation, fit.translation), flags
    if settings.now_rules:
        flags.append(
            f"the official start lies {math.hypot(*slip):.0f} mm off, as the prediction's origin "
            "is far from the face; the centred fit was used"
        )
    return Similarity(unit, fit.rotation, fit.translation - slip), flags
