"""Random traces labelled by a random formula, for the learner to find again. The monitor gives the labels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from stlsmith import monitor
from stlsmith.logic.syntax.parser import parse
from stlsmith.logic.tree import Compare, Name, Node, Truth, map_children, walk
from stlsmith.traces.time.clock import Clock
from stlsmith.traces.trace import Column, Trace

# P is a predicate, W a window anywhere in the first 6 s, and V a short one that starts at once.
STL_SHAPES = {
    1: ("alwaysW(P)", "eventuallyW(P)", "eventuallyW(alwaysV(P))", "alwaysW(eventuallyV(P))"),
    2: (
        "alwaysW(P) and eventuallyW(P)",
        "alwaysW(P) or eventuallyW(P)",
        "eventuallyW(P and P)",
        "always(P -> eventuallyV(P))",
        "(P) untilW (P)",
        "eventuallyW(P and alwaysV(P))",
        "alwaysW(P -> alwaysV(P))",
        "eventuallyW(alwaysV(P)) and alwaysW(P)",
    ),
    3: (
        "alwaysW(P) and eventuallyW(P) and eventuallyW(P)",
        "(alwaysW(P) and eventuallyW(P)) or alwaysW(P)",
        "always(P -> eventuallyV(P)) and alwaysW(P)",
        "alwaysW(P and P -> eventuallyV(P))",
        "eventuallyW(P and P) or alwaysW(P)",
        "((P) untilW (P)) and eventuallyW(P)",
        "eventuallyW(P and eventuallyV(P and P))",
        "alwaysW(P -> eventuallyV(P or P))",
    ),
}
_LTL_OPERATORS = ["not ({})", "s_next({})", "eventually({})", "always({})"]
_LTL_OPERATORS += ["({}) and ({})", "({}) or ({})", "({}) -> ({})", "({}) until ({})"]
_PROBE = 200

Draw = Callable[[np.random.Generator, int], list[Trace]]


@dataclass(frozen=True)
class Planted:
    formula: Node
    draw: Draw
    random: np.random.Generator

    def traces(self, count: int, noise: float = 0.0) -> list[Trace]:
        """Fresh traces with a conclusive verdict; exactly the share `noise` of them has the wrong label."""
        labelled: list[tuple[Trace, bool]] = []
        while len(labelled) < count:
            drawn = self.draw(self.random, count - len(labelled))
            pairs = zip(drawn, monitor.verdicts(self.formula, drawn), strict=True)
            labelled += [(trace, verdict != "fail") for trace, verdict in pairs if verdict != "inconclusive"]
        flipped = set(self.random.choice(count, int(noise * count), replace=False).tolist())
        return [
            replace(trace, name=f"run{index}", label="good" if is_good != (index in flipped) else "bad")
            for index, (trace, is_good) in enumerate(labelled)
        ]


def wandering_signals(random: np.random.Generator, count: int, steps: int = 100, signals: str = "abcd") -> list[Trace]:
    """Independent signals of unit variance at 10 Hz, each correlated over about a second."""
    values = random.normal(size=(count, len(signals), steps))
    for step in range(1, steps):
        values[..., step] = 0.9 * values[..., step - 1] + np.sqrt(1 - 0.9**2) * values[..., step]
    clock = Clock(steps, Fraction(1, 10), "s")
    return [Trace("", clock, dict(zip(signals, map(Column, run), strict=True))) for run in values.round(4)]


def coin_flips(random: np.random.Generator, count: int, steps: int = 10, signals: str = "pqr") -> list[Trace]:
    values = random.integers(0, 2, (count, len(signals), steps)).astype(float)
    clock = Clock(steps)
    return [Trace("", clock, {n: Column(v, "bool") for n, v in zip(signals, run, strict=True)}) for run in values]


def braking_runs(random: np.random.Generator, count: int, steps: int = 6000) -> list[Trace]:
    """Good runs at 10 Hz, in which `held` follows `brake` within 0.4 s and keeps the speed below 5."""
    clock, runs = Clock(steps, Fraction(1, 10), "s"), []
    for index in range(count):
        phase = (np.arange(steps) + random.integers(100)) % 100
        held = (phase >= random.integers(2, 5)) & (phase < 30)
        speed = (random.random(steps) * np.where(held, 4.9, 118)).round(2)
        columns = {"brake": Column((phase < 20).astype(float), "bool"), "held": Column(held.astype(float), "bool")}
        runs.append(Trace(f"run{index}", clock, columns | {"speed": Column(speed)}, label="good"))
    return runs


def plant_stl(shape: str, seed: int) -> Planted:
    def fill(random: np.random.Generator) -> str:
        signals = iter(random.permutation(list("abcd")))

        def part(letter: str) -> str:
            start = random.integers(0, 40)
            if letter == "P":
                return f"{next(signals)} {random.choice(['<', '>'])} {random.uniform(-2.2, 2.2):.2f}"
            if letter == "W":
                return f"[{start / 10}:{random.integers(start + 10, 61) / 10}]"
            return f"[0:{random.integers(3, 21) / 10}]" if letter == "V" else letter

        return "".join(map(part, shape))

    return _first_telling(fill, wandering_signals, seed)


def plant_ltl(nodes: int, seed: int) -> Planted:
    def fill(random: np.random.Generator, size: int = nodes) -> str:
        if size == 1:
            return str(random.choice(list("pqr")))
        form = _LTL_OPERATORS[random.integers(4 if size == 2 else 8)]
        left = size - 1 if form.count("{}") == 1 else int(random.integers(1, size - 1))
        return form.format(*(fill(random, part) for part in (left, size - 1 - left) if part))

    return _first_telling(fill, coin_flips, seed)


def _first_telling(fill: Callable[[np.random.Generator], str], draw: Draw, seed: int) -> Planted:
    """The first formula that passes 30% to 70% of traces, and in which every atom decides at least 4% of them."""
    random = np.random.default_rng(seed)
    probe = draw(random, _PROBE)

    def passes(formula: Node, count: int = _PROBE) -> np.ndarray:
        return np.array(monitor.verdicts(formula, probe[:count])) != "fail"

    while True:
        formula = parse(fill(random))
        if not 0.15 < passes(formula, 20).mean() < 0.85 or not 0.3 <= (labels := passes(formula)).mean() <= 0.7:
            continue
        if all((passes(weaker) != labels).mean() >= 0.04 for weaker in _without_an_atom(formula)):
            return Planted(formula, draw, random)


def _without_an_atom(formula: Node) -> Iterator[Node]:
    def swap(node: Node, atom: Node, value: bool) -> Node:
        return Truth(value) if node is atom else map_children(node, lambda child: swap(child, atom, value))

    comparisons: list[Node] = [node for node in walk(formula) if isinstance(node, Compare)]
    for atom in comparisons or [node for node in walk(formula) if isinstance(node, Name)]:
        yield from (swap(formula, atom, value) for value in (True, False))


def error_rate(formula: Node, traces: list[Trace]) -> float:
    """The share of traces that `check` classifies against their label."""
    right = {"good": ("pass", "untriggered"), "bad": ("fail",)}
    verdicts = monitor.verdicts(formula, traces)
    return float(np.mean([v not in right[trace.label or "good"] for v, trace in zip(verdicts, traces, strict=True)]))


def write_labelled_csv(path: Path, traces: list[Trace]) -> Path:
    lines = [",".join(["trace", "label", "time", *traces[0].columns])]
    for trace in traces:
        rows = np.column_stack([trace.time, *(column.values for column in trace.columns.values())]).tolist()
        lines += [",".join([trace.name, str(int(trace.label == "good")), *map(str, row)]) for row in rows]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def write_trace_file(path: Path, traces: list[Trace]) -> Path:
    def line(trace: Trace) -> str:
        rows = np.column_stack([column.values for column in trace.columns.values()]).astype(int).tolist()
        return ";".join(",".join(map(str, row)) for row in rows) + "\n"

    sides = ("".join(line(trace) for trace in traces if trace.label == label) for label in ("good", "bad"))
    path.write_text("---\n".join(sides), encoding="utf-8")
    return path
