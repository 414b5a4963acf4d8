"""Facial landmarks: in images, as 300-W and AFLW2000-3D score them, or in millimetres on scans."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcore.arrays import Floats, as_floats
from headcore.io.files import is_path
from headcore.io.landmark_sets import LandmarkSets, read_landmark_sets
from headcore.io.records import USUAL_ARRAYS, Records, as_texts, table_numbers
from headcore.io.tables import Table, column_name
from headcore.metrics import landmarks as metrics
from headcore.metrics.pose import YAW_BINS, yaw_bins
from headcore.metrics.schemes import SCHEMES, in_scheme
from headcore.protocols import landmark_checks as checks
from headcore.protocols import landmark_scores as scores
from headcore.protocols.pairing import SIDES, Pairing, add_labels
from headcore.results.result import Result
from headcore.units import MILLIMETRES

PROTOCOLS = ("300w", "aflw2000-3d", "scans")
AXES = ("xy", "yx")
SCHEME_NAMES = ("ibug", "other")
RADII = (1.0, 2.0, 3.0, 4.0, 5.0, 7.5, 10.0)

_DIFFICULTY = {"helen": "common", "lfpw": "common", "ibug": "challenging"}


class Reading(NamedTuple):
    """What the user has declared of one side."""

    array: str | None
    axes: str | None
    origin: int | None
    unit: str | None
    shared: frozenset[str] = frozenset()
    """Those of the above that were declared for both sides at once."""


@dataclass(frozen=True)
class LandmarkSettings:
    """What moves the numbers. `evaluate_landmarks` describes each."""

    protocol: str | None
    normaliser: Any
    threshold: float | None
    radii: Sequence[float] | None
    points: int | None
    scheme: str | None
    yaw: Any


def _check(settings: LandmarkSettings, readings: list[Reading], on_scans: bool) -> None:
    choices: list[tuple[str, Any, Sequence[Any]]] = [
        ("protocol", settings.protocol, PROTOCOLS),
        ("points", settings.points, SCHEMES),
        ("scheme", settings.scheme, SCHEME_NAMES),
    ]
    for reading in readings:
        choices += [("axes", reading.axes, AXES), ("origin", reading.origin, (0, 1))]
        choices += [("unit", reading.unit, list(MILLIMETRES))]
    choices += [
        (name, getattr(settings, name), ()) for name in ("normaliser", "threshold", "radii")
    ]
    foreign = ("normaliser", "threshold", "axes", "origin") if on_scans else ("radii", "unit")
    for name, value, allowed in choices:
        if value is not None and name in foreign:
            kind = "on scans" if on_scans else "in images"
            raise ValueError(f"{name} does not apply to landmarks {kind}")
        if value is not None and allowed and value not in allowed:
            raise ValueError(f"{name} must be one of {', '.join(map(str, allowed))}; got {value!r}")
    limits = [] if settings.radii is None else list(settings.radii)
    limits += [] if settings.threshold is None else [settings.threshold]
    if not all(0 < limit < np.inf for limit in limits):
        raise ValueError("the threshold and the radii must be positive")
    if settings.threshold is not None and settings.threshold < 1:
        raise ValueError(
            "the threshold is in percent, and must be 1 or more; "
            f"pass {100 * settings.threshold:g}, not {settings.threshold:g}"
        )


def _yield_to_files(sets: LandmarkSets, reading: Reading) -> tuple[LandmarkSets, Reading]:
    """Apply axes and an origin declared for both sides only to the files that state neither."""
    if sets.origins is None:
        return sets, reading
    silent = np.isnan(sets.origins)
    if "axes" in reading.shared and reading.axes == "yx":
        sets.records.values[silent, :, :2] = sets.records.values[silent, :, 1::-1]
        reading = reading._replace(axes=None)
    if "origin" in reading.shared and reading.origin is not None:
        sets = sets._replace(origins=np.where(silent, reading.origin, sets.origins))
        reading = reading._replace(origin=None)
    return sets, reading


def _prepare(sets: LandmarkSets, reading: Reading, points: int | None, on_scans: bool) -> None:
    """Put one side in millimetres, or in pixels that count from 0 wherever that is known."""
    values = sets.records.values if points is None else in_scheme(sets.records.values, points)
    if on_scans:
        if values.shape[2] != 3:
            raise ValueError("landmarks on scans need three coordinates, and one side has two")
        factor = MILLIMETRES[reading.unit or "mm"]
        values = values if factor == 1 else values * np.array([factor])
    else:
        values = values[..., 1::-1] if reading.axes == "yx" else values[..., :2]
        if reading.origin:
            values = values - np.ones(1)
        elif reading.origin is None and sets.origins is not None:
            values = values - np.nan_to_num(sets.origins)[:, None, None]
    sets.records.values = values


def _settle_origin(
    pairing: Pairing, sources: list[Any], both: list[LandmarkSets], readings: list[Reading]
) -> tuple[Floats, dict[str, Any]]:
    """Find where a file that states no origin counts from, if the other side counts from 1.

    Return what to add to each prediction, and the origin found.
    """
    rows = pairing.true_rows, pairing.predicted_rows
    stated = []
    for source, sets, reading, own in zip(sources, both, readings, rows, strict=True):
        origin = reading.origin if reading.origin is not None or is_path(source) else 0
        from_files = sets.origins is not None and origin is None
        stated.append(
            sets.origins[own]
            if sets.origins is not None and from_files
            else np.full(len(own), np.nan if origin is None else origin, float)
        )
    shifts, found = np.zeros(len(pairing.names)), {}
    for side, sign, own, other in zip(SIDES, (-1, 1), stated, stated[::-1], strict=True):
        open_to_doubt = np.isnan(own) & (other == 1) & pairing.live
        if not open_to_doubt.any():
            continue
        sample = np.flatnonzero(open_to_doubt)[:: int(open_to_doubt.sum()) // 5000 + 1]
        true, guess = pairing.values()
        shift = checks.origin_that_fits(true[sample], guess[sample], [0, sign])
        if shift is None:
            raise ValueError(
                f"one side counts pixels from 1, and the {side} does not say; pass --{side}-origin "
                "1 if it is in the coordinates of the .pts files, or 0 if it counts from 0"
            )
        shifts[open_to_doubt], found[f"{side}_origin"] = -shift, abs(shift)
        pairing.notes.append(
            f"The {side}'s mean offset shows that it counts pixels from {abs(shift)}; "
            f"--{side}-origin overrides this."
        )
    return shifts, found


def _numbers(truth: Records, column: Any, what: str) -> Floats:
    """Return a number per true item, from an array or from the truth's column of that name."""
    if isinstance(column, str):
        if column_name(column) not in truth.columns:
            raise ValueError(
                f"there is no {what} called {column!r} in the truth or its labels; "
                f"they have: {', '.join(truth.columns) or 'no other columns'}"
            )
        column = truth.columns[column_name(column)]
        if not isinstance(column, np.ndarray) or column.dtype.kind in "US":
            table = Table({what: as_texts(column)}, [0] * len(column))
            column = table_numbers(table, [what])[0][:, 0]
    values = as_floats(column, what)
    if values.shape != (len(truth.values),):
        raise ValueError(f"there are {len(truth.values)} true items, but {what}s {values.shape}")
    return values


def _yaw_labels(truth: Records, settings: LandmarkSettings) -> tuple[list[str], str | None]:
    source = settings.yaw
    if source is None:
        source = next((name for name in ("yaw", "yaw_fitted") if name in truth.columns), None)
    if source is None:
        if settings.protocol == "aflw2000-3d":
            raise ValueError(
                "AFLW2000-3D is scored by yaw, which the truth lacks; use the .mat folder, name "
                "its column with --yaw, or pass a table of id and yaw with --labels"
            )
        return [], None
    yaw = _numbers(truth, source, "yaw")
    if settings.protocol == "aflw2000-3d" and len(yaw) > 50 and not np.any(np.abs(yaw) > 7):
        raise ValueError("the yaws are so small that they look like radians; give them in degrees")
    names = np.array([*YAW_BINS, ""], object)[yaw_bins(yaw)].tolist()
    return names, column_name(source) if isinstance(source, str) else "given"


def _point_errors(
    pairing: Pairing, true: NDArray[Any], guess: NDArray[Any], workers: int
) -> tuple[Floats, Floats]:
    """Return each point's error, NaN where it is missing, and each item's count of those."""
    errors, missing = metrics.point_errors(true, guess, workers), np.zeros(len(true))
    with np.errstate(over="ignore"):
        rows = np.flatnonzero(~(np.einsum("nk->n", errors) < 1e100))
    blank = [np.isnan(each[rows]).all(2) for each in (true, guess)]
    where = np.zeros(len(true), bool)
    for side, each, absent in zip(SIDES, (true, guess), blank, strict=True):
        where[rows] = (~(np.abs(each[rows]) < np.float64(1e30)).all(2) & ~absent).any(1)
        pairing.fail(
            where,
            f"the {side} has an infinite, huge or lone NaN coordinate; mend it, or mark the point "
            "as missing with NaN on every axis",
        )
    missing[rows] = (blank[0] | blank[1]).sum(1)
    pairing.fail(missing == errors.shape[1], "no point is present on both sides")
    where[rows] = (blank[1] & ~blank[0]).any(1)
    pairing.flag(where, "the prediction lacks points that the truth has, which are left out")
    errors[~pairing.live] = np.nan
    return errors, missing


def _face_sizes(
    truth: Records, normaliser: Any, scheme: str | None, workers: int
) -> tuple[Floats, str]:
    if not isinstance(normaliser, str):
        return _numbers(truth, normaliser, "normaliser"), "given"
    if column_name(normaliser) in truth.columns and normaliser not in metrics.NORMALISERS:
        return _numbers(truth, normaliser, "normaliser"), column_name(normaliser)
    name = normaliser.lower().replace("_", "-").replace(" ", "")
    if scheme == "other" and name.startswith("inter"):
        raise ValueError(f"the {name} distance needs iBUG points; choose another normaliser")
    return metrics.face_sizes(truth.values, name, workers), name


def _read(
    sources: list[Any], readings: list[Reading], settings: LandmarkSettings
) -> tuple[list[LandmarkSets], list[Reading], bool]:
    """Return both sides, ready to be compared, what applied to each, and if they are on scans."""
    both = list(map(read_landmark_sets, sources, SIDES, [each.array for each in readings]))
    in_3d = all(sets.records.values.shape[2] == 3 for sets in both)
    on_scans = settings.protocol == "scans" or (
        in_3d and settings.protocol is None and settings.normaliser is None
    )
    _check(settings, readings, on_scans)
    applied = list(map(_yield_to_files, both, readings))
    both, readings = [each[0] for each in applied], [each[1] for each in applied]
    for sets, reading in applied:
        _prepare(sets, reading, settings.points, on_scans)
    if both[0].single and both[1].single:  # two files are a pair, whatever their names
        both[1].records.names = both[0].records.names
    counts = [sets.records.values.shape[1] for sets in both]
    if counts[0] != counts[1]:
        shared = f"; pass --points {min(counts)} to score those" * ({*counts} <= {*SCHEMES})
        raise ValueError(f"the truth has {counts[0]} points but the prediction {counts[1]}{shared}")
    return both, readings, on_scans


def score_landmarks(
    sources: list[Any],
    readings: list[Reading],
    settings: LandmarkSettings,
    labels: Any,
    workers: int,
) -> Result:
    """Score the prediction, `sources[1]`, against the truth, `sources[0]`."""
    both, readings, on_scans = _read(sources, readings, settings)
    truth, prediction = (sets.records for sets in both)
    by_label, pairing = add_labels(truth, labels), Pairing(truth, prediction)
    true, guess = pairing.values()

    protocol = settings.protocol or ("scans" if on_scans else "custom")
    recorded: dict[str, Any] = {"protocol": protocol, "points": true.shape[1]}
    method = {
        f"{side}_{name}": value
        for side, reading, sets in zip(SIDES, readings, both, strict=True)
        for name, value in reading._replace(array=sets.records.array or reading.array)
        ._asdict()
        .items()
        if value is not None and name != "shared"
    }
    if method.get("truth_array", "gt") not in USUAL_ARRAYS["truth"]:
        recorded["truth_array"] = method.pop("truth_array")
    bins, yaw_name = _yaw_labels(truth, settings)
    if yaw_name:
        by_label = {n: c for n, c in by_label.items() if n != yaw_name} | {"yaw_bin": bins}
        recorded["yaw"] = yaw_name
    subsets = [name.lower() for name in by_label.get("subset", [])]
    if protocol == "300w" and subsets and {*subsets} <= {*_DIFFICULTY}:
        by_label["difficulty"] = [_DIFFICULTY[name] for name in subsets]

    if not on_scans:
        shifts, found = _settle_origin(pairing, sources, both, readings)
        guess, method = guess + shifts[:, None, None] if shifts.any() else guess, method | found
    errors, missing = _point_errors(pairing, true, guess, workers)
    regions = {} if settings.scheme == "other" else metrics.regions_of(true.shape[1])
    faces = bool(regions) if settings.scheme else checks.check_true_order(pairing, true)
    checks.check_scale(pairing, true, guess, not on_scans)
    checks.check_predicted_order(pairing, true, guess, metrics.mean_of_present(errors), faces)

    if on_scans:
        checks.check_millimetres(pairing, true, faces, readings[0].unit)
        radii = sorted({*map(float, RADII if settings.radii is None else settings.radii)})
        columns = scores.scan_columns(errors, regions) | {"missing_points": missing}
        items = pairing.items(by_label, columns)
        overall, groups = scores.summarise_scans(items, errors, regions, radii)
        recorded["radii"], headline = radii, ["mean_error", "std", "max"]
    else:
        usual = "box" if protocol == "aflw2000-3d" else "inter-ocular"
        chosen = usual if settings.normaliser is None else settings.normaliser
        sizes, name = _face_sizes(truth, chosen, settings.scheme, workers)
        sound = (sizes > 1e-30) & (sizes < np.inf)
        pairing.fail(
            ~sound, f"its {name} length is zero or lacks a true point; choose another normaliser"
        )
        threshold = float(settings.threshold or (7 if name == "box" else 8))
        columns = scores.image_columns(errors, np.where(sound, sizes, np.nan), threshold, regions)
        items = pairing.items(by_label, columns | {"missing_points": missing})
        overall, groups = scores.summarise_images(items, regions)
        recorded |= {"normaliser": name, "threshold": threshold}
        headline = ["nme", "auc", "failure_rate", "mean_error"]
        if "nme_bin_mean" in overall:
            headline.insert(1, "nme_bin_mean")
            pairing.notes.append("Published AFLW2000-3D tables give nme_bin_mean, not nme.")
    headline += ["missing_points"] * bool(overall.get("missing_points"))
    return Result("landmarks", recorded, items, overall, groups, headline, method, pairing.notes)
