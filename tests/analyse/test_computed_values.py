"""What analysis proves about means, counts and the like, held to the monitor."""

import random
from collections import Counter

import pytest

from stlsmith import InputError, monitor, traces
from stlsmith.analyse.example_search import are_proved_equivalent, passing_example
from stlsmith.analyse.fault_search import find_faults
from stlsmith.logic.declarations import Scope
from stlsmith.logic.printer import to_text
from stlsmith.logic.resolve import resolve
from stlsmith.logic.syntax.parser import parse

VALUES = [
    *"x prev(x) rate(x) time age(x) sqrt(x) sin(x) floor(x) x%2 x^2 x[t-1] max(x) count(p) at(p,x) min(x,1)".split(),
    *"mean[0:2](x) min[0:2](x) max[1:2](x) rms[0:1](x) duration[0:2](p) count[0:2](rise(p)) integral[0:1](x)".split(),
    "max[since p](x)",
    "(if p then x else 1)",
    "(if prev(x) > 0 then 1 else prev(x))",
]


def formula(text):
    return resolve(parse(text), Scope())


def proved(*texts):
    return [fault.code for fault in find_faults([formula(text) for text in texts], {})]


@pytest.mark.parametrize(
    ("texts", "code"),
    [
        (["always(mean[0:2](x) > 5 and mean[0:2](x) < 3)"], "unsatisfiable"),
        (["always(sin(x) > 1)"], "unsatisfiable"),
        (["always(duration[0:10s](p) <= 10)"], "tautology"),
        (["always(count(p) < 0 -> q)"], "tautology"),
        (["always(max[0:5](x) >= x)"], "tautology"),
        (["always(max(x, y) >= min(x, y))"], "tautology"),
        (["always(x ^ 2 >= 0)"], "tautology"),
        (["always(rate(x) > 5)", "always(rate(x) < 3)"], "conflict"),
        (["always(p -> at(q, x) > 5)", "always(p -> at(q, x) < 3)"], "conflict"),
        (["always(x < (if p then 1 else 2))", "always(p -> x > 1)"], "conflict"),
        (["always(p -> bit(x, 1))", "always(not bit(x, 1))"], "conflict"),
        (["always(rms[0:1](x) < 5)", "always(rms[0:1](x) < 7)"], "redundant"),
    ],
)
def test_what_can_be_proved_is(texts, code):
    assert proved(*texts) == [code]


@pytest.mark.parametrize(
    "texts",
    [
        ["always(mean[0:2](x) > 5)", "always(mean[0:3](x) < 3)"],
        ["always(prev(x) > 5 -> x < 3)"],
        ["always(p -> max[1:2](x) < x)"],
        ["always(bit(x, 1))", "always(not bit(x, 2))"],
    ],
)
def test_different_quantities_are_not_taken_for_one(texts):
    assert proved(*texts) == []


def test_equivalence_looks_through_a_computed_value():
    first, second = formula("always(rate(x) < 5)"), formula("not eventually(rate(x) >= 5)")
    assert not are_proved_equivalent(first, formula("always(rate(x) <= 5)"), {})
    assert are_proved_equivalent(first, formula("always(not 2 * rate(x) >= 10)"), {})
    assert proved(to_text(first), to_text(second)) == ["redundant"]


@pytest.mark.parametrize("text", ["always(x < ?)", "eventually[0:?](p)"])
def test_holes_get_no_examples_and_no_proof(text):
    with pytest.raises(InputError, match="hole"):
        passing_example(formula(text), {})
    with pytest.raises(InputError, match="hole"):
        are_proved_equivalent(formula(text), formula(text), {})


def random_condition(chance, values, depth):
    if not depth:
        op, limit = chance.choice(["<", "<=", "==", ">=", ">"]), chance.choice([0, 1, 2, "x", *values])
        test = f"{chance.choice(values)} {op} {limit}"
        return chance.choice([test] * 6 + ["p", "changed(x)", "bit(x, 0)", f"rise({test})"])
    a, b, c = (random_condition(chance, values, chance.randrange(depth)) for _ in range(3))
    return chance.choice([f"({a} and {b})", f"({a} or {b})", f"(not {a})", f"(if {a} then {b} else {c})"])


def random_log(chance):
    times = sorted(chance.sample(range(8), chance.randint(2, 6))) if chance.random() < 0.5 else list(range(5))
    levels = chance.sample([-1.0, 0.0, 0.5, 1.0, 2.0, 3.0], 2)
    flags = chance.choice([[True], [False], [True, False], [False, False, True]])
    return traces.load(
        {"time": times, "x": [chance.choice(levels) for _ in times], "p": [chance.choice(flags) for _ in times]},
        time_unit="s",
    )


def is_contradicted(fault, verdicts):
    subject, others_hold = verdicts[fault.subject], all(verdicts[n] in ("pass", "untriggered") for n in fault.others)
    if fault.code == "tautology":
        return subject in (("pass", "fail") if fault.trigger else ("fail",))
    if fault.code == "redundant":
        return others_hold and subject == "fail"
    return others_hold and subject in (("pass",) if fault.trigger else ("pass", "untriggered"))


def test_no_log_contradicts_a_finding():
    chance, seen = random.Random(0), Counter()
    logs = [random_log(chance) for _ in range(12)]
    for _ in range(80):
        values = chance.sample(VALUES, 2)
        bodies = [
            [random_condition(chance, values, chance.randrange(3)) for _ in range(chance.randint(1, 2))]
            for _ in range(3)
        ]
        formulas = [formula(f"always({' -> '.join(body)})") for body in bodies]
        if faults := list(find_faults(formulas, {})):
            outcomes = list(zip(*(monitor.verdicts(each, logs) for each in formulas), strict=True))
            for fault in faults:
                seen[fault.code] += 1
                assert not any(is_contradicted(fault, each) for each in outcomes), (fault, [*map(to_text, formulas)])
    assert len(seen) == 4 and min(seen.values()) >= 3
