"""`stlsmith.learn`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from stlsmith.learner.data.choosing import chosen_runs
from stlsmith.learner.inputs import logs_named, signal_names
from stlsmith.learner.limit import TimeLimit
from stlsmith.learner.result import Engine, Learned, Options
from stlsmith.learner.run import learn_from
from stlsmith.logic.declarations import Signal
from stlsmith.traces import load
from stlsmith.traces.loading import load_runs
from stlsmith.traces.log_files import Label
from stlsmith.traces.sources import Source
from stlsmith.traces.trace import Trace


def learn(
    good: Any,
    bad: Any = (),
    *,
    max_loss: float | None = None,
    timeout: float = Options.timeout,
    tree: bool = False,
    min_score: float = Options.min_score,
    engine: Engine = "auto",
    balanced: bool = False,
    weights: Sequence[float] | None = None,
    template: str | None = None,
    signals: str | Iterable[str] | None = None,
    label: str | None = None,
) -> Learned:
    """Learns a formula that the good traces pass and the bad ones fail.

    Each side is a trace (a path, a glob, a data frame or a mapping of arrays) or a list of them. With no `bad`, a file
    that carries its own labels keeps them. `weights` has one number a trace, the good ones first. A `template` is a
    formula with holes to fill. `label` names a column that cuts the traces into good (0) and bad stretches.
    """
    options = Options(max_loss, timeout, tree, min_score, engine, balanced, template, signal_names(signals), label)
    limit = TimeLimit(timeout)
    bad_traces = _gather(bad, "bad")
    traces = chosen_runs(_gather(good, "good" if bad_traces else None) + bad_traces, options)
    return learn_from(traces, options, limit, weights=weights)


def read_sources(sources: Sequence[Source], signals: Mapping[str, Signal], options: Options) -> list[Trace]:
    """In the declared units, which are the ones that a threshold is read in."""
    runs = [run for source in sources for run in load_runs(source)]
    return chosen_runs([run.in_units(signals) if signals else run for run in runs], options)


def _gather(given: Any, label: Label | None) -> list[Trace]:
    is_one = isinstance(given, str | Mapping) or hasattr(given, "columns") or not isinstance(given, Iterable)
    runs: list[Trace] = []
    for index, item in enumerate(() if given is None else [given] if is_one else given):
        if isinstance(item, str | os.PathLike):
            for path in logs_named(os.fspath(item)):
                runs += load_runs(Source((path,), label=label))
        else:
            trace = load(item)
            name = trace.name if trace is item else f"{label or 'good'}[{index}]"
            runs.append(replace(trace, name=name, label=label or trace.label))
    return runs
