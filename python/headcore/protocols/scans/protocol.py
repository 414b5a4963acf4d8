"""The scan pipeline as the runner sees it."""

from __future__ import annotations

from dataclasses import replace

from headcore.protocols.base import Item, Outcome, Protocol
from headcore.protocols.scans.pipeline import PreparedScan
from headcore.protocols.scans.settings import ScanSettings
from headcore.protocols.scans.statistics import Pool, metric_names
from headcore.results.items import Items
from headcore.results.means import Mapper
from headcore.results.result import Groups, Scores
from headcore.results.store import MESH, SCAN, Store


class ScanProtocol(Protocol):
    """Items have the inputs scan, scan_landmarks, mesh, mesh_landmarks and perhaps scan_mask."""

    shared_inputs = ("scan", "scan_landmarks", "scan_mask")
    shared_arrays = ("indices",)

    def __init__(self, name: str, choices: ScanSettings, headline: list[str] | None = None) -> None:
        self.name, self._choices = name, choices
        self.settings, self.method_settings = choices.of_protocol(), choices.of_method()
        whole = metric_names(choices)
        self.metrics = whole + [f"{region}:{each}" for region in choices.regions for each in whole]
        self.headline = headline or [m for m in whole if not m.endswith(("count", "_points"))]
        sides = [SCAN] * choices.measures_scan + [MESH] * choices.measures_mesh
        kinds = ["indices", "distances"] + ["regions"] * bool(choices.regions)
        self.arrays = [side + kind for side in sides for kind in kinds]

    def prepare(self, item: Item) -> PreparedScan:
        scan, mask = item.inputs["scan"], item.inputs.get("scan_mask")
        if isinstance(scan, PreparedScan):
            return scan
        choices = self._choices if mask is None else replace(self._choices, crop_mask=mask)
        return PreparedScan(scan, item.inputs.get("scan_landmarks"), choices)

    def score(self, item: Item, prepared: PreparedScan) -> Outcome:
        score = prepared.score_as(
            self._choices, item.inputs["mesh"], item.inputs.get("mesh_landmarks")
        )
        return Outcome.scored(
            score.metrics, score.flags, arrays=score.arrays, transform=score.transform.matrix
        )

    def summarise(self, items: Items, store: Store, mapper: Mapper) -> tuple[Scores, Groups]:
        return Pool(items, store, self._choices).summarise(mapper)
