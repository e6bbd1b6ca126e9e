"""The learner from Python, the command line and the server; then on public samples and freshly planted formulas."""

import argparse
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np

import stlsmith
from benchmarks.support.ltlf import FOLDER, Case, paper_times, peer_sizes, public_cases
from benchmarks.support.scarlet import run_scarlet
from benchmarks.support.timing import command_time, print_table
from stlsmith.learner.api import read_sources
from stlsmith.learner.candidates.front import formula_size
from stlsmith.learner.limit import TimeLimit
from stlsmith.learner.result import Learned, Options
from stlsmith.learner.run import learn_from
from stlsmith.traces import load
from stlsmith.traces.sources import Source
from stlsmith.traces.trace import Trace
from tests.support import planting, plants
from tests.support.client import Client
from tests.support.paths import SHARED

LIMIT = 30.0
SIGNALS = SHARED / "data" / "signals"
PARTS = ("routes", "ltlf", "maxsat", "stl", "mining", "signals")


class Run(NamedTuple):
    learned: Learned
    found: float  # until the search first held its final formula, reading the file included
    finished: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--full", action="store_true", help="all 40 samples, all 20 planted STL cases, whole commands")
    parser.add_argument("--seed", type=int, default=7000, help="of the planted formulas")
    arguments = parser.parse_args()
    learn_from(planting.plant_ltl(5, 0).traces(50), Options(), TimeLimit(1))  # warms the process
    with tempfile.TemporaryDirectory() as folder:
        for part in arguments.only or PARTS:
            if part == "routes":
                routes(Path(folder), arguments.seed)
            elif part == "stl":
                planted_stl(Path(folder), arguments.seed, arguments.full)
            elif part == "mining":
                mining(arguments.seed, arguments.full)
            elif not SHARED.exists():
                print(f"Skipping {part}: ../shared is absent.\n")
            elif part == "ltlf":
                ltlf([*public_cases(arguments.full), *planted_cases(Path(folder), arguments.seed)], arguments)
            elif part == "maxsat":
                pure_maxsat()
            else:
                measured_signals()


def routes(folder: Path, seed: int) -> None:
    """Default options, from the file to the answer. These are wall seconds; the other parts give CPU seconds."""
    rows = []
    with Client() as client:
        for name, path in route_inputs(folder, seed):
            started = time.perf_counter()
            learned = stlsmith.learn(path)
            called = time.perf_counter()
            client.request("stlsmith/learn", {"good": [str(path)]})
            times = called - started, time.perf_counter() - called, command_time("learn", path)[0]
            rows.append([name, learned.size, learned.loss, "yes" if learned.is_cut_short else "no", *times])
    print_table(["input", "size", "loss", "cut short", "Python, wall s", "server, wall s", "command, wall s"], rows)


def route_inputs(folder: Path, seed: int) -> Iterator[tuple[str, Path]]:
    """Each kind at its usual size and ten times that, with 5% wrong labels where there are two classes."""
    for scale in (1, 10):
        traces = planting.plant_ltl(6, seed).traces(1000 * scale, noise=0.05)
        yield f"LTLf, {len(traces):,} traces of 10 steps", planting.write_trace_file(folder / "runs.trace", traces)
    for scale in (1, 10):
        traces = planting.plant_stl("always(P -> eventuallyV(P))", seed).traces(2000 * scale, noise=0.05)
        yield f"STL, {len(traces):,} traces of 100 rows", planting.write_labelled_csv(folder / "runs.csv", traces)
    for scale in (1, 10):
        traces = planting.braking_runs(np.random.default_rng(seed), 20 * scale)
        yield f"good only, {len(traces)} of 6,000 rows", planting.write_labelled_csv(folder / "runs.csv", traces)


def read(path: Path) -> list[Trace]:
    return read_sources([Source((path,))], {}, Options())


def timed(path: Path, options: Options) -> Run:
    limit, stamps = TimeLimit(LIMIT, now=time.process_time), []
    learned = learn_from(read(path), options, limit, lambda _: stamps.append(LIMIT - limit.left()))
    return Run(learned, stamps[-1], LIMIT - limit.left())


def planted_cases(folder: Path, seed: int) -> Iterator[Case]:
    for nodes, loss in ((6, 0.05), (8, 0), (10, 0.05), (12, 0)):
        planted, name = planting.plant_ltl(nodes, seed + nodes), f"planted_{seed + nodes}"
        path = planting.write_trace_file(folder / f"{name}.trace", planted.traces(500, loss))
        yield Case(name, path, loss, formula_size(planted.formula))


def ltlf(cases: Sequence[Case], arguments: argparse.Namespace) -> None:
    paper = paper_times(LIMIT)
    rows = []
    ratios: dict[str, list[float]] = {}
    reached = no_larger = above_a_peer = 0
    for case in cases:
        learned, found, finished = timed(case.path, Options(max_loss=case.loss))
        is_compared = case.name in paper or case.path.parent != FOLDER
        scarlet = run_scarlet(read(case.path), case.loss, LIMIT) if is_compared else None
        peer_size = min([*peer_sizes(case.name), *([scarlet.size] if scarlet and scarlet.size else [])], default=None)
        reached += learned.is_within_loss
        no_larger += learned.is_within_loss and learned.size <= case.planted_size
        above_a_peer += peer_size is not None and learned.size > peer_size
        found = found if learned.is_within_loss else LIMIT
        compared = {"the paper's tool (across runs) / our time to the formula": paper.get(case.name, 0) / found}
        if scarlet:
            compared["Scarlet's time to finish / our time to the formula"] = scarlet.finished / found
            compared["Scarlet's time to its formula / our time to the formula"] = scarlet.found / found
            compared["Scarlet's time to finish / our time to finish"] = scarlet.finished / finished
        for label, ratio in compared.items():
            ratios.setdefault(label, []).extend([ratio] if ratio else [])
        command = (
            command_time("learn", case.path, "--max-loss", str(case.loss))[1] if arguments.full and is_compared else ""
        )
        size = [learned.size, case.planted_size, peer_size or "", "yes" if learned.minimal else "no"]
        rows.append([case.name, learned.loss, *size, found, finished, command, scarlet.finished if scarlet else ""])
    print_table(
        ["sample", "loss", "size", "planted", "peers", "proved", "found", "finished", "command", "Scarlet"], rows
    )
    print(f"Of {len(cases)}, {reached} reach their loss and {no_larger} are no larger than the planted formula.")
    print(f"{above_a_peer} are larger than a peer's.")
    for label, values in ratios.items():
        print(f"{geometric_mean(values):.3g}x, geometric mean of {len(values)}: {label}")
    print()


def pure_maxsat() -> None:
    rows, paper = [], paper_times(LIMIT)
    for case in public_cases(is_full=False):
        if (theirs := paper[case.name]) < LIMIT:
            run = timed(case.path, Options(max_loss=case.loss, engine="maxsat"))
            command = command_time("learn", case.path, "--max-loss", str(case.loss), "--engine", "maxsat")[1]
            rows.append([case.name, run.learned.size, run.finished, command, theirs, theirs / run.finished])
    print_table(["--engine maxsat", "size", "finished", "command", "paper's tool", "ratio (across runs)"], rows)


def planted_stl(folder: Path, seed: int, is_full: bool) -> None:
    shapes = [(count, shape) for count, shapes in planting.STL_SHAPES.items() for shape in shapes]
    rows, successes = [], 0
    for index, (count, shape) in list(enumerate(shapes))[:: 1 if is_full else 4]:
        planted = planting.plant_stl(shape, seed + index)
        path = planting.write_labelled_csv(folder / "planted.csv", planted.traces(2000, noise=0.05))
        learned, found, finished = timed(path, Options())
        error = planting.error_rate(learned.node, planted.traces(2000))
        successes += error <= 0.01 and finished < (10 if count == 3 else 3)
        rows.append([shape, formula_size(planted.formula), learned.size, f"{error:.2%}", found, finished])
    print_table(["planted shape", "size", "learned size", "error on fresh traces", "found", "finished"], rows)
    print(f"{successes} of {len(rows)} within 1% error and 10 s (3 s with one or two predicates).\n")


def measured_signals() -> None:
    rows = []
    for name in ("gunpoint", "italy_power", "basic_motions"):
        train, test = SIGNALS / f"{name}_train.csv", read(SIGNALS / f"{name}_test.csv")
        learned, _, finished = timed(train, Options())
        errors = planting.error_rate(learned.node, test), nearest_neighbour_error(read(train), test)
        rows.append([name, *(f"{error:.1%}" for error in errors), finished, f"`{learned.formula}`"])
    print_table(["set", "test error", "nearest neighbour", "finished", "formula"], rows)


def nearest_neighbour_error(train: list[Trace], test: list[Trace]) -> float:
    known, asked = (
        np.array([np.concatenate([column.values for column in trace.columns.values()]) for trace in traces])
        for traces in (train, test)
    )
    nearest = ((asked[:, None] - known) ** 2).sum(axis=2).argmin(axis=1)
    return float(np.mean([train[index].label != trace.label for index, trace in zip(nearest, test, strict=True)]))


def mining(seed: int, is_full: bool) -> None:
    rows = []
    for plant in map(plants.Plant, range(seed, seed + (20 if is_full else 6))):
        mined = stlsmith.learn([plant.run() for _ in range(20)], timeout=300).alternatives
        fresh = [load(plant.run()) for _ in range(100)]
        rows.append([len(mined), plant.stated_in(mined[:20]), f"{plants.share_that_passes(mined, fresh):.0%}"])
    print_table(["Rules", "Planted, of 10, in the first 20", "Fresh runs that pass"], rows)


if __name__ == "__main__":
    main()
