"""One learning run, from labelled traces to checked answers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from stlsmith.errors import InputError
from stlsmith.learner import notes
from stlsmith.learner.candidates.front import Entry, Front
from stlsmith.learner.candidates.respelling import to_node
from stlsmith.learner.data.resampling import build_sample
from stlsmith.learner.data.sample import Sample
from stlsmith.learner.data.shared_signals import SharedSignals
from stlsmith.learner.data.weights import balanced_weights, whole_weights
from stlsmith.learner.engines import decision_tree, schedule
from stlsmith.learner.engines.invariants import find_invariants
from stlsmith.learner.judge import Judge
from stlsmith.learner.light_terms import ALWAYS, EVENTUALLY, OR, Term, atom, make
from stlsmith.learner.limit import TimeLimit
from stlsmith.learner.result import SLACK, Alternative, Learned, Options, Progress
from stlsmith.logic.printer import to_text
from stlsmith.traces.trace import Trace

Report = Callable[[Progress], None]
_SMALLER, _LARGER = 4, 2  # alternatives on either side of the recommended formula
_MOST_INVARIANTS = 30
_ROUNDING_SECONDS = 2e-7  # for one step of one trace
_MAXSAT_STEPS, _MAXSAT_THRESHOLDS = 256, 512  # clauses grow with the square of the steps, but not with thresholds


def learn_from(
    traces: Sequence[Trace],
    options: Options,
    limit: TimeLimit,
    report: Report | None = None,
    weights: Sequence[float] | None = None,
) -> Learned:
    judge = _judge(traces, options, weights)
    rows = SharedSignals(judge.traces)
    if judge.good.all():
        learned = _from_good_runs(rows, judge, limit)
    else:
        learned = _from_both_classes(rows, judge, options, limit, report)
    return replace(
        learned,
        notes=(*rows.notes, *learned.notes, *([notes.about_early_end(limit)] if limit.cut_short else [])),
        is_within_loss=options.max_loss is None or learned.weighted_loss <= options.max_loss + SLACK,
        is_cut_short=limit.cut_short,
    )


def _judge(traces: Sequence[Trace], options: Options, weights: Sequence[float] | None) -> Judge:
    """Shuffled, because the engines judge a formula by its first traces."""
    good = np.array([trace.label != "bad" for trace in traces], bool)
    if not good.any():
        raise InputError("There is no good trace to learn from. Give good runs, with or without bad ones.")
    whole = whole_weights([trace.weight for trace in traces] if weights is None else weights, len(good))
    if options.balanced and not good.all():
        whole = balanced_weights(good, whole)
    order = np.random.default_rng(0).permutation(len(traces))
    return Judge([traces[index] for index in order.tolist()], good[order], whole[order], order)


def _from_both_classes(
    rows: SharedSignals, judge: Judge, options: Options, limit: TimeLimit, report: Report | None
) -> Learned:
    if options.engine == "maxsat":
        sample = build_sample(rows, judge.good, judge.weights, _MAXSAT_STEPS)
        sample = replace(sample, most_thresholds=_MAXSAT_THRESHOLDS)
    else:
        sample = build_sample(rows, judge.good, judge.weights)
    limit.reserve = min(limit.seconds / 2, _reserve(sample, judge, limit))
    is_starved = limit.left() - limit.reserve < limit.seconds / 2
    learned = _as_tree(sample, judge, options, limit) if options.tree else _best(sample, judge, options, limit, report)
    said = [*notes.about_sample(sample), *learned.notes]
    if unlabelled := sum(trace.label is None for trace in judge.traces):
        said.append(notes.about_unlabelled(unlabelled))
    if is_starved and limit.cut_short and not limit.stop.is_set():
        said.append(notes.STARVED)
    return replace(learned, notes=tuple(said))


def _reserve(sample: Sample, judge: Judge, limit: TimeLimit) -> float:
    """Seconds to keep back for rounding and checking the answers."""
    margin = 0.05 + limit.seconds / 50
    if sample.is_ltlf:
        return margin
    typical = make(ALWAYS, make(OR, atom(0), Term(EVENTUALLY, (atom(0),), high=1)))
    return margin + 4 * (judge.seconds_for(to_node(sample, typical)) + sample.count * sample.steps * _ROUNDING_SECONDS)


def _best(sample: Sample, judge: Judge, options: Options, limit: TimeLimit, report: Report | None) -> Learned:
    total = int(sample.weights.sum())

    def on_better(entry: Entry) -> None:
        if report:
            report(Progress(to_text(to_node(sample, entry.term)), entry.size, entry.errors / total))

    budget = None if options.max_loss is None else int((options.max_loss + SLACK) * total)
    found = Front(sample, budget, on_better)
    schedule.search(found, limit, options.engine, limit.seconds)
    # The engines may have seen a coarser grid, so the recommendation is made again from the monitor's verdicts.
    checked = Front(sample, budget, floors=found.floors)
    wrong: dict[Term, np.ndarray] = {}
    for entry in _worth_showing(found):
        if wrong and (limit.left() < limit.reserve / 2 or (limit.stop.is_set() and len(wrong) >= 3)):
            limit.cut_short = True
            break
        term = schedule.rounded(sample, entry.term)
        wrong[term] = (
            schedule.verdicts(sample, term) != sample.good if sample.is_ltlf else judge.wrong(to_node(sample, term))
        )
        checked.offer(term, int(sample.weights[wrong[term]].sum()))
    pick = checked.pick()
    alternatives = {
        entry: judge.alternative(
            to_node(sample, entry.term),
            wrong[entry.term],
            checked.is_minimal(entry.size, max(entry.errors, budget or 0) if entry is pick else entry.errors),
        )
        for entry in checked.entries
    }
    return replace(
        _learned(alternatives[pick], alternatives.values()),
        notes=(notes.CHANCE,) if checked.may_be_chance(pick) else (),
        minimal_among=notes.searched_formulas(sample),
    )


def _worth_showing(front: Front) -> list[Entry]:
    """The recommended formula, then its neighbours, nearest first."""
    at = front.entries.index(front.pick())
    shown = range(max(0, at - _SMALLER), min(len(front.entries), at + _LARGER + 1))
    return [front.entries[index] for index in sorted(shown, key=lambda index: abs(index - at))]


def _as_tree(sample: Sample, judge: Judge, options: Options, limit: TimeLimit) -> Learned:
    grown = decision_tree.grow(sample, options, limit, judge.seconds_for)
    formula = decision_tree.flatten(grown)
    answer = judge.alternative(formula, judge.wrong(formula))
    return replace(_learned(answer, [answer]), tree=grown)


def _from_good_runs(rows: SharedSignals, judge: Judge, limit: TimeLimit) -> Learned:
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
    return replace(_learned(held[0], held), notes=(notes.GOOD_ONLY,))


def _learned(pick: Alternative, alternatives: Iterable[Alternative]) -> Learned:
    return Learned(**vars(pick), alternatives=tuple(alternatives))
