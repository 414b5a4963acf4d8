"""NoW: its settings of the scan pipeline, and its folders."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from headcore.io.files import PathLike, read_text
from headcore.io.finder import Finder, existing_folder
from headcore.io.landmarks import LANDMARK_SUFFIXES
from headcore.io.meshes import MESH_SUFFIXES
from headcore.protocols.base import Item, Outcome
from headcore.protocols.scans.pairs import beside, pair
from headcore.protocols.scans.pipeline import PreparedScan, ScanScore
from headcore.protocols.scans.settings import ScanSettings

CHALLENGES = ("multiview_neutral", "multiview_expressions", "multiview_occlusions", "selfie")
IMAGE_LISTS = {"val": "imagepathsvalidation.txt", "test": "imagepathstest.txt"}

_NON_METRICAL = ScanSettings(
    crop="sphere", align="similarity", reflection=True, refine="similarity", now_rules=True
)


def now_settings(metrical: bool = False, unit: Any = "m", **of_method: Any) -> ScanSettings:
    """Return NoW's settings. A metrical run never scales, so it needs the prediction's unit."""
    if metrical:
        of_method |= {"align": "rigid", "refine": "rigid", "mesh_unit": unit or "none"}
    return replace(_NON_METRICAL, **of_method)


class NowScan(PreparedScan):
    """A NoW scan that is cropped and sorted once, to score predictions in memory.

    Parameters
    ----------
    scan : path, Mesh or array of shape (n, 3)
        In millimetres.
    landmarks : path or array
        Its 7, 51 or 68 landmarks.
    """

    def __init__(self, scan: Any, landmarks: Any) -> None:
        super().__init__(scan, landmarks, _NON_METRICAL)

    def score(
        self,
        mesh: Any,
        landmarks: Any = None,
        *,
        workers: int = 1,
        metrical: bool = False,
        unit: str = "m",
        landmark_indices: Any = None,
    ) -> ScanScore:
        """Score a prediction: a path, a Mesh or (vertices, faces), with 7, 51 or 68 landmarks.

        `unit` ("m", "cm" or "mm") is the prediction's, and counts only if `metrical`.
        `landmark_indices` gives the landmarks as places on the mesh, in place of `landmarks`.
        """
        settings = now_settings(metrical, unit, landmark_indices=landmark_indices)
        return self.score_as(settings, mesh, landmarks, workers)


class Image(NamedTuple):
    """A line of the image list."""

    line: str
    subject: str
    challenge: str
    file_name: str

    @classmethod
    def parse(cls, line: str) -> Image:
        """Split a line. One that is not SUBJECT/CHALLENGE/IMAGE gets an empty subject."""
        parts = re.split(r"[\\/]+", line.strip("\"',; \t"))
        return cls(line, *parts[-3:]) if len(parts) >= 3 else cls(line, "", "", "")

    @property
    def labels(self) -> dict[str, str]:
        return {"challenge": self.challenge.lower(), "subject": self.subject}


def read_image_list(path: PathLike) -> list[Image]:
    """Read an image list. Blank lines, comments, repeats and titles are skipped."""
    lines = (line.strip() for line in read_text(path, 2**28).split("\n"))
    images = [Image.parse(line) for line in lines if line.strip(",;\t ") and line[0] != "#"]
    is_path = (
        bool(image.subject and re.search(r"\.[A-Za-z]{3,4}$", image.file_name)) for image in images
    )
    first = next((row for row, yes in enumerate(is_path) if yes), None)
    if first is None:
        raise ValueError(f"{path}: no line has the form SUBJECT/CHALLENGE/IMAGE.jpg")
    return list(dict.fromkeys(images[first:]))


def of_challenge(images: list[Image], challenge: str | None) -> list[Image]:
    """Return the images of one challenge, or all if none is named."""
    if not challenge:
        return images
    if challenge not in CHALLENGES:
        raise ValueError(f"challenge must be one of {', '.join(CHALLENGES)}; got {challenge!r}")
    chosen = [image for image in images if image.labels["challenge"] == challenge]
    if not chosen:
        raise ValueError(f"the image list has no image of the challenge {challenge}")
    return chosen


class Layout:
    """Finds an image's scan and prediction, in NoW's folders or in mappings."""

    def __init__(
        self, predictions: Any, scans: Any = None, scan_landmarks: PathLike | None = None
    ) -> None:
        self._finder = Finder()
        self._predictions = _folder_or_mapping(predictions, "predictions folder")
        self._scans = None if scans is None else _folder_or_mapping(scans, "scans folder")
        self._landmarks = (
            None if scan_landmarks is None else existing_folder(scan_landmarks, "landmarks folder")
        )

    def _only_file(self, root: Path, subject: str, *choices: tuple[str, ...]) -> Path:
        folder = self._finder.find(root, subject)
        for suffixes in choices:
            files = self._finder.files(folder, suffixes) if folder else []
            if len(files) > 1:
                names = ", ".join(file.name for file in files[:4])
                raise ValueError(
                    f"{folder} has more than one {suffixes[0]} file ({names}); keep one"
                )
            if files:
                return files[0]
        raise ValueError(f"there is no {choices[0][0]} file in {root / subject}")

    def scan(self, image: Image) -> dict[str, Any]:
        """Return the inputs of the image's scan."""
        if isinstance(self._scans, Path) and self._landmarks:
            return {
                "scan": self._only_file(self._scans, image.subject, (".obj",), MESH_SUFFIXES),
                "scan_landmarks": self._only_file(
                    self._landmarks, image.subject, (".pp",), LANDMARK_SUFFIXES
                ),
            }
        scan = self._scans.get(image.subject) if isinstance(self._scans, Mapping) else None
        if not isinstance(scan, NowScan):
            raise ValueError(f"there is no NowScan for the subject {image.subject}")
        return {"scan": scan}

    def prediction(self, image: Image) -> dict[str, Any]:
        """Return the inputs of the image's prediction; none if it is missing."""
        if not isinstance(self._predictions, Path):
            given = self._predictions.get(image.line)
            if isinstance(given, tuple) and len(given) == 2:
                return {"mesh": given[0], "mesh_landmarks": given[1]}
            return {"mesh": given}
        folder = self._finder.find(self._predictions, image.subject, image.challenge)
        # The official stem drops four characters, which leaves the dot of ".jpeg".
        stems = dict.fromkeys([image.file_name[:-4], image.file_name.rpartition(".")[0]])
        return next(
            (f for stem in stems if (f := beside(self._finder, folder, stem)).get("mesh")), {}
        )

    def item(self, image: Image) -> Item:
        """Return the item for a line of the image list. Without scans, it has only a prediction."""
        try:
            if not image.subject:
                raise ValueError("this line of the image list is not SUBJECT/CHALLENGE/IMAGE")
            inputs = self.prediction(image)
            if inputs.get("mesh") is None:
                stem = f"{image.subject}/{image.challenge}/{Path(image.file_name).stem}"
                return Item(
                    image.line, {}, image.labels, Outcome.missing(f"there is no {stem}.obj or .ply")
                )
            return pair(
                image.line,
                image.labels,
                **inputs,
                **({"scan": ()} if self._scans is None else self.scan(image)),
            )
        except (ValueError, OSError) as error:
            return Item(image.line, {}, image.labels, Outcome.failed(error))


def _folder_or_mapping(source: Any, what: str) -> Path | Mapping[str, Any]:
    return source if isinstance(source, Mapping) else existing_folder(source, what)
