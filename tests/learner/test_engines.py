"""The engines against the monitor, and against each other."""

from dataclasses import replace

import numpy as np
import pytest

import stlsmith
from stlsmith import monitor, parse
from stlsmith.learner import light_terms
from stlsmith.learner.candidates.front import Front
from stlsmith.learner.candidates.respelling import to_node
from stlsmith.learner.engines import schedule
from stlsmith.learner.engines.ltl.exhaustive import Enumeration
from stlsmith.learner.engines.maxsat import maxsat_search
from stlsmith.learner.engines.stl import shapes
from stlsmith.learner.light_terms import (
    ALWAYS,
    AND,
    EVENTUALLY,
    IMPLIES,
    NEXT,
    NOT,
    OR,
    UNBOUNDED,
    UNTIL,
    Term,
    atom,
    make,
)
from stlsmith.learner.limit import TimeLimit
from stlsmith.learner.result import Options
from stlsmith.learner.run import learn_from
from stlsmith.logic.printer import to_text
from stlsmith.traces import load
from tests.support.planting import coin_flips, wandering_signals


def ragged(draw, random, count, longest, signals):
    return [draw(random, 1, int(random.integers(1, longest + 1)), signals)[0] for _ in range(count)]


def random_term(random, depth, operators, leaf, steps=None):
    if depth == 0 or random.random() < 0.15:
        return leaf()
    op = operators[random.integers(len(operators))]
    operands = tuple(random_term(random, depth - 1, operators, leaf, steps) for _ in range(2 if op >= AND else 1))
    if steps is None or op not in light_terms.TEMPORAL:
        return Term(op, operands)
    low = int(random.choice([0, 0, 1, 3]))
    return Term(op, operands, low=low, high=int(random.choice([UNBOUNDED, low, low + 2, steps - 1])))


def wrong_by_monitor(sample, term, traces):
    verdicts = np.array(monitor.verdicts(to_node(sample, term), traces))
    return np.where(sample.good, ~np.isin(verdicts, ["pass", "untriggered"]), verdicts != "fail")


def test_a_tree_reaches_the_loss_that_no_small_formula_does():
    pattern = np.random.default_rng(0).random(40) < 0.5
    near_misses = [{"p": pattern ^ (np.arange(40) == step)} for step in range(1, 40, 2)]
    traces = [replace(load(run), label="bad") for run in near_misses] + [load({"p": pattern})]
    learned = learn_from(traces, Options(max_loss=0), TimeLimit(0.3, now=lambda: 0))
    assert learned.tree is not None and learned.loss == 0
    assert stlsmith.check(learned.formula, {"p": pattern})
    assert {stlsmith.check(learned.formula, run).verdict for run in near_misses} == {"fail"}


def test_untimed_tables_mean_what_the_monitor_means(sample_of):
    random = np.random.default_rng(1)
    traces = ragged(coin_flips, random, 70, 7, "pq")
    sample = sample_of(traces, random.random(70) < 0.5)
    operators = NOT, NEXT, EVENTUALLY, ALWAYS, AND, OR, IMPLIES, UNTIL
    for _ in range(100):
        term = random_term(random, 3, operators, lambda: atom(int(random.choice(sample.propositions))))
        wrong = schedule.verdicts(sample, term) != sample.good
        assert (wrong == wrong_by_monitor(sample, term, traces)).all(), to_text(to_node(sample, term))


def test_windowed_tables_count_the_errors_that_the_monitor_counts(sample_of):
    random = np.random.default_rng(2)
    traces = ragged(wandering_signals, random, 70, 12, "ab")
    sample = sample_of(traces, random.random(70) < 0.5)

    def leaf():
        return atom(int(random.integers(4)), round(random.normal(), 2) + 0.00005)

    for _ in range(200):
        term = random_term(random, 3, (EVENTUALLY, ALWAYS, ALWAYS, AND, OR, UNTIL), leaf, sample.steps)
        wrong = schedule.verdicts(sample, term) != sample.good
        assert (wrong == wrong_by_monitor(sample, term, traces)).all(), to_text(to_node(sample, term))


@pytest.mark.parametrize("seed", range(8))
def test_enumeration_and_maxsat_agree_on_the_minimal_size_for_each_loss(sample_of, seed):
    random = np.random.default_rng(seed)
    traces = ragged(coin_flips, random, 14, 5, "pq")
    sample = sample_of(traces, np.arange(14) % 2 == 0, random.integers(1, 4, 14))
    enumerated = Front(sample)
    enumeration = Enumeration(enumerated)
    while enumeration.size < 5:
        enumeration.advance(10**7)
    for size, errors, _ in enumerated.entries:
        solved = Front(sample, errors)
        schedule.search(solved, TimeLimit(600), "maxsat", 1)
        assert solved.pick()[:2] == (size, errors)
        assert solved.is_minimal(size, errors) and enumerated.is_minimal(size, errors)


@pytest.mark.parametrize("seed", range(3))
def test_the_window_scan_and_maxsat_prove_the_same_least_errors(sample_of, seed):
    random = np.random.default_rng(seed)
    traces = ragged(wandering_signals, random, 12, 5, "a")
    sample = sample_of(traces, np.arange(12) % 2 == 0)
    scanned = Front(sample, 0)
    schedule.search(scanned, TimeLimit(600), "auto", 0.01)
    least = scanned.floors[2]
    within, beyond = Front(sample, least), Front(sample, least - 1)
    schedule.search(within, TimeLimit(600), "maxsat", 1)
    assert within.pick().size <= 2 and within.pick().errors <= least
    if least:
        schedule.search(beyond, TimeLimit(600), "maxsat", 1)
        assert beyond.floors[2] == least


def test_the_proof_for_two_nodes_covers_an_atom_that_waits_for_itself(sample_of, monkeypatch):
    runs = [load({"x": values}) for values in ([5, 5, 5, 5], [5, 5, 5, 2], [5, 5], [5, 2, 5, 5])]
    monkeypatch.setattr(shapes, "pair_shapes", lambda _: [])  # which would find it too, but prove nothing
    front = Front(sample_of(runs, [True, True, False, False]), 0)
    schedule.search(front, TimeLimit(600), "auto", 0)
    assert front.floors[2] == 0


def test_maxsat_recombines_the_parts_of_known_formulas(sample_of):
    traces = coin_flips(np.random.default_rng(3), 200, 2, "pqr")
    good = np.array(monitor.verdicts(parse("(always(p) or always(q)) and eventually(r)"), traces)) == "pass"
    sample = sample_of(traces, good)
    p, q, r = (
        make(op, atom(family)) for op, family in zip((ALWAYS, ALWAYS, EVENTUALLY), sample.propositions, strict=True)
    )
    front = Front(sample, 0)
    front.offer(
        bloated := make(OR, make(AND, p, r), make(AND, q, r)), sample.errors(schedule.verdicts(sample, bloated))
    )
    assert front.pick()[:2] == (9, 0)
    maxsat_search.combine(front, TimeLimit(600), schedule.evaluator(sample))
    assert front.pick()[:2] == (8, 0)
