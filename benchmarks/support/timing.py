"""Measuring, and printing what was measured."""

import math
import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from tests.support.paths import ENVIRONMENT, STLSMITH


def best_time(call: Callable[[], object], repeats: int = 5, clock: Callable[[], float] = time.process_time) -> float:
    """Seconds for the quickest of several calls; CPU time unless another clock is given."""
    times = []
    for _ in range(repeats):
        started = clock()
        call()
        times.append(clock() - started)
    return min(times)


def reference_time() -> float:
    """Mean seconds for a fixed Python loop. On a shared host it varies twofold, and every wall time with it."""
    return timeit.timeit(lambda: sum(n * n for n in range(200_000)), number=100) / 100


def percentile(values: Iterable[float], rank: float) -> float:
    """By nearest rank, so the result is a value that was measured."""
    ordered = sorted(values)
    return ordered[max(0, math.ceil(rank / 100 * len(ordered)) - 1)]


def command_time(*arguments: str | Path) -> tuple[float, float]:
    """Wall and CPU seconds of one whole `stlsmith` command. Windows reports no CPU time."""
    before, started = os.times(), time.perf_counter()
    finished = subprocess.run([STLSMITH, *arguments], capture_output=True, text=True, errors="replace", env=ENVIRONMENT)
    wall, after = time.perf_counter() - started, os.times()
    if finished.returncode not in (0, 1, 3) or "Traceback" in finished.stderr:
        raise RuntimeError(f"stlsmith {arguments[0]} did not run: {finished.stderr}")
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, ready for docs/benchmarks/."""
    lines = [list(headers), *([f"{cell:.3g}" if _is_small(cell) else _whole(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)) + " |")
    print()
    sys.stdout.flush()


def _is_small(cell: object) -> bool:
    return isinstance(cell, float) and abs(cell) < 100


def _whole(cell: object) -> str:
    return f"{cell:,.0f}" if isinstance(cell, float) else str(cell)
