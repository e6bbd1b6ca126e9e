"""One learning run, from labelled traces to checked answers."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from stlsmith.errors import InputError
from stlsmith.learner import engines, tree
from stlsmith.learner.front import Entry, Front
from stlsmith.learner.grid import build_sample
from stlsmith.learner.invariants import find_invariants
from stlsmith.learner.judge import Judge
from stlsmith.learner.limit import TimeLimit
from stlsmith.learner.result import Alternative, Learned, Options, Progress
from stlsmith.learner.sample import Sample, balanced_weights
from stlsmith.learner.signals import Rows
from stlsmith.learner.terms import ALWAYS, EVENTUALLY, OR, Term, atom, make
from stlsmith.logic.printer import number_text, to_text
from stlsmith.traces.trace import Trace

Report = Callable[[Progress], None]
_SMALLER, _LARGER = 4, 2  # alternatives on either side of the recommended formula
_MOST_INVARIANTS = 30
_MAXSAT_STEPS, _MAXSAT_THRESHOLDS = 256, 512  # clauses grow with the square of the steps, but not with thresholds
_WEIGHT_LEVELS = 100_000
_CHANCE = "A formula this size could fit so few traces, or fit this loosely, by chance. Try it on other runs."


def learn_from(
    traces: Sequence[Trace],
    options: Options,
    limit: TimeLimit,
    report: Report | None = None,
    weights: Sequence[float] | None = None,
) -> Learned:
    judge = _judge(traces, options, weights)
    rows = Rows(judge.traces)
    if judge.good.all():
        learned = _from_good_runs(rows, judge, limit)
    else:
        if options.engine == "maxsat":
            sample = build_sample(rows, judge.good, judge.weights, _MAXSAT_STEPS)
            sample = replace(sample, most_thresholds=_MAXSAT_THRESHOLDS)
        else:
            sample = build_sample(rows, judge.good, judge.weights)
        limit.reserve = min(limit.seconds / 2, _reserve(sample, judge, limit))
        learned = (
            _as_tree(sample, judge, options, limit) if options.tree else _best(sample, judge, options, limit, report)
        )
        learned = replace(learned, notes=(*_sample_notes(sample), *learned.notes))
    notes = [*rows.notes, *learned.notes]
    if not judge.good.all() and (unlabelled := sum(trace.label is None for trace in traces)):
        notes.append(f"{unlabelled} of the traces have no label and count as good.")
    if limit.cut_short:
        cause = "Stopped early" if limit.stop.is_set() else f"The time limit of {number_text(limit.seconds)} s ran out"
        notes.append(f"{cause}: this is the best found so far.")
    is_within_loss = options.max_loss is None or learned.weighted_loss <= options.max_loss + 1e-12
    return replace(learned, notes=tuple(notes), is_within_loss=is_within_loss, is_cut_short=limit.cut_short)


def _judge(traces: Sequence[Trace], options: Options, weights: Sequence[float] | None) -> Judge:
    """Shuffled, because the engines judge a formula by its first traces."""
    good = np.array([trace.label != "bad" for trace in traces], bool)
    if not good.any():
        raise InputError("There is no good trace to learn from. Give good runs, with or without bad ones.")
    whole = _whole_weights(
        np.array([trace.weight for trace in traces] if weights is None else weights, float), len(good)
    )
    if options.balanced and not good.all():
        whole = balanced_weights(good, whole)
    order = np.random.default_rng(0).permutation(len(traces))
    return Judge([traces[index] for index in order.tolist()], good[order], whole[order], order)


def _whole_weights(weights: np.ndarray, count: int) -> np.ndarray:
    if weights.shape != (count,) or not (np.isfinite(weights) & (weights > 0)).all():
        raise InputError(f"Give one positive weight for each of the {count} traces, the good ones first.")
    scale = 10.0 ** math.floor(math.log10(_WEIGHT_LEVELS / weights.max()))
    whole = np.maximum(1, np.rint(weights * scale)).astype(np.int64)
    return whole // np.gcd.reduce(whole)


def _reserve(sample: Sample, judge: Judge, limit: TimeLimit) -> float:
    """Seconds to keep back for rounding and checking the answers."""
    margin = 0.05 + limit.seconds / 50
    if sample.is_ltlf:
        return margin
    typical = make(ALWAYS, make(OR, atom(0), Term(EVENTUALLY, (atom(0),), high=1)))
    return margin + 4 * (judge.seconds_for(sample.node(typical)) + sample.count * sample.steps * 2e-7)


def _best(sample: Sample, judge: Judge, options: Options, limit: TimeLimit, report: Report | None) -> Learned:
    total = int(sample.weights.sum())

    def on_better(entry: Entry) -> None:
        if report:
            report(Progress(to_text(sample.node(entry.term)), entry.size, entry.errors / total))

    budget = None if options.max_loss is None else int((options.max_loss + 1e-12) * total)
    found = Front(sample, budget, on_better)
    engines.search(found, limit, options.engine, limit.seconds)
    # The engines may have seen a coarser grid, so the recommendation is made again from the monitor's verdicts.
    checked = Front(sample, budget, floors=found.floors)
    wrong: dict[Term, np.ndarray] = {}
    for entry in _worth_showing(found):
        if wrong and (limit.left() < limit.reserve / 2 or (limit.stop.is_set() and len(wrong) >= 3)):
            limit.cut_short = True
            break
        term = engines.finished(sample, entry.term)
        wrong[term] = (
            engines.verdicts(sample, term) != sample.good if sample.is_ltlf else judge.wrong(sample.node(term))
        )
        checked.offer(term, int(sample.weights[wrong[term]].sum()))
    pick = checked.pick()
    alternatives = {
        entry: judge.alternative(
            sample.node(entry.term),
            wrong[entry.term],
            checked.is_minimal(entry.size, max(entry.errors, budget or 0) if entry is pick else entry.errors),
        )
        for entry in checked.entries
    }
    notes = (_CHANCE,) if checked.may_be_chance(pick) else ()
    return _learned(alternatives[pick], list(alternatives.values()), notes, minimal_among=_language(sample))


def _worth_showing(front: Front) -> list[Entry]:
    """The recommended formula, then its neighbours, nearest first."""
    at = front.entries.index(front.pick())
    shown = range(max(0, at - _SMALLER), min(len(front.entries), at + _LARGER + 1))
    return [front.entries[index] for index in sorted(shown, key=lambda index: abs(index - at))]


def _as_tree(sample: Sample, judge: Judge, options: Options, limit: TimeLimit) -> Learned:
    limit.reserve = min(limit.seconds / 2, 2 * limit.reserve)
    grown = tree.grow(sample, options, limit)
    formula = tree.flatten(grown)
    answer = judge.alternative(formula, judge.wrong(formula))
    return _learned(answer, [answer], (), tree=grown)


def _from_good_runs(rows: Rows, judge: Judge, limit: TimeLimit) -> Learned:
    limit.reserve = limit.seconds / 2
    candidates = find_invariants(rows, limit)
    held: list[Alternative] = []
    limit.reserve = limit.seconds / 10
    for formula in candidates:
        if len(held) == _MOST_INVARIANTS or (held and limit.expired()):
            break
        verdicts = judge.verdicts(formula)
        if (verdicts == "pass").any() and np.isin(verdicts, ("pass", "untriggered")).all():
            held.append(judge.alternative(formula, np.zeros(len(verdicts), bool)))
    if not held and limit.cut_short:
        raise InputError(
            "The search ended early, before it had found anything that holds on all runs. Allow more time."
        )
    if not held:
        raise InputError(
            "All the traces are good, and no range, mode invariant or response deadline holds on all of them. "
            "Add some bad traces to learn what sets them apart."
        )
    note = "With no bad traces, these are what held on every run, the most telling first. Review each before using it."
    return _learned(held[0], held, (note,))


def _learned(pick: Alternative, alternatives: list[Alternative], notes: tuple[str, ...], **more: object) -> Learned:
    return Learned(**vars(pick), alternatives=tuple(alternatives), notes=notes, **more)  # type: ignore[arg-type]


def _sample_notes(sample: Sample) -> list[str]:
    if not sample.is_exact:
        step = number_text(float(sample.period))
        return [f"Windows were searched in steps of {step}; losses are measured on the full traces."]
    twins = int((sample.group_weights.min(axis=0) > 0)[sample.groups].sum())
    return (
        [f"{twins} traces are identical to one with the other label, so no formula fits them all."] if twins > 0 else []
    )


def _language(sample: Sample) -> str:
    if sample.is_ltlf:
        return "all LTLf formulas made of not, and, or, ->, s_next, eventually, always and until"
    levels = [len(cuts) for cuts, family in zip(sample.thresholds, sample.families, strict=True) if family.is_real]
    atoms = f"up to {max(levels)} thresholds a signal, spread over its values" if levels else "the signals and modes"
    step = number_text(float(sample.period))
    return f"formulas made of and, or, eventually, always and until over {atoms}, with every window in steps of {step}"
