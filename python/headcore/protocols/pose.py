"""Head pose: AFLW2000-3D, BIWI, or any set of poses."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from headcore.arrays import Floats
from headcore.io.files import is_path
from headcore.io.poses import Poses, read_poses
from headcore.io.records import USUAL_ARRAYS, Records
from headcore.metrics import pose as metrics
from headcore.metrics.rotations import ANGLES, as_angles, convert_frame
from headcore.protocols import pose_checks
from headcore.protocols.pairing import SIDES, Pairing, add_labels
from headcore.results.means import mean_scores, overall_and_groups
from headcore.results.result import Result

PROTOCOLS = ("aflw2000", "biwi")
UNITS = ("degrees", "radians")
CAMERAS = ("depth", "rgb")

_AFLW2000_LIMIT = 99
_HUGE = 1e9


class Reading(NamedTuple):
    """What the user has declared of one side."""

    array: str | None
    order: str | None
    frame: str | None
    unit: str | None
    shared: frozenset[str] = frozenset()
    """Those of the above that were declared for both sides at once."""


@dataclass(frozen=True)
class PoseSettings:
    """What moves the numbers. `evaluate_pose` describes each."""

    protocol: str | None
    angle_error: str
    align: str | None
    align_by: str | None
    camera: str

    def __post_init__(self) -> None:
        choices: dict[str, tuple[str | None, ...]] = {
            "protocol": (None, *PROTOCOLS),
            "angle_error": metrics.ANGLE_RULES,
            "align": (None, *metrics.SIDES),
            "camera": CAMERAS,
        }
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise ValueError(f"{name} must be one of {allowed}; got {getattr(self, name)!r}")
        if self.align_by and not self.align:
            raise ValueError("--align-by has no effect without --align")


def _columns(order: str) -> tuple[list[int], list[int]]:
    """Return the column and the sign of yaw, pitch and roll."""
    text = order.lower().replace("\u2212", "-")
    if re.fullmatch(r"\w+-\w+-\w+", text):  # hyphens that only separate
        text = text.replace("-", ",")
    words = re.findall(r"(-?)\s*(yaw|pitch|roll|\w)", text)
    initials = [word[0] for _, word in words]
    if sorted(initials) != ["p", "r", "y"] or text.count("-") > sum(bool(s) for s, _ in words):
        raise ValueError(f"the order must name yaw, pitch and roll once each; got {order!r}")
    columns = [initials.index(angle[0]) for angle in ANGLES]
    return columns, [-1 if words[column][0] else 1 for column in columns]


def _layout(poses: Poses, reading: Reading) -> tuple[list[int], list[int]]:
    """Return the columns and signs that apply. Names come first, but one side's signs are kept."""
    plain = [0, 1, 2], [1, 1, 1]
    columns, signs = _columns(reading.order) if reading.order else plain
    if poses.records.values.ndim == 2 and not poses.named:
        return columns, signs
    return plain if "order" in reading.shared else (plain[0], signs)


def _meant_for_one(name: str, reading: Reading) -> str:
    value = getattr(reading, name)
    return (
        f"--{name} {value} also applied to the truth; if it describes only the prediction, pass "
        f"--prediction-{name} {value} instead"
    )


def _converted(poses: Poses, reading: Reading, side: str) -> tuple[Records, dict[str, Any], str]:
    """Return one side in headcore's convention, how it was read, and any fault of its unit."""
    values, fault = poses.records.values, ""
    if (absurd := np.abs(values) > _HUGE).any():
        values = np.where(absurd, np.nan, values)
    how = {"array": poses.records.array, "frame": poses.frame or reading.frame or "aflw"}
    columns, signs = _layout(poses, reading)
    if values.ndim == 3 and -1 in signs:
        raise ValueError(f"the {side} holds matrices, which have no signs; pass --{side}-frame")
    if values.ndim == 2:
        unit = poses.unit or reading.unit
        if unit not in (None, *UNITS):
            raise ValueError(f"the unit must be degrees or radians; got {unit!r}")
        if not poses.frame:  # a data set's own files are beyond doubt
            fault = pose_checks.unit_fault(values[:: len(values) // 10_000 + 1], unit, side)
        if fault and side == "truth" and "unit" in reading.shared and not poses.unit:
            fault = f"{fault.partition('; ')[0]}: {_meant_for_one('unit', reading)}"
        if reading.order and (not poses.named or -1 in signs):
            values, how["order"] = values[:, columns] * signs, reading.order
        values, how["unit"] = np.degrees(values) if unit == "radians" else values, unit or "degrees"
    if how["frame"] != "aflw":
        with np.errstate(invalid="ignore"):
            values = convert_frame(values, str(how["frame"]))
    described = {f"{side}_{name}": value for name, value in how.items() if value}
    return replace(poses.records, values=values), described, fault


def _check_declared(sources: list[Any], both: list[Poses], readings: list[Reading]) -> None:
    """Refuse files whose meaning neither they nor the user have stated."""
    for side, source, poses, reading in zip(SIDES, sources, both, readings, strict=True):
        if (
            is_path(source)
            and poses.records.values.ndim == 2
            and not (poses.named or reading.order)
        ):
            raise ValueError(
                f"{source}: its columns have no names; give their order, such as "
                f"--{side}-order yaw,pitch,roll (--order for both sides)"
            )
    unsaid = [p.records.values.ndim == 3 and not p.frame for p in both]
    if all(unsaid) and any(map(is_path, sources)) and not any(r.frame for r in readings):
        raise ValueError("neither side says what frame its matrices are in; pass --frame")


def _fail_unsound(pairing: Pairing, both: tuple[Floats, Floats], geodesic: Floats) -> None:
    suspects = np.flatnonzero(np.isnan(geodesic))
    for side, poses in zip(SIDES, both, strict=True):
        own, where = poses[suspects], np.zeros(len(poses), bool)
        finite = np.isfinite(own).all(tuple(range(1, own.ndim)))
        where[suspects] = ~finite
        pairing.fail(
            where, f"the {side} is blank, NaN, infinite or huge; mend it or leave the item out"
        )
        if poses.ndim == 3:
            with np.errstate(all="ignore"):
                where[suspects] = (np.cross(own[:, 0], own[:, 1]) * own[:, 2]).sum(1) < 0
            pairing.fail(
                where, f"the {side} is a reflection, not a rotation; undo the flip of one axis"
            )
            where[suspects] = np.isnan(as_angles(own)[:, 0])
            pairing.fail(where, f"the {side} is far from any rotation; make its rows orthogonal")


def _check_convention(pairing: Pairing, both: list[Poses], readings: list[Reading]) -> None:
    """Fail a set that fits far better if read another way, unless the user has left no doubt."""
    sample, said = pairing.sample(), readings[1]
    true, guess = (each[sample] for each in pairing.values())
    read_as = pose_checks.ReadAs(
        both[1].frame or said.frame or "aflw", *_layout(both[1], said), both[1].named
    )
    fault = pose_checks.convention_fault(true, guess, read_as)
    if not fault:
        return
    for name in sorted(readings[0].shared & {"frame", "order"}):
        without: dict[str, Any] = {name: None}
        truth = _converted(both[0], readings[0]._replace(**without), "truth")[0]
        if not pose_checks.convention_fault(
            truth.values[pairing.true_rows[sample]], guess, read_as
        ):
            pairing.fail(True, f"the sides do not agree: {_meant_for_one(name, readings[0])}")
            return
    if said.frame and (said.order or both[1].named or guess.ndim == 3):
        pairing.notes.append(f"Scored as declared, but {fault.partition('; ')[0]}.")
    else:
        pairing.fail(True, fault)


def _errors(true: Floats, guess: Floats, rule: str, workers: int) -> dict[str, Floats]:
    angles = metrics.angle_errors(true, guess, rule, workers)
    columns = dict(zip(ANGLES, angles.T, strict=True)) | {"mae": np.einsum("nk->n", angles) / 3}
    return columns | metrics.rotation_errors(true, guess, workers=workers)


def _aligned(
    true: Floats, guess: Floats, groups: list[str], pairing: Pairing, side: str
) -> tuple[Floats, Floats]:
    """Return the predictions without each group's offset, and the angle of each one's offset."""
    members: dict[str, list[int]] = {}
    for row in np.flatnonzero(pairing.live).tolist():
        members.setdefault(groups[row], []).append(row)
    aligned, angles = np.full_like(guess, np.nan), np.full(len(guess), np.nan)
    for rows in map(np.array, members.values()):
        offset = metrics.mean_offset(true[rows], guess[rows], side)
        aligned[rows] = metrics.remove_offset(guess[rows], offset, side)
        angles[rows] = metrics.geodesic_error(np.zeros((1, 3)), offset[None])[0]
    return aligned, angles


def _alignment_label(settings: PoseSettings, labels: dict[str, list[str]]) -> str:
    by_sequence = settings.protocol == "biwi" or (not settings.protocol and "sequence" in labels)
    label = settings.align_by or ("sequence" if by_sequence else "all")
    if label != "all" and label not in labels:
        raise ValueError(
            f"there is no label {label!r} to align by; add one, or pass --align-by all"
        )
    return label


def _true_angles(truth: Floats) -> Floats:
    return truth if truth.ndim == 2 else as_angles(truth)


def score_poses(
    sources: list[Any], readings: list[Reading], settings: PoseSettings, labels: Any, workers: int
) -> Result:
    """Score the prediction, `sources[1]`, against the truth, `sources[0]`."""
    both = [
        read_poses(source, side, reading.array, side == "truth" and settings.camera == "rgb")
        for source, side, reading in zip(sources, SIDES, readings, strict=True)
    ]
    _check_declared(sources, both, readings)
    (truth, prediction), described, faults = zip(
        *map(_converted, both, readings, SIDES), strict=True
    )
    by_label = add_labels(truth, labels)
    if settings.protocol == "biwi" and "sequence" not in by_label and truth.names:
        folders = [re.split(r"[\\/]", f"/{name}")[-2] for name in truth.names]
        by_label |= {"sequence": folders} if all(folders) else {}

    angles, kept = _true_angles(truth.values), None
    if settings.protocol == "aflw2000":
        kept = np.asarray(~(np.abs(angles) > _AFLW2000_LIMIT).any(1))
        if faults[0] and not kept.all():
            raise ValueError(faults[0])
        if not kept.any():
            raise ValueError(f"every true pose has an angle beyond {_AFLW2000_LIMIT} degrees")
    pairing = Pairing(truth, prediction, kept)
    if kept is not None and not kept.all():
        left_out = f"{np.count_nonzero(~kept)} items with a true angle beyond {_AFLW2000_LIMIT}"
        pairing.notes.append(f"{left_out} degrees are left out, as the protocol says.")
    by_label = {name: pairing.of_truth(column) for name, column in by_label.items()}
    with np.errstate(invalid="ignore"):
        yaw = angles[pairing.true_rows, 0]
        bins = metrics.yaw_bins(yaw - 360 * np.rint(yaw / 360))
    by_label["yaw_bin"] = np.array([*metrics.YAW_BINS, ""], object)[bins].tolist()

    true, guess = pairing.values()
    columns = _errors(true, guess, settings.angle_error, workers)
    _fail_unsound(pairing, (true, guess), columns["geodesic"])
    for fault in filter(None, faults):
        pairing.fail(True, fault)
    _check_convention(pairing, both, readings)

    recorded: dict[str, Any] = {"protocol": settings.protocol or "custom"}
    recorded["angle_error"] = settings.angle_error
    if both[0].frame == "opencv":
        recorded["camera"] = settings.camera
    method = described[0] | described[1]
    if method.get("truth_array", "gt") not in USUAL_ARRAYS["truth"]:
        recorded["truth_array"] = method.pop("truth_array")
    headline = ["mae", *ANGLES, "geodesic", "frobenius", "maev"]
    if settings.align:
        label = _alignment_label(settings, by_label)
        groups = [""] * len(true) if label == "all" else by_label[label]
        aligned, columns["offset"] = _aligned(true, guess, groups, pairing, settings.align)
        after = _errors(true, aligned, settings.angle_error, workers)
        columns |= {f"aligned_{name}": values for name, values in after.items()}
        recorded |= {"align": settings.align, "align_by": label}
        headline[-2:] = ["aligned_mae", "aligned_geodesic", "offset"]

    items = pairing.items(by_label, columns)
    overall, by_group = overall_and_groups(items, lambda rows: mean_scores(items, rows))
    return Result("pose", recorded, items, overall, by_group, headline, method, pairing.notes)
