"""Generated heads, for the demo, the tests and the benchmarks.

A head is an ellipsoid that is pushed out into a nose, brows, eye sockets, lips, a chin and ears.
Lengths are millimetres; x runs to the subject's left, y up and z out of the face.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from headcore.arrays import Floats
from headcore.kernels.alignment import Similarity
from headcore.mesh import Mesh

_RADII = np.array([76.0, 116.0, 92.0])

# Bumps towards the viewer: x (mirrored if not 0), y, width, height, depth.
_FEATURES = np.array(
    [
        (0, 13, 7, 15, 7),  # bridge of the nose
        (0, -8, 8, 13, 15),  # its ridge
        (0, -17, 8, 6.5, 10),  # its tip
        (12, -20, 6, 5, 7),  # its wings
        (30, 37, 20, 7, 7),  # brows
        (31, 21, 17, 10, -7),  # eye sockets
        (32, 20, 10, 5.5, 6),  # eyes
        (45, -6, 17, 17, 7),  # cheeks
        (0, -44, 26, 19, 8),  # muzzle
        (0, -40, 17, 3.6, 4.5),  # upper lip
        (0, -45, 21, 1.8, -3),  # between the lips
        (0, -50, 15, 4, 5.5),  # lower lip
        (0, -79, 22, 15, 24),  # chin
        (32, -66, 20, 20, 9),  # jaw
    ]
)

# Moves of the skin round a place: x (mirrored), y, reach, then the move outwards, up and forwards.
_EXPRESSIONS = {
    "neutral": [],
    "happy": [(26, -45, 16, 6, 6, -3), (42, -8, 18, 1, 3, 2)],
    "sad": [(26, -45, 14, 0, -5, 0), (15, 36, 12, -1, 4, 0)],
    "surprised": [(0, -68, 24, 0, -12, -3), (30, 38, 18, 0, 6, 0)],
    "angry": [(16, 36, 14, -3, -4, 1), (26, -45, 12, -3, 0, 1)],
    "disgusted": [(12, -30, 14, 1, 5, 1), (16, 36, 14, -1, -3, 0)],
    "afraid": [(26, -47, 14, 5, -3, -2), (0, -64, 20, 0, -5, -1), (20, 38, 16, -1, 4, 0)],
}
EXPRESSIONS = tuple(_EXPRESSIONS)


def _ring(x: float, y: float, width: float, height: float, degrees: list[int]) -> Floats:
    angles = np.radians(degrees)
    return np.column_stack([x - width * np.cos(angles), y + height * np.sin(angles)])


def _landmark_sites() -> Floats:
    """Return where the 68 iBUG points lie on the ellipsoid."""
    eye, brow = [0, 60, 120, 180, 240, 300], [20, 55, 90, 125, 160]
    flat = np.vstack(
        [
            _ring(0, 14, 73, 104, np.linspace(0, -180, 17).tolist()),
            _ring(-32, 33, 22, 7, brow),
            _ring(32, 33, 22, 7, brow),
            [
                (0, 21),
                (0, 8),
                (0, -4),
                (0, -16),
                (-13, -25),
                (-7, -26),
                (0, -27),
                (7, -26),
                (13, -25),
            ],
            _ring(-31, 20, 14, 5, eye),
            _ring(31, 20, 14, 5, eye),
            _ring(0, -45, 25, 9, list(range(0, 360, 30))),
            _ring(0, -45, 19, 1.5, list(range(0, 360, 45))),
        ]
    )
    depth = np.sqrt(np.maximum(1 - ((flat / _RADII[:2]) ** 2).sum(1), 0))
    return np.column_stack([flat, _RADII[2] * depth])


def _bump(points: Floats, x: float, y: float, width: float, height: float) -> Floats:
    across = np.abs(points[:, 0]) - x if x > 2 * width else points[:, 0] - x
    shape = np.exp(-((across / width) ** 2))
    if 0 < x <= 2 * width:  # near the middle, both halves count
        shape += np.exp(-(((points[:, 0] + x) / width) ** 2))
    front = np.clip(points[:, 2] / 30, 0, 1)
    bump: Floats = shape * np.exp(-(((points[:, 1] - y) / height) ** 2)) * front
    return bump


@dataclass(frozen=True)
class Head:
    """One smooth head, from which meshes of any density and their landmarks are taken."""

    size: Floats = field(default_factory=lambda: np.ones(3))
    features: Floats = field(default_factory=lambda: np.ones(len(_FEATURES)))
    waves: Floats = field(default_factory=lambda: np.zeros((0, 7)))
    """Smooth ripples: a wave vector, a phase and an amplitude vector each."""
    expression: str = "neutral"
    strength: float = 1.0

    @classmethod
    def random(cls, rng: np.random.Generator) -> Head:
        """Return a new person."""
        return cls(rng.normal(1, 0.035, 3), rng.normal(1, 0.14, len(_FEATURES))).rippled(rng, 1.2)

    def rippled(self, rng: np.random.Generator, millimetres: float) -> Head:
        """Return this head with a smooth error of about that size along each axis."""
        waves = [rng.normal(0, 1 / 30, (8, 3)), rng.uniform(0, 2 * np.pi, (8, 1))]
        added = np.hstack([*waves, rng.normal(0, millimetres / 2, (8, 3))])
        return replace(self, waves=np.vstack([self.waves, added]))

    def showing(self, expression: str, strength: float = 1.0) -> Head:
        """Return this head with one of EXPRESSIONS."""
        return replace(self, expression=expression, strength=strength)

    def _skin(self, sites: Floats) -> Floats:
        points = sites.copy()
        for (x, y, width, height, depth), factor in zip(_FEATURES, self.features, strict=True):
            points[:, 2] += factor * depth * _bump(sites, x, y, width, height)
        ears = np.exp(-(((sites[:, 1] - 4) / 20) ** 4) - ((sites[:, 2] + 4) / 9) ** 2)
        points[:, 0] *= 1 + 0.13 * ears - 0.1 * np.clip(-sites[:, 1] / 100, 0, 1) ** 2
        for x, y, reach, out, up, forwards in _EXPRESSIONS[self.expression]:
            weight = self.strength * _bump(sites, x, y, reach, reach)
            points[:, 0] += weight * out * np.tanh(sites[:, 0] / 10)
            points[:, 1:] += weight[:, None] * [up, forwards]
        for wave in self.waves:
            points += np.sin((sites * wave[:3]).sum(1) + wave[3])[:, None] * wave[4:]
        return points * self.size

    def landmarks(self) -> Floats:
        """Return the 68 iBUG points."""
        return self._skin(_landmark_sites())

    def mesh(self, vertices: int = 5000) -> Mesh:
        """Return a mesh of about that many vertices, densest on the face and open at the neck."""
        side = max(round(vertices**0.5), 4)
        around, up = np.linspace(-1, 1, side, endpoint=False), np.linspace(-1, 1, side)
        azimuth, elevation = np.meshgrid(
            np.pi * (0.45 * around + 0.55 * around**3), 0.08 * up**2 + 0.8 * up + 0.68 * up**3
        )
        ring = np.cos(elevation)
        sphere = np.stack([ring * np.sin(azimuth), np.sin(elevation), ring * np.cos(azimuth)], -1)
        here = np.arange(side * (side - 1)).reshape(side - 1, side)
        beside = np.roll(here, -1, 1)
        faces = np.stack([here, beside, beside + side, here, beside + side, here + side], -1)
        return Mesh(self._skin(sphere.reshape(-1, 3) * _RADII), faces.reshape(-1, 3))


def random_pose(
    rng: np.random.Generator, degrees: float, shift: float, scale: float = 1
) -> Similarity:
    """Return a turn of about `degrees` round each axis, and a move of about `shift` along each."""
    turn = np.cross(np.eye(3), rng.normal(0, np.radians(degrees) / 2, 3))
    rotation = np.linalg.solve(np.eye(3) - turn, np.eye(3) + turn)
    return Similarity(scale, rotation, rng.normal(0, shift, 3))


def scan_of(head: Head, rng: np.random.Generator, vertices: int = 40_000) -> tuple[Mesh, Floats]:
    """Return a noisy scan in a scanner's frame, in millimetres, with its 68 landmarks."""
    mesh, pose = head.mesh(vertices), random_pose(rng, 8, 20)
    noisy = pose.apply(mesh.vertices) + rng.normal(0, 0.05, mesh.vertices.shape)
    return Mesh(noisy, mesh.faces), pose.apply(head.landmarks())


def prediction_of(
    head: Head, rng: np.random.Generator, error: float = 1.5, vertices: int = 5000
) -> tuple[Mesh, Floats]:
    """Return a reconstruction in a frame of its own, in metres, with its 68 landmarks."""
    blurred = head.features + rng.normal(0, error / 14, len(_FEATURES))
    guess = replace(head, features=blurred).rippled(rng, error)
    mesh, pose = guess.mesh(vertices), random_pose(rng, 15, 0.01, rng.normal(1, 0.015) / 1000)
    return Mesh(pose.apply(mesh.vertices), mesh.faces), pose.apply(guess.landmarks())
