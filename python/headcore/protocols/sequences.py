"""4D sequences with one topology, such as talking heads."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcore.arrays import Floats, Ints, as_floats
from headcore.io.files import is_path, reading
from headcore.io.frames import Frames, OpenFrames, find_sequences, open_frames
from headcore.io.meshes import MESH_SUFFIXES, read_mesh
from headcore.io.numpy_files import read_npy, read_npz
from headcore.io.pickles import read_pickled_arrays
from headcore.io.records import Records, files_under
from headcore.io.vertex_sets import digest, read_mask
from headcore.metrics.sequences import frames_per_chunk, streamed_errors
from headcore.protocols.base import Item, Outcome, Protocol
from headcore.protocols.pairing import SIDES, add_labels, rows_by_name
from headcore.results.items import Items
from headcore.results.means import Mapper, mean_scores, overall_and_groups
from headcore.results.result import Groups, Scores
from headcore.results.store import Store

_STORED = {"lips": ("lips", "lip"), "upper": ("upper",), "neutral": ("neutral", "template")}
_MOST_SIZE_RATIO = 5


def stored_extras(truth: Any) -> dict[str, NDArray[Any]]:
    """Return the masks and the neutral mesh that an .npz file of true sequences holds."""
    if not is_path(truth) or Path(truth).suffix.lower() != ".npz":
        return {}
    arrays = read_npz(truth, [name for names in _STORED.values() for name in names])
    return {key: arrays[name] for key, names in _STORED.items() for name in names if name in arrays}


def read_neutrals(source: Any) -> dict[str, Floats]:
    """Return neutral meshes by subject. One that serves every sequence has the name ""."""
    if isinstance(source, Mapping):
        return {str(name): read_neutrals(each)[""] for name, each in source.items()}
    if not is_path(source):
        points = as_floats(getattr(source, "vertices", source), "the neutral mesh").squeeze()
        points = points.reshape(-1, 3) if points.ndim == 1 and not len(points) % 3 else points
        if points.shape[1:] != (3,):
            raise ValueError(f"a neutral mesh must have shape (vertices, 3), got {points.shape}")
        return {"": points}
    suffix = Path(source).suffix.lower()
    with reading(source):
        if Path(source).is_dir():
            return read_neutrals(files_under(source, (*MESH_SUFFIXES, ".npy")))
        readers: dict[str, Any] = {".npy": read_npy, ".npz": read_npz, ".pkl": read_pickled_arrays}
        return read_neutrals(readers.get(suffix, read_mesh)(source))


def _subject(name: str, subjects: Mapping[str, Any]) -> str | None:
    """Return the longest subject whose name starts a sequence's, as F1 does F1_e37 but not F10."""
    fitting = [
        subject
        for subject in subjects
        for own in (name, name.rpartition("/")[2])
        if own.startswith(subject) and not (subject and own[len(subject) :][:1].isalnum())
    ]
    return max(fitting, key=len, default=None)


def find_items(
    truth: Any, prediction: Any, arrays: list[str | None], neutrals: Mapping[str, Any], labels: Any
) -> tuple[list[Item], list[str]]:
    """Pair the sequences by name, and return them with any notes."""
    true = find_sequences(truth, "truth", arrays[0])
    guessed = find_sequences(prediction, "prediction", arrays[1])
    if not true or not guessed:
        raise ValueError("there are no sequences to score")
    unnamed = any(
        not is_path(each) and not isinstance(each, Mapping) for each in (truth, prediction)
    )
    if unnamed and len(true) != len(guessed):
        raise ValueError(f"there are {len(true)} true sequences but {len(guessed)} predicted")
    lone = len(true) == len(guessed) == 1 and not isinstance(prediction, Mapping)
    rows = (
        list(range(len(true)))
        if unnamed or lone
        else rows_by_name(list(true), list(guessed), "the prediction").tolist()
    )
    by_label = add_labels(Records(np.empty((len(true), 0)), list(true)), labels)
    predictions, items = list(guessed.values()), []
    for position, ((name, frames), row) in enumerate(zip(true.items(), rows, strict=True)):
        own = {label: column[position] for label, column in by_label.items()}
        subject = own["subject"] if own.get("subject") in neutrals else _subject(name, neutrals)
        item = Item(name, {"truth": frames.source}, ({"subject": subject} if subject else {}) | own)
        if row < 0:
            item.verdict = Outcome.missing("no prediction")
        elif neutrals and subject is None:
            item.verdict = Outcome.failed(
                "no neutral mesh is named by the start of its name or by its subject label"
            )
        else:
            item.inputs["prediction"] = predictions[row].source
            item.inputs["frames"] = frames, predictions[row], neutrals.get(subject or "")
        items.append(item)
    unused = len(guessed) - sum(row >= 0 for row in rows)
    return items, [f"{unused} predictions have no true sequence, and are not scored."] * (
        unused > 0
    )


def _check_size(name: str, points: NDArray[Any], true: NDArray[Any]) -> None:
    size, true_size = (float(np.ptp(each.astype(float), 0).max()) for each in (points, true))
    if size > 0 < true_size and max(size / true_size, true_size / size) > _MOST_SIZE_RATIO:
        raise ValueError(
            f"the {name} is {size / true_size:.3g} times the size of the truth; both must be "
            "positions, not displacements, and in one unit"
        )


def _check_numbers(true: OpenFrames, guess: OpenFrames) -> None:
    """Refuse frame files whose numbers have a gap that the other side does not have."""
    both = [true.numbers, guess.numbers]
    steps = [np.diff(each).tolist() if each else [] for each in both]
    if true.length == guess.length and (None in both or all(len({*s}) < 2 for s in steps)):
        return  # an array may hold just those frames, and each side may have a stride of its own
    if true.numbers and guess.numbers and true.numbers[-1] == guess.numbers[-1]:
        start = min(true.numbers[0], guess.numbers[0])
        for side, numbers in zip(SIDES, (true.numbers, guess.numbers), strict=True):
            if numbers[0] > start + 1 and true.length != guess.length:
                raise ValueError(f"the {side} lacks frame {start}; supply it, or drop it from both")
    stride = min(steps[0] + steps[1], default=1)
    for row in range(min(true.length, guess.length) - 1):
        own = [each[row] if each else stride for each in steps]
        for side, listed, step in zip(SIDES, both, own, strict=True):
            if listed and step > min(own):
                raise ValueError(
                    f"the {side} lacks frame {listed[row] + min(own)}, so the later frames would "
                    "be paired wrongly; supply it, or drop it from both"
                )


def _chunks(
    true: OpenFrames, guess: OpenFrames, length: int, neutral: Floats | None
) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    size = frames_per_chunk(true.vertices)
    for first in range(0, length, size):
        count = min(size, length - first)
        pair = true.read(first, count), guess.read(first, count)
        yield pair
        if not first:  # by now the frame is known to be finite
            _check_size("prediction", pair[1][0], pair[0][0])
            if neutral is not None:
                _check_size("neutral mesh", neutral, pair[0][0])


def _pooled(items: Items, rows: Ints) -> Scores:
    """Pool over frames, as the published scripts do; FDD alone is a mean over sequences."""
    scores, frames = mean_scores(items, rows), items.metrics["frame_count"][rows]
    for name in scores.keys() - {"fdd", "fdd_abs", "frame_count"}:
        weights = np.maximum(frames - 2, 0) if name == "acceleration_error" else frames
        scores[name] = float(np.nansum(items.metrics[name][rows] * weights) / weights.sum())
    return scores | {"frame_count": float(frames.sum())}


class SequenceProtocol(Protocol):
    """Scores one sequence in one pass over its frames."""

    name = "sequences"

    def __init__(self, lips: Any, upper: Any, neutrals: Mapping[str, Floats], trim: bool) -> None:
        if (upper is None) != (not neutrals):
            raise ValueError("FDD needs both the upper-face mask (--upper) and --neutral")
        self._lips, self._upper = (None if m is None else read_mask(m) for m in (lips, upper))
        self._trim = trim
        self.settings, self.method_settings = {"trim": trim}, {}
        self.metrics = ["mve", "mve_squared"]
        if self._lips is not None:
            self.settings["lips"] = digest(self._lips.indices)
            self.metrics += ["lve_squared", "lve_unsquared"]
        if self._upper is not None:
            self.settings["upper"] = digest(self._upper.indices)
            self.settings["neutral"] = digest(*(neutrals[name] for name in sorted(neutrals)))
            self.metrics += ["fdd", "fdd_abs"]
        self.metrics += ["acceleration_error", "frame_count"]
        self.headline = self.metrics

    def score(self, item: Item, prepared: Any) -> Outcome:
        sources: tuple[Frames, Frames, Floats | None] = item.inputs["frames"]
        with open_frames(sources[0]) as true, open_frames(sources[1]) as guess:
            if true.vertices != guess.vertices:
                raise ValueError(
                    f"the truth has {true.vertices} vertices but the prediction {guess.vertices}; "
                    "they must share one topology"
                )
            lips = self._lips.on(true.vertices, "the lip mask", "truth") if self._lips else None
            upper = (
                self._upper.on(true.vertices, "the upper mask", "truth") if self._upper else None
            )
            _check_numbers(true, guess)
            lengths = f"the truth has {true.length} frames but the prediction {guess.length}"
            if true.length != guess.length and not self._trim:
                raise ValueError(f"{lengths}; pass --trim to score the frames that both have")
            length, neutral = min(true.length, guess.length), sources[2]
            chunks = _chunks(true, guess, length, neutral)
            errors = streamed_errors(chunks, true.vertices, lips, upper, neutral)
        flags = [f"trimmed: {lengths}"] * (true.length != guess.length)
        return Outcome.scored(errors | {"frame_count": length}, flags)

    def summarise(self, items: Items, store: Store, mapper: Mapper) -> tuple[Scores, Groups]:
        return overall_and_groups(items, partial(_pooled, items))
