"""Which columns of the logs, and which stretches of them, learning looks at."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from stlsmith.errors import InputError
from stlsmith.learner.result import Options
from stlsmith.logic.syntax.parser import parse_tolerant
from stlsmith.logic.tree import Hole, walk
from stlsmith.traces.trace import Trace


def chosen_runs(runs: Sequence[Trace], options: Options) -> list[Trace]:
    """With the signals read that are to be searched. A template reads those that it names by itself."""
    searches = options.template is None or any(
        isinstance(part, Hole) and part.is_condition for part in walk(parse_tolerant(options.template).tree)
    )
    label = [options.label] if options.label else []
    if (options.signals is None and searches) or (options.template and label):
        runs = [run.whole() for run in runs]
    if named := [*(options.signals or ()), *label]:
        runs = [run.narrowed([*named, *run.columns]) for run in runs]
    for name in options.signals or ():
        if runs and not any(name in run.columns for run in runs):
            raise runs[0].missing(name)
    return [stretch for run in runs for stretch in _stretches(run, options.label)] if options.label else list(runs)


def _stretches(run: Trace, label: str) -> Iterator[Trace]:
    """Rows with no label belong to none."""
    column = run.column(label)
    if column.type == "enum" or column.fault:
        raise InputError(f"The column {label} of {run.name} must hold 0 for good and another number for bad.")
    kinds = np.where(np.isnan(column.values), -1, column.values != 0)
    cuts = [0, *(np.flatnonzero(np.diff(kinds)) + 1).tolist(), len(run)]
    # A unique ending and the full name lead to the same values.
    others = {name: each for name, each in run.columns.items() if name != label and not name.endswith(f".{label}")}
    for start, stop in zip(cuts, cuts[1:], strict=False):
        if kinds[start] < 0:
            continue
        ticks = run.clock.uneven_ticks
        yield Trace(
            f"{run.name}[{run.time[start]:.10g}:{run.time[stop - 1]:.10g}]",
            replace(
                run.clock, rows=stop - start, uneven_ticks=None if ticks is None else ticks[start:stop] - ticks[start]
            ),
            {
                name: replace(each.part(start, stop), hold=each.hold, has_declared_modes=each.has_declared_modes)
                for name, each in others.items()
            },
            "bad" if kinds[start] else "good",
            run.weight,
            claimed=run.claimed,
            hold=run.hold,
        )
