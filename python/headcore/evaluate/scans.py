"""Any set of scans and predictions."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from headcore.batch.runner import RunOptions, run
from headcore.io.files import is_path
from headcore.protocols.base import Item
from headcore.protocols.scans import pairs
from headcore.protocols.scans.pipeline import PreparedScan
from headcore.protocols.scans.protocol import ScanProtocol
from headcore.protocols.scans.settings import ScanSettings
from headcore.results.result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _is_folder(source: Any) -> bool:
    return is_path(source) and Path(source).is_dir()


def listed_pairs(source: Any) -> list[Item]:
    """Return the items of a pairs file, or of mappings with its keys."""
    is_file = is_path(source)
    return pairs.from_pairs_file(source) if is_file else pairs.from_records(source)


def _resolved(settings: ScanSettings, items: list[Item]) -> ScanSettings:
    """Settle the alignment once for all items, so that no two are scored by different rules."""
    if settings.align is not None:
        return settings
    has_landmarks = any(item.inputs.get("mesh_landmarks") is not None for item in items)
    by_landmarks = has_landmarks or settings.landmark_indices is not None
    return replace(settings, align="similarity" if by_landmarks else "none")


def run_scans(
    name: str,
    settings: ScanSettings,
    items: list[Item],
    notes: list[str],
    options: RunOptions,
    headline: list[str] | None = None,
) -> Result:
    """Score pairs under a protocol's name."""
    settings = _resolved(settings, items)
    for item in items:
        scan = item.inputs.get("scan")
        if (
            isinstance(scan, PreparedScan)
            and _resolved(scan.settings, items).of_protocol() != settings.of_protocol()
        ):
            raise ValueError(f"the scan of {item.name} was prepared with other settings")
    if settings.regions and any("region" in item.labels for item in items):
        raise ValueError("rename the column 'region': the scores by region mask go by that label")
    if settings.align != "none" and settings.landmark_indices is None:
        pairs.expect_landmarks(items)
    if isinstance(settings.crop_mask, Path):
        pairs.attach_masks(items, settings.crop_mask)
    return run(ScanProtocol(name, settings, headline), items, notes, **options)


def evaluate_scans(
    scans: Any,
    predictions: Any = None,
    settings: ScanSettings | None = None,
    *,
    scan_landmarks: Any = None,
    mesh_landmarks: Any = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Score predicted meshes against scans. Nothing is written unless `out` is given.

    Parameters
    ----------
    scans, predictions
        A pairs file alone; or mappings with a pairs file's keys, whose values may be in memory; or
        two folders matched by name; or one scan and one prediction.
    settings : ScanSettings, optional
        By default no crop, and a similarity fit if the predictions have landmarks.
    scan_landmarks, mesh_landmarks : path or array, optional
        For one scan and one prediction.
    out, workers, resume, executor, progress
        See `headcore.batch.runner.RunOptions`.
    """
    if isinstance(predictions, ScanSettings):
        predictions, settings = None, predictions
    if misplaced := options.keys() & ScanSettings.__dataclass_fields__:
        raise ValueError(f"give {min(misplaced)} as settings=ScanSettings({min(misplaced)}=...)")
    notes: list[str] = []
    if predictions is not None and not _is_folder(scans):
        items = pairs.from_two_files(scans, predictions, scan_landmarks, mesh_landmarks)
    elif scan_landmarks is not None or mesh_landmarks is not None:
        raise ValueError("scan_landmarks and mesh_landmarks are for one scan and one prediction")
    elif predictions is None:
        items = listed_pairs(scans)
    else:
        items, notes = pairs.from_folders(scans, predictions)
    return run_scans("scans", settings or ScanSettings(), items, notes, options)
