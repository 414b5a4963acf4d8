"""Pose, landmark and sequence metrics, beside vectorised numpy and SciPy."""

from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

import headcore as hc
from harness import Row
from headcore.metrics import landmarks, pose, rotations, sequences
from headcore.synthetic import Head

SIZES = {1_000: 1, 1_000_000: 2}  # items, and the ratio wanted


def scipy_rotations(poses):
    if poses.ndim == 3:
        return Rotation.from_matrix(poses)
    return Rotation.from_euler("XYZ", -poses[:, [1, 0, 2]], degrees=True)


def numpy_matrices(poses):
    if poses.ndim == 3:
        left, _, right = np.linalg.svd(poses)
        return left @ right
    radians = np.radians(poses.T)
    (sy, sp, sr), (cy, cp, cr) = np.sin(radians), np.cos(radians)
    entries = [
        *(cy * cr, cy * sr, -sy),
        *(sp * sy * cr - cp * sr, sp * sy * sr + cp * cr, sp * cy),
        *(cp * sy * cr + sp * sr, cp * sy * sr - sp * cr, cp * cy),
    ]
    return np.stack(entries, 1).reshape(-1, 3, 3)


def numpy_geodesic(truth, guess):
    trace = np.einsum("nij,nij->n", numpy_matrices(truth), numpy_matrices(guess))
    return np.degrees(np.arccos(np.clip((trace - 1) / 2, -1, 1)))


def scipy_geodesic(truth, guess):
    return np.degrees((scipy_rotations(guess) * scipy_rotations(truth).inv()).magnitude())


def numpy_mae(truth, guess):
    return np.abs((guess - truth + 180) % 360 - 180)


def numpy_frobenius(truth, guess):
    gaps = numpy_matrices(guess) - numpy_matrices(truth)
    return np.sqrt(np.einsum("nij,nij->n", gaps, gaps))


def numpy_maev(truth, guess):
    cosines = np.einsum("nij,nij->nj", numpy_matrices(truth), numpy_matrices(guess))
    return np.degrees(np.arccos(np.clip(cosines, -1, 1))).mean(1)


def scipy_offset(truth, guess):
    offsets = scipy_rotations(guess) * scipy_rotations(truth).inv()
    offsets = offsets[offsets.magnitude() < np.pi / 2]
    mean = offsets.mean()
    while np.linalg.norm(step := (mean.inv() * offsets).as_rotvec().mean(0)) > 1e-12:
        mean = mean * Rotation.from_rotvec(step)
    return mean.as_matrix()


def lengths(vectors):
    return np.sqrt(np.einsum("...a,...a->...", vectors, vectors))


def numpy_nme(truth, guess, normaliser):
    if normaliser == "box":
        x, y = truth[..., 0], truth[..., 1]
        sizes = np.sqrt(np.ptp(x, 1) * np.ptp(y, 1))
    elif normaliser == "inter-pupil":
        sizes = lengths(truth[:, 36:42].mean(1) - truth[:, 42:48].mean(1))
    else:
        sizes = lengths(truth[:, 36] - truth[:, 45])
    return 100 * lengths(guess - truth).mean(1) / sizes


def numpy_sequence(truth, guess, lips, upper, neutral):
    gaps = guess - truth
    squares = np.einsum("tva,tva->tv", gaps, gaps)
    worst = squares[:, lips].max(1)
    moves = (each[:, upper] - neutral[upper] for each in (truth, guess))
    spreads = [np.einsum("tva,tva->tv", each, each).std(0).mean() for each in moves]
    return {
        "mve": np.sqrt(squares).mean(),
        "mve_squared": squares.mean(),
        "lve_squared": worst.mean(),
        "lve_unsquared": np.sqrt(worst).mean(),
        "fdd": spreads[0] - spreads[1],
        "fdd_abs": abs(spreads[0] - spreads[1]),
        "acceleration_error": lengths(np.diff(gaps, 2, axis=0)).mean(),
    }


def numpy_denoise(model, shapes):
    centres = shapes.mean(1, keepdims=True)
    centred = shapes - centres
    left, values, right = np.linalg.svd(centred.swapaxes(1, 2) @ model.template)
    signs = np.sign(np.linalg.det(left @ right))
    left[..., 2] *= signs[:, None]
    values[:, 2] *= signs
    scales = (values.sum(1) / np.einsum("nka,nka->n", centred, centred))[:, None, None]
    turns = left @ right
    flat = (centred @ (scales * turns) - model.mean).reshape(len(shapes), -1)
    rebuilt = (flat @ model.components.T @ model.components).reshape(shapes.shape) + model.mean
    return rebuilt @ (turns.swapaxes(1, 2) / scales) + centres


def checked(group, job, target, ours, peers, *arguments):
    """Return a row, having seen on a few items that every side does the same job."""
    few = [each[:50] if isinstance(each, np.ndarray) else each for each in arguments]
    for peer in peers.values():
        np.testing.assert_allclose(ours(*few), peer(*few), atol=1e-6)
    calls = {name: partial(peer, *arguments) for name, peer in peers.items()}
    return Row(group, job, partial(ours, *arguments), calls, target)


def pose_rows(count, target, rng):
    truth = rng.uniform(-80, 80, (count, 3))
    guess = truth + rng.normal(1, 5, (count, 3))
    geodesic = {"numpy": numpy_geodesic, "SciPy": scipy_geodesic}
    for job, ours, peers in [
        ("Per-angle error", pose.angle_errors, {"numpy": numpy_mae}),
        ("Geodesic error from angles", pose.geodesic_error, geodesic),
        ("Frobenius error", pose.frobenius_error, {"numpy": numpy_frobenius}),
        ("MAEV", pose.maev, {"numpy": numpy_maev}),
        ("Mean rotation offset", pose.mean_offset, {"SciPy": scipy_offset}),
    ]:
        yield checked("Pose", f"{job}, {count:,} poses", target, ours, peers, truth, guess)
    rounded = [rotations.as_matrices(each).round(6) for each in (truth, guess)]
    job = f"Geodesic error from near-rotations, {count:,} poses"
    yield checked("Pose", job, target, pose.geodesic_error, geodesic, *rounded)


def noisy(rng, shape, count):
    """Return `count` noisy copies of a shape. Past a thousand they repeat, to save time."""
    some = shape + rng.normal(0, 2, (1000, *shape.shape))
    return np.tile(some, (count // 1000, 1, 1))


def landmark_rows(count, target, rng):
    truth, guess = (noisy(rng, Head().landmarks()[:, :2], count) for _ in range(2))
    for name in ("inter-ocular", "inter-pupil", "box"):
        job, peers = f"NME, {name}, {count:,} faces", {"numpy": numpy_nme}
        yield checked("Landmarks", job, target, landmarks.nme, peers, truth, guess, name)
    errors = landmarks.nme(truth, guess)
    yield checked(
        "Landmarks",
        f"AUC and failure rate, {count:,} faces",
        target,
        lambda e: (landmarks.auc(e, 8), landmarks.failure_rate(e, 8)),
        {"numpy": lambda e: (100 * np.maximum(0, 1 - e / 8).mean(), 100 * (e > 8).mean())},
        errors,
    )
    del truth, guess
    truth, guess = (noisy(rng, Head().landmarks(), count) for _ in range(2))
    job, peers = f"3D mean error, {count:,} faces", {"numpy": lambda t, g: lengths(g - t).mean(1)}
    yield checked("Landmarks", job, target, landmarks.mean_error, peers, truth, guess)
    job = f"Precision rate at 5 radii, {count:,} faces"
    peers = {"numpy": lambda e, radii: [100 * (e <= radius).mean() for radius in radii]}
    errors = landmarks.point_errors(truth, guess)
    yield checked("Landmarks", job, target, landmarks.precision_rate, peers, errors, range(1, 6))
    del errors, guess
    arguments = hc.LandmarkModel.fit(truth[:200]), truth[:100_000]
    job, peers = f"PCA denoising, {len(arguments[1]):,} faces", {"numpy": numpy_denoise}
    yield checked("Landmarks", job, target, hc.LandmarkModel.denoise, peers, *arguments)


def sequence_rows(rng):
    neutral = Head().mesh(5023).vertices
    masks = [np.sort(rng.choice(len(neutral), size, replace=False)) for size in (254, 1501)]
    for frames, target in ((100, 1), (3000, 2)):
        truth, guess = (neutral + rng.random((frames, *neutral.shape)) for _ in range(2))
        ours, peer = (
            lambda t, g, f=f: list(f(t, g, *masks, neutral).values())
            for f in (sequences.sequence_errors, numpy_sequence)
        )
        job = f"Every metric, {frames:,} frames of {len(neutral):,} vertices"
        yield checked("Sequences", job, target, ours, {"numpy": peer}, truth, guess)


def rows():
    rng = np.random.default_rng(0)
    for make in (pose_rows, landmark_rows):
        for count, target in SIZES.items():
            yield from make(count, target, rng)
    yield from sequence_rows(rng)
