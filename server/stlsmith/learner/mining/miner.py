"""Gathers rules of every kind, puts the most telling first, and has the monitor confirm each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from stlsmith.errors import InputError
from stlsmith.learner import notes
from stlsmith.learner.data.round_numbers import roundest
from stlsmith.learner.data.shared_signals import Feature, SharedSignals
from stlsmith.learner.judge import Judge
from stlsmith.learner.limit import TimeLimit
from stlsmith.learner.mining import limits, states
from stlsmith.learner.mining.bookkeeping import reason_to_skip
from stlsmith.learner.mining.rules import Folds, Kind, Rule
from stlsmith.learner.result import Alternative, Learned, Progress
from stlsmith.logic.declarations import Scope, Signal
from stlsmith.logic.diagnostic import FormulaError
from stlsmith.logic.printer import to_text
from stlsmith.logic.resolve import resolve
from stlsmith.logic.tree import Name, negation

_MOST_RULES, _RULES_AFTER_A_STOP = 30, 10
_TURNS: dict[Kind, float] = {"deadline": 1, "invariant": 1.5, "relation": 1.5, "rate": 2.5, "range": 2.5}
_MANY_FOLDS = 10


def mine(rows: SharedSignals, judge: Judge, limit: TimeLimit, report: Callable[[Progress], None]) -> Learned:
    reasons = {feature.signal: reason for feature in rows.features if (reason := reason_to_skip(feature, rows))}
    features, folds = [each for each in rows.features if each.signal not in reasons], Folds(rows)
    limit.reserve = limit.seconds / 2
    found: list[Rule] = []
    with np.errstate(all="ignore"):
        for rule in _rules(features, rows, folds, limit):
            if not found:
                report(Progress(to_text(rule.formula), 0, 0.0))
            found.append(rule)
    limit.reserve = limit.seconds / 10
    held: dict[Rule, Alternative] = {}
    doubted: set[str] = set()
    constants = [limits.constancy(each) for each in rows.features if reasons.get(each.signal) == "constant"]
    for rule in [*_ranked(found, folds), *constants]:
        if held and rule in constants:  # they are only better than no answer
            break
        is_enough = len(held) >= (1 if limit.left() < limit.reserve else _RULES_AFTER_A_STOP)
        if len(held) == _MOST_RULES or (is_enough and limit.expired()):
            break
        tries = [rule, *_once_recorded(rule, rows)]
        if confirmed := next((each for each in tries if _is_confirmed(each, rows, judge)), None):
            plain = judge.alternative(confirmed.formula, np.zeros(len(rows.traces), bool))
            held[rule] = replace(plain, held_out=1 - len(rule.misses) / folds.count)
        elif rule.kind == "range":
            doubted |= rule.signals
    unused = {each.signal for each in features}.difference(*(rule.signals for rule in held))
    skipped = {name: reason for name, reason in reasons.items() if not any(name in rule.signals for rule in held)}
    said = notes.about_unused_signals(skipped, unused & doubted, unused - doubted)
    if not held:
        raise InputError(
            " ".join([notes.NOT_MINED_IN_TIME if limit.cut_short else notes.NOT_MINED, *rows.notes, *said])
        )
    passed = folds.count - len(frozenset[int]().union(*(rule.misses for rule in held)))
    said = [notes.GOOD_ONLY, notes.about_held_out(passed, folds.count, folds.are_runs), *said]
    return Learned(**vars(next(iter(held.values()))), alternatives=tuple(held.values()), notes=tuple(said))


def _rules(features: list[Feature], rows: SharedSignals, folds: Folds, limit: TimeLimit) -> Iterator[Rule]:
    """The cheapest kinds first."""
    reals = [
        replace(each, values=np.where(np.isinf(each.values), np.nan, each.values)) for each in features if each.is_real
    ]
    flags = [each for each in features if not each.is_real]
    for real in reals:
        yield limits.range_of(real, folds)
        yield from limits.rate_limit(real, rows, folds) if rows.traces[0].clock.unit == "s" else ()
    for flag in flags:
        if isinstance(flag.subject, Name) and not (flag.values == 1).any():
            yield Rule("range", frozenset([flag.signal]), negation(flag.subject), 0.5)
    modes = [state for flag in flags for state in states.states_of(flag, rows)]
    for state in modes:
        if not limit.expired():
            yield from states.invariants(state, modes, reals, folds)
    followers: set[frozenset[str]] = set()
    for first, second in combinations(filter(limits.swings, reals), 2):
        if not limit.expired() and (rule := limits.relation(first, second, rows, folds)):
            followers |= {rule.signals} if rule.strength > 1 else set()
            yield rule
    # A signal that follows another crosses its thresholds with it, and so would only repeat its deadlines.
    names = [real.signal for real in reals]
    repeats = {max(pair, key=names.index) for pair in followers}
    leaders = (real for real in reals if real.signal not in repeats and not limit.expired())
    every = [*modes, *(state for real in leaders for state in states.states_of(real, rows))]
    deadlines = states.Deadlines(every, rows, folds)
    for response in every:
        if not limit.expired():
            yield from deadlines.of(response)


def _ranked(rules: list[Rule], folds: Folds) -> list[Rule]:
    """The kinds take turns, and a further rule about the same signals waits for the others."""
    turns: list[tuple[float, Rule]] = []
    taken: Counter[object] = Counter()
    for rule in sorted(rules, key=lambda rule: -rule.strength):
        if rule.misses and folds.are_runs and folds.count >= _MANY_FOLDS and rule.kind != "range":
            continue
        subject = rule.kind, rule.signals
        taken.update([subject, (subject, rule.edge)])
        if taken[subject] == 1:
            taken[rule.kind] += 1
            turns.append((taken[rule.kind] * _TURNS[rule.kind], rule))
        elif taken[subject, rule.edge] == 1:
            turns.append(((taken[rule.kind] + 4) * _TURNS[rule.kind], rule))
    return [rule for _, rule in sorted(turns, key=lambda pair: pair[0])]


def _once_recorded(rule: Rule, rows: SharedSignals) -> Iterator[Rule]:
    """The rule from when its signals have all begun, if some run starts without one of them."""
    firsts = (run.time[np.argmax(~np.isnan(run.columns[name].values))] for run in rows.traces for name in rule.signals)
    if (start := float(max(firsts))) > 0:
        yield rule._replace(start=roundest(start, 1.2 * start))


def _is_confirmed(rule: Rule, rows: SharedSignals, judge: Judge) -> bool:
    units = {name: Signal(name, "real", unit) for name in rule.signals if (unit := rows.unit(name))}
    try:
        verdicts = judge.verdicts(resolve(rule.formula, Scope(units)))
    except FormulaError:  # the signals' units do not allow the relation
        return False
    return bool((verdicts == "pass").any() and not judge.disagrees(verdicts).any())
