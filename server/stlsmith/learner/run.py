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
from stlsmith.learner.judge import Judge
from stlsmith.learner.light_terms import ALWAYS, EVENTUALLY, OR, Term, atom, make
from stlsmith.learner.limit import TimeLimit
from stlsmith.learner.mining.miner import mine
from stlsmith.learner.result import SLACK, Alternative, Learned, Options, Progress
from stlsmith.learner.templates.filling import fill
from stlsmith.logic.declarations import Scope
from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import Unary, walk
from stlsmith.traces.trace import Trace

Report = Callable[[Progress], None]
_SMALLER, _LARGER = 4, 2  # alternatives on either side of the recommended formula
_POOR_LOSS, _WORTH_WINDOWS, _FEW_ROWS = 0.1, 0.5, 5
_NODE_EFFORT = 0.1  # of the time limit
_FALLBACK_SHARE, _FALLBACK_SCORE, _FALLBACK_EFFORT = 0.3, 0.8, 0.1
_ROUNDING_SECONDS = 2e-7  # for one step of one trace
_MAXSAT_STEPS, _MAXSAT_THRESHOLDS = 256, 512  # clauses grow with the square of the steps, but not with thresholds


def learn_from(
    traces: Sequence[Trace],
    options: Options,
    limit: TimeLimit,
    report: Report | None = None,
    weights: Sequence[float] | None = None,
    scope: Scope | None = None,
) -> Learned:
    """`scope` has the names that a template may use."""
    judge, most_loss = _judge(traces, options, weights), options.max_loss
    if options.template is not None:
        learned = fill(judge, scope or Scope(), options, limit, report or (lambda _: None))
        most_loss = most_loss or 0 if judge.good.all() else most_loss
    else:
        rows = SharedSignals(judge.traces, options.signals)
        if judge.good.all():
            learned = mine(rows, judge, limit, report or (lambda _: None))
        else:
            learned = _from_both_classes(rows, judge, options, limit, report)
        learned = replace(learned, notes=(*rows.notes, *learned.notes))
    if 0 < judge.guessing_errors <= (learned.weighted_loss + SLACK) * judge.weights.sum():
        said = [note for note in learned.notes if note != notes.CHANCE]
        learned = replace(learned, is_guess=True, notes=(*said, notes.NO_BETTER_THAN_A_GUESS))
    return replace(
        learned,
        notes=(*learned.notes, *([notes.about_early_end(limit)] if limit.cut_short else [])),
        is_within_loss=most_loss is None or learned.weighted_loss <= most_loss + SLACK,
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
    may_fall_back = options.max_loss is not None and options.engine == "auto" and not options.tree
    for_tree = limit.seconds * _FALLBACK_SHARE * may_fall_back
    limit.reserve += for_tree
    if options.tree:
        learned = _as_tree(sample, judge, options, limit, limit.seconds * _NODE_EFFORT)
    else:
        learned = _best(sample, judge, options, limit, report, for_tree)
    if _may_need_windows(sample, learned, options) and not limit.expired():
        rows.is_timed = True
        windowed = build_sample(rows, judge.good, judge.weights)
        other = _best(windowed, judge, options, limit, report, for_tree)
        is_briefer = other.weighted_loss <= learned.weighted_loss and other.size <= learned.size * _WORTH_WINDOWS
        if is_briefer or (
            other.weighted_loss < learned.weighted_loss * _WORTH_WINDOWS and notes.CHANCE not in other.notes
        ):
            sample, learned = windowed, replace(other, notes=(notes.WINDOWS_IN_ROWS, *other.notes))
    limit.reserve -= for_tree
    if may_fall_back and learned.weighted_loss > (options.max_loss or 0) + SLACK:
        learned = _with_fallback(learned, sample, judge, options, limit)
    said = [*notes.about_sample(sample), *learned.notes]
    if unlabelled := sum(trace.label is None for trace in judge.traces):
        said.append(notes.about_unlabelled(unlabelled))
    if is_starved and limit.cut_short and not limit.stop.is_set():
        said.append(notes.STARVED)
    return replace(learned, notes=tuple(said))


def _may_need_windows(sample: Sample, learned: Learned, options: Options) -> bool:
    """Without a time column plain LTLf goes first, but it cannot say "within five rows" briefly."""
    nexts = sum(isinstance(part, Unary) and part.op == "s_next" for part in walk(learned.node))
    is_clumsy = options.max_loss is None and nexts >= _FEW_ROWS and not learned.minimal
    is_poor = is_clumsy or learned.weighted_loss > max(_POOR_LOSS, options.max_loss or 0) + SLACK
    is_default = options.engine == "auto" and not options.tree
    return sample.is_ltlf and is_default and is_poor and sample.steps > _FEW_ROWS


def _reserve(sample: Sample, judge: Judge, limit: TimeLimit) -> float:
    """Seconds to keep back for rounding and checking the answers."""
    margin = 0.05 + limit.seconds / 50
    if sample.is_ltlf:
        return margin
    typical = make(ALWAYS, make(OR, atom(0), Term(EVENTUALLY, (atom(0),), high=1)))
    return margin + 4 * (judge.seconds_for(to_node(sample, typical)) + sample.count * sample.steps * _ROUNDING_SECONDS)


def _best(
    sample: Sample, judge: Judge, options: Options, limit: TimeLimit, report: Report | None, for_tree: float
) -> Learned:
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
        if wrong and (limit.left() < (limit.reserve - for_tree) / 2 or (limit.stop.is_set() and len(wrong) >= 3)):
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


def _with_fallback(closest: Learned, sample: Sample, judge: Judge, options: Options, limit: TimeLimit) -> Learned:
    """A tree only needs some formula that splits each node, so it reaches any loss that can be reached."""
    if sample.unavoidable_errors >= (closest.weighted_loss - SLACK) * sample.weights.sum() or limit.expired():
        return closest
    grown = _as_tree(sample, judge, replace(options, min_score=_FALLBACK_SCORE), limit, _FALLBACK_EFFORT)
    if grown.weighted_loss > (options.max_loss or 0) + SLACK:
        return closest
    return replace(grown, alternatives=(*closest.alternatives, *grown.alternatives), notes=(notes.FROM_A_TREE,))


def _as_tree(sample: Sample, judge: Judge, options: Options, limit: TimeLimit, effort: float) -> Learned:
    grown = decision_tree.grow(sample, options, limit, judge.seconds_for, effort)
    formula = decision_tree.flatten(grown)
    answer = judge.alternative(formula, judge.wrong(formula))
    return replace(_learned(answer, [answer]), tree=grown)


def _learned(pick: Alternative, alternatives: Iterable[Alternative]) -> Learned:
    return Learned(**vars(pick), alternatives=tuple(alternatives))
