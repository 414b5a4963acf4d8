"""The landmark schemes that scan benchmarks use: 68 iBUG points, their inner 51, and seven."""

from __future__ import annotations

from headcore.arrays import Floats

SEVEN_OF_68 = (36, 39, 42, 45, 33, 48, 54)
"""The eye corners from the subject's right, the bottom of the nose, and the mouth corners."""

JAW_POINTS = 17
NOSE_TIP = {68: 30, 51: 30 - JAW_POINTS}
SCHEMES = (7, 51, 68)


def in_scheme(landmarks: Floats, count: int) -> Floats:
    """Return the `count` points, 7, 51 or 68, that lie within a scheme at least as large."""
    given = landmarks.shape[-2]
    if given == count:
        return landmarks
    if given not in SCHEMES or given < count:
        wanted = " or ".join(str(size) for size in SCHEMES if size >= count)
        raise ValueError(f"there are {given} landmarks, where {wanted} are needed")
    rows = SEVEN_OF_68 if count == 7 else range(JAW_POINTS, 68)
    return landmarks[..., [row - (68 - given) for row in rows], :]
