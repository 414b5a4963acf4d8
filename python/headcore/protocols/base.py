"""What a protocol gives the runner."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import NDArray

from headcore.arrays import Floats
from headcore.results.items import FAILED, FLAGGED, MISSING, OK, Items
from headcore.results.means import Mapper, mean_scores, overall_and_groups
from headcore.results.result import Groups, Scores
from headcore.results.store import Store


class FilePart(NamedTuple):
    """An input that is some bytes of a file."""

    path: str
    begin: int
    end: int


class Literally(NamedTuple):
    """An input that is a small plain value, which a resumed run compares by its repr."""

    value: Any


@dataclass(slots=True)
class Outcome:
    """What came of one item."""

    status: str
    problem: str = ""
    metrics: Scores = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    """One-dimensional, kept in the run's store."""
    transform: Floats | None = None

    @classmethod
    def scored(cls, metrics: Scores, flags: Iterable[str] = (), **rest: Any) -> Outcome:
        """Return a score, which is flagged if there are `flags`."""
        problem = "; ".join(flags)
        return cls(FLAGGED if problem else OK, problem, metrics, **rest)

    @classmethod
    def failed(cls, cause: str | Exception) -> Outcome:
        """Return a failure. An unexpected kind of error is named with its message."""
        expected = isinstance(cause, str | ValueError | OSError)
        return cls(FAILED, str(cause) if expected else f"{type(cause).__name__}: {cause}")

    @classmethod
    def missing(cls, what: str) -> Outcome:
        """Return the outcome of an item that has no prediction."""
        return cls(MISSING, what)


@dataclass(slots=True)
class Item:
    """One thing to score."""

    name: str
    inputs: dict[str, Any] = field(default_factory=dict)
    """Each an absolute path as a str, a FilePart, a Literally, None, or data in memory."""
    labels: dict[str, str] = field(default_factory=dict)
    verdict: Outcome | None = None
    """Set if the item is already known to be missing or at fault."""


class Protocol(ABC):
    """Scores one item at a time. It must pickle, and threads share it."""

    name: str
    settings: dict[str, Any]
    method_settings: dict[str, Any]
    metrics: list[str]
    """The per-item metrics, in the order of their columns."""
    headline: list[str]
    arrays: Sequence[str] = ()
    """The names of the arrays that a scored item has."""
    shared_inputs: tuple[str, ...] = ()
    """Items that agree in these inputs share one call of `prepare`."""
    shared_arrays: tuple[str, ...] = ()
    """Arrays that depend on those inputs alone, and so are stored once."""

    def prepare(self, item: Item) -> Any:
        """Do the work that depends only on the item's shared inputs."""
        return None

    @abstractmethod
    def score(self, item: Item, prepared: Any) -> Outcome:
        """Score one item. An exception fails that item alone."""

    def review(self, items: Items) -> None:  # noqa: B027
        """Make the changes that need all items' outcomes, before they are summarised."""

    def summarise(self, items: Items, store: Store, mapper: Mapper) -> tuple[Scores, Groups]:
        """Return the scores overall and by group."""
        return overall_and_groups(items, lambda rows: mean_scores(items, rows))
