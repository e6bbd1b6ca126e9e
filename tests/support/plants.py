"""A simulated machine that obeys ten rules, among clocks, counters, constants and noise."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stlsmith import monitor
from stlsmith.learner.result import Alternative
from stlsmith.logic.syntax.parser import parse
from stlsmith.monitor.obligations import names_in
from stlsmith.traces.trace import Trace

ROWS, PERIOD = 1200, 0.1


class Planted(NamedTuple):
    signals: set[str]
    pattern: str  # its group, if it has one, is the rule's number
    number: float = 0.0

    def is_stated_by(self, formula: str) -> bool:
        """With a number no more than twice as loose."""
        found = re.search(self.pattern, formula) if set(names_in(parse(formula))) == self.signals else None
        return found is not None and (not found.groups() or float(found[1]) <= 2 * self.number)


def share_that_passes(mined: Sequence[Alternative], runs: Sequence[Trace]) -> float:
    verdicts = np.array([monitor.verdicts(each.node, runs) for each in mined])
    return float(np.isin(verdicts, ("pass", "untriggered")).all(axis=0).mean())


class Plant:
    def __init__(self, seed: int) -> None:
        self.random = random = np.random.default_rng(seed)
        self.lamp_rows, self.fan_rows, self.relief_rows = random.integers((3, 8, 5), (8, 20, 12))
        self.hot, self.slew = random.choice([70, 75, 80, 85]), random.choice([8, 15, 20])
        self.slip, self.gain, self.creep = random.uniform((0.5, 1.5, 1), (2, 6, 3))
        deadline = r" -> eventually\[0:([\d.]+)\]"
        self.rules = [
            Planted({"brake", "lamp"}, r"rise\(brake\)" + deadline, self.lamp_rows * PERIOD),
            Planted({"heat", "fan"}, r"rise\(heat >.*" + deadline, self.fan_rows * PERIOD),
            Planted({"pressure", "flow"}, r"rise\(pressure >.*" + deadline, self.relief_rows * PERIOD),
            Planted({"valve"}, r"rate\(valve\)\) <= ([\d.]+)", self.slew),
            Planted({"wheel", "speed"}, r"abs.* <= ([\d.]+)", self.slip),
            Planted({"torque", "current"}, r"abs.* <= ([\d.]+)", 1.0),
            Planted({"power", "cap"}, r"power <= cap\)"),
            Planted({"mode", "speed"}, r'"PARK" -> speed <= ([\d.]+)', self.creep),
            Planted({"door", "mode"}, r'\(door -> mode == "PARK"'),
            Planted({"voltage"}, r"voltage >= 1[01].* and voltage <= 1[45]"),
        ]

    def stated_in(self, mined: Sequence[Alternative]) -> int:
        return sum(any(rule.is_stated_by(each.formula) for each in mined) for rule in self.rules)

    def run(self) -> dict[str, np.ndarray]:
        random, rows = self.random, np.arange(ROWS)
        brake, is_parked = self._levels(0, 1, 50) > 0.6, self._levels(0, 1, 120) > 0.7
        heat, pressure, current = self._wave(40, 100), self._wave(0, 10), self._wave(-20, 40)
        speed = np.where(is_parked, random.uniform(0, self.creep, ROWS), self._wave(5, 110))
        valve, cap = [50.0], self._levels(20, 90, 150)
        for wanted in self._levels(0, 100, 60)[1:]:
            valve.append(valve[-1] + np.clip(wanted - valve[-1], -self.slew * PERIOD, self.slew * PERIOD))
        return {
            "time": rows * PERIOD,
            "boot_us": 1.75e15 + random.integers(10**9) + rows * 1e5,
            "frame": (rows + random.integers(256)) % 256,
            "version": np.full(ROWS, 3.2),
            "brake": brake,
            "lamp": self._after(brake, self.lamp_rows),
            "heat": heat,
            "fan": self._after(heat > self.hot, self.fan_rows),
            "pressure": pressure,
            "flow": 30 * self._after(pressure > 7, self.relief_rows) + random.normal(3, 0.5, ROWS),
            "valve": np.array(valve),
            "speed": speed,
            "wheel": speed + random.uniform(-self.slip, self.slip, ROWS),
            "current": current,
            "torque": self.gain * current + random.uniform(-1, 1, ROWS),
            "cap": cap,
            "power": np.minimum(cap, self._wave(0, 100)),
            "mode": np.where(is_parked, "PARK", np.where(self._levels(0, 1, 90) > 0.5, "DRIVE", "ECO")),
            "door": is_parked & (self._levels(0, 1, 30) > 0.5),
            "voltage": np.clip(self._wave(10.5, 15.5), 11.5, 14.5),
            "vibration": random.normal(0, 1, ROWS),
            "ambient": random.normal(20, 5) + random.normal(0, 0.05, ROWS).cumsum(),
            "wiper": self._levels(0, 1, 80) > 0.5,
        }

    def _levels(self, low: float, high: float, usual_rows: int) -> np.ndarray:
        lengths = self.random.integers(usual_rows // 2, usual_rows * 3 // 2, ROWS // 10)
        return np.repeat(self.random.uniform(low, high, len(lengths)), lengths)[:ROWS]

    def _wave(self, low: float, high: float) -> np.ndarray:
        return np.convolve(np.pad(self._levels(low, high, 70), 20, "edge"), np.ones(41) / 41, "valid")

    def _after(self, cause: np.ndarray, most_rows: int) -> np.ndarray:
        """Follows each stretch of the cause, late by up to that many rows."""
        effect = np.zeros(ROWS, bool)
        for start, stop in np.flatnonzero(np.diff(cause, prepend=False, append=False)).reshape(-1, 2):
            delay = self.random.integers(1, most_rows + 1)
            effect[start + delay : stop + delay] = True
        return effect
