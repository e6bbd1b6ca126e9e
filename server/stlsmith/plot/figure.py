"""What a plot shows, as plain data. The editor's view and the HTML report both draw it."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from stlsmith.logic.declarations import SignalType

Role: TypeAlias = Literal["signal", "good", "bad"]
Truth: TypeAlias = Literal["true", "false", "unknown"]
Stretch: TypeAlias = tuple[float, float]


@dataclass(frozen=True)
class Series:
    """Each value holds until the next time. None is a gap."""

    name: str
    role: Role
    time: list[float]
    values: list[float | None]


@dataclass(frozen=True)
class Threshold:
    value: float
    label: str


@dataclass(frozen=True)
class Panel:
    label: str
    kind: SignalType
    series: list[Series]
    unit: str | None = None
    labels: list[str] | None = None  # the text for the values 0, 1, …
    thresholds: list[Threshold] = field(default_factory=list)
    windows: list[Stretch] = field(default_factory=list)


@dataclass(frozen=True)
class Band:
    label: str
    segments: list[tuple[float, float, Truth]]


@dataclass(frozen=True)
class TraceVerdict:
    name: str
    verdict: str


@dataclass(frozen=True)
class Stepping:
    """Where a view stands among the violations, which count from 0."""

    index: int
    count: int
    worst: int
    stretch: Stretch
    start_in_log: str | None  # by the log's own clock, where that does not start at zero


@dataclass(frozen=True)
class Plot:
    """`start` and `end` are those of the whole trace; the data covers `view`."""

    title: str
    explanation: str
    time_unit: str
    start: float
    end: float
    view: Stretch
    panels: list[Panel]
    bands: list[Band] = field(default_factory=list)
    violations: list[Stretch] = field(default_factory=list)
    trace: str | None = None
    traces: list[TraceVerdict] = field(default_factory=list)
    stepping: Stepping | None = None
    summary: str = ""  # of the violations
    start_in_log: str | None = None
