"""What values and their edges need of the evaluation that they serve, since conditions and values nest both ways."""

from __future__ import annotations

from typing import Protocol

from stlsmith.logic.tree import Bound, Call, Compare, Node, Wait, Window
from stlsmith.monitor.timelines.kernels import UNKNOWN
from stlsmith.monitor.timelines.presence import Presence
from stlsmith.monitor.timelines.ramps import Term
from stlsmith.monitor.timelines.timeline import Reach, Steps, Timeline
from stlsmith.traces.trace import Trace


class EdgeFinder(Protocol):
    def inside(self, node: Node) -> Steps | None: ...

    def first_inside(self, node: Node) -> int: ...

    def cut(self, term: Term, node: Node) -> Term: ...


class Evaluator(Protocol):
    trace: Trace
    timeline: Timeline
    ticks: dict[Bound, int]
    presence: Presence
    met_missing_data: bool

    @property
    def edges(self) -> EdgeFinder: ...

    def of(self, node: Node, missing: float = UNKNOWN) -> Steps: ...

    def reach(self, node: Window | Wait | Call) -> Reach: ...

    def compares_conditions(self, node: Compare) -> bool: ...
