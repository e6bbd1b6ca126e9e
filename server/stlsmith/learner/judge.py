"""Scores a finished formula as `stlsmith check` would."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stlsmith import monitor
from stlsmith.learner.candidates.front import formula_size
from stlsmith.learner.result import Alternative
from stlsmith.logic.tree import Node
from stlsmith.traces.trace import Trace


@dataclass(frozen=True)
class Judge:
    traces: Sequence[Trace]
    good: np.ndarray
    weights: np.ndarray
    order: np.ndarray  # each trace's place in the user's list

    def verdicts(self, formula: Node) -> np.ndarray:
        return np.array(monitor.verdicts(formula, self.traces))

    def wrong(self, formula: Node) -> np.ndarray:
        return self.disagrees(self.verdicts(formula))

    @property
    def guessing_errors(self) -> int:
        """Those of calling every trace what most are."""
        return int(min(self.weights[self.good].sum(), self.weights[~self.good].sum()))

    def disagrees(self, verdicts: np.ndarray) -> np.ndarray:
        return np.where(self.good, (verdicts != "pass") & (verdicts != "untriggered"), verdicts != "fail")

    def alternative(self, formula: Node, wrong: np.ndarray, minimal: bool = False) -> Alternative:
        suspects = sorted(np.flatnonzero(wrong).tolist(), key=self.order.__getitem__)
        return Alternative(
            formula,
            formula_size(formula),
            len(suspects) / len(wrong),
            int(self.weights[wrong].sum()) / int(self.weights.sum()),
            minimal,
            tuple(self.traces[index].name for index in suspects),
            all(trace.clock.unit == "s" for trace in self.traces),
        )

    def seconds_for(self, formula: Node) -> float:
        """An estimate, from a few of the traces, of how long scoring takes."""
        few = self.traces[: 1 + len(self.traces) // 100]
        monitor.verdicts(formula, few[:1])  # the first call also loads the monitor
        started = time.monotonic()
        monitor.verdicts(formula, few)
        return (time.monotonic() - started) * len(self.traces) / len(few)
