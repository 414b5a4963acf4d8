"""Matching a submission to the ground truth, by where each item lies in its file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from headcore.io.files import FileError, inside, is_path
from headcore.io.json_items import index_items
from headcore.protocols.base import FilePart, Item, Literally, Outcome

_DATASET = "DAD-3DHeadsDataset"
_SWAPPED = "are the files swapped?"


def index_submission(submission: Any) -> Mapping[str, Any]:
    """Return each prediction by id: a place in the file, or a mapping that was given."""
    if not is_path(submission):
        if not isinstance(submission, Mapping):
            raise ValueError("a submission is a JSON file, or a mapping of id to prediction")
        return {str(key): value for key, value in submission.items()}
    path = str(Path(submission).absolute())
    is_object, entries = index_items(path)
    if not is_object:
        raise FileError(f"{submission}: a submission must be an object, not an array; {_SWAPPED}")
    empty = len("null")  # as are {} and []
    return {
        e.key: FilePart(path, e.begin, e.end) if e.end - e.begin > empty else None for e in entries
    }


def _raw_index(folder: Path, subset: str) -> Path:
    """Return a subset's index file, from any folder between it and the data set's parent."""
    places = [folder / _DATASET / subset, folder / subset, folder]
    names = [f"{subset}.json", f"{folder.name}.json"]
    for path in (
        p / deeper / name for name in names for p in places for deeper in (Path(name).stem, "")
    ):
        if path.is_file():
            return path
    raise ValueError(f"{folder} has no {_DATASET}/{subset}/{subset}.json")


class GroundTruth:
    """The expected items, in order, from the official JSON, the raw data set or mappings."""

    def __init__(self, source: Any, subset: str = "val") -> None:
        self.items: list[Item] = []
        self.attribute_values: dict[tuple[str, str], Any] = {}
        """Each label and value as text, with the value in its JSON type."""
        self._seen: set[str] = set()
        if is_path(source):
            self._add_file(Path(source).absolute(), subset)
        else:
            for members in source:
                self._add(members if isinstance(members, Mapping) else {}, {"truth": members})

    def _add_file(self, path: Path, subset: str) -> None:
        path = _raw_index(path, subset) if path.is_dir() else path
        is_object, entries = index_items(path, ("id", "item_id", "attributes", "bbox"))
        if is_object:
            raise FileError(f"{path}: the ground truth must be an array, not an object; {_SWAPPED}")
        deeper = path.parent / path.parent.name  # as some archives unpack
        folder = deeper if (deeper / "annotations").is_dir() else path.parent
        for _, begin, end, members in entries:
            if "id" in members or "item_id" not in members:
                self._add(members, {"truth": FilePart(str(path), begin, end)})
                continue
            name = members["id"] = str(members["item_id"])
            inputs = {
                "truth": str(inside(folder / "annotations", f"{name}.json")),
                "image": str(inside(folder / "images", f"{name}.png")),
                "bbox": Literally(members.get("bbox")),
            }
            self._add(members, inputs)

    def _add(self, members: Mapping[str, Any], inputs: dict[str, Any]) -> None:
        place = f"element {len(self.items)}"
        item = Item(str(members.get("id", place)), inputs)
        attributes = members.get("attributes")
        for name, value in attributes.items() if isinstance(attributes, Mapping) else ():
            item.labels[name] = str(value)
            self.attribute_values.setdefault((name, str(value)), value)
        if "id" not in members:
            item.verdict = Outcome.failed("this element of the ground truth has no 'id'")
        elif item.name in self._seen:
            item.name += f" ({place})"
            item.verdict = Outcome.failed("the ground truth repeats this id; only its first counts")
        self._seen.add(item.name)
        self.items.append(item)


def attach_predictions(items: Iterable[Item], predictions: Mapping[str, Any]) -> list[str]:
    """Give each item its prediction or mark it missing. Return a note on ids that match none."""
    unmatched = dict(predictions)
    for item in items:
        item.inputs["prediction"] = unmatched.pop(item.name, None)
        if item.inputs["prediction"] is None and item.verdict is None:
            item.verdict = Outcome.missing("the submission has no prediction with this id")
    first = list(unmatched)[:1]
    return [
        f"{len(unmatched)} submitted ids are not in the ground truth, such as {i}" for i in first
    ]
