"""The plain data in results. Numbers are SI, and a pose gives each drive, tolerance or `time` by name."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any, Literal, TypeVar

_T = TypeVar("_T")


def _record(kind: type[_T], data: dict[str, Any], **converted: object) -> _T:
    """Fills the fields of `kind` from JSON, which may have more."""
    given = data | converted
    return kind(**{field.name: given[field.name] for field in fields(kind)})  # type: ignore[arg-type]


@dataclass(frozen=True)
class Location:
    """Lines and columns count from 1. The end is the position after the last character."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning. Its `code` is stable, and its wording may change."""

    code: str
    severity: Literal["error", "warning"]
    message: str
    help: str | None
    at: dict[str, float]
    location: Location


@dataclass(frozen=True)
class Margin:
    """By how much a comparison holds: `found` at the worst pose, and `lower`, which no pose is below."""

    found: float | None
    lower: float | None
    unit: str


@dataclass(frozen=True)
class Check:
    """An assertion and its verdict. `at` is the worst pose found, and `context` the part, loop or study it is in."""

    text: str
    verdict: Literal["proved", "conditional", "sampled", "refuted", "undecided"]
    margin: Margin | None
    at: dict[str, float]
    fails_over: dict[str, list[list[float]]]
    assumptions: list[str]
    context: str
    location: Location


@dataclass(frozen=True)
class Report:
    """A measure reaches `min` and `max`, and never leaves `lower` .. `upper`. A study proves no such bounds."""

    name: str
    min: float
    max: float
    unit: str
    lower: float | None
    upper: float | None
    tight: bool
    min_at: dict[str, float]
    max_at: dict[str, float]
    note: str | None
    location: Location


@dataclass(frozen=True)
class Pair:
    """Two bodies, whether they meet, and a pose in which they do."""

    a: str
    b: str
    verdict: Literal["never", "sometimes", "always", "undecided"]
    at: dict[str, float] | None = None


@dataclass(frozen=True)
class Event:
    """Something that an element or a joint has done in a simulation, such as `slip`, `hold` or `break`."""

    kind: str
    element: str
    time: float


@dataclass(frozen=True)
class Energy:
    """The ledger of a simulation since its start, in joules. `error` is the first, less the other three."""

    put_in: float
    taken_out: float
    heat: float
    stored: float
    error: float


def diagnostic_of(data: dict[str, Any]) -> Diagnostic:
    return _record(Diagnostic, data, location=_record(Location, data["labels"][0]))


def check_of(data: dict[str, Any]) -> Check:
    margin = data["margin"] and _record(Margin, data["margin"])
    return _record(Check, data, margin=margin, location=_record(Location, data))


def report_of(data: dict[str, Any]) -> Report:
    return _record(Report, data, location=_record(Location, data))


def pair_of(data: dict[str, Any]) -> Pair:
    return _record(Pair, data, at=data.get("at"))
