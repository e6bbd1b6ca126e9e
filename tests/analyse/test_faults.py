import random
from collections import Counter

import pytest

from stlsmith.analyse import fault_search as faults
from stlsmith.analyse.fault_search import find_faults
from stlsmith.logic.printer import to_text
from stlsmith.logic.syntax.parser import parse
from stlsmith.logic.tree import Window
from stlsmith.workspace.state import open_document
from tests.analyse.lasso import Lasso, random_requirement
from tests.support.findings import faults_of

MODES = "signal m: {A, B}\n"


def findings(*formulas, declarations="", path=None):
    text = declarations + "".join(f"R-{n}:\n  stl: {formula}\n" for n, formula in enumerate(formulas, 1))
    document = open_document(text, path)
    assert {found.code for found in document.spec.diagnostics} <= {"first-row-only"}
    return sorted({(found.code, found.severity, found.message) for found in faults_of(document)})


@pytest.mark.parametrize(
    ("formulas", "code", "words"),
    [
        (["always(x > 5 and x < 3)"], "unsatisfiable", "R-1 can never hold"),
        (["always(abs(x) < -1)"], "unsatisfiable", "R-1"),
        (["always(once[0:5](p) and not p)"], "unsatisfiable", "R-1"),
        (["always(x > 5 or x < 7)"], "tautology", "R-1 can never fail"),
        (["always(p -> eventually[0:1h](p))"], "tautology", "R-1 can never fail"),
        (["rise(a) -> eventually[0:1s](b)"], "tautology", "R-1 can never fail"),
        (["fall(a) and always(b)"], "unsatisfiable", "R-1 can never hold"),
        (["always[0:9](x > 5 and x < 3 -> a)"], "tautology", "can never occur"),
        (["always(x > 5 and x < 3 -> a)"], "tautology", "x > 5 and x < 3, can never occur"),
        (["always(a -> x > 5 and x < 3)"], "conflict", "never be met once a holds"),
        (
            ["always(a -> always[0:5s](v))", "always(a -> eventually[0:2s](not v))"],
            "conflict",
            "R-1 and R-2 cannot both hold once a holds",
        ),
        (["always(a -> always[0:3h](v))", "always(rise(a) -> eventually[1us:2us](not v))"], "conflict", "R-1 and R-2"),
        (
            ["always(x > y)", "always(w < 1)", "always(y > z)", "always(z > x)"],
            "conflict",
            "R-1, R-3 and R-4 cannot all",
        ),
        (
            ["always(a -> b)", "always(b -> eventually[0:1](c))", "always(a -> always[0:2](not c))"],
            "conflict",
            "R-1, R-2 and R-3",
        ),
        (["always(a -> p until[0:5] q)", "always(a -> always[0:6](not q))"], "conflict", "R-1 and R-2"),
        (["always(x < 7)", "always(x < 5)"], "redundant", "R-1 follows from R-2"),
        (
            ["always(a -> eventually[0:5us](b))", "always(a -> eventually[0:2h](b))"],
            "redundant",
            "R-2 follows from R-1",
        ),
        (["always(a -> next(b))", "always(a -> s_next(b))"], "redundant", "R-1 follows from R-2"),
        (["always(a -> s_next(b))", "always(a -> s_next(not b))"], "conflict", "R-1 and R-2"),
        (["always(a -> false)", "always(a)"], "conflict", "R-1 and R-2 cannot both hold."),
        (["always(a -> b)", "always(not b -> not a)"], "redundant", "R-2 follows from R-1"),
    ],
)
def test_each_fault_is_named(formulas, code, words):
    [(found, severity, message)] = findings(*formulas)
    assert (found, severity) == (code, "error" if code in ("unsatisfiable", "conflict") else "warning")
    assert words in message


@pytest.mark.parametrize(
    "formulas",
    [
        ["always(not fault)", "always(fault -> alarm)"],
        ["always(x <= 130)", "always(x > 130 -> eventually[0:1](alarm))", "always(not alarm or not quiet)"],
        ["always(not fault)", "always(fault -> x > 5)", "always(x < 3)"],
        ["always(a -> x > 5)", "always(b -> x < 3)"],
        ["always(a -> always[0:2s](v))", "always(a -> eventually[0:5s](not v))"],
        ["always(eventually[0:1](p))", "always(eventually[0:1](not p))"],
        ["always(a -> false)"],
        ["always(not fault) and always(fault -> alarm)"],
        ["always(a -> false) and always(a -> b and not c)", "always(b -> c)"],
        ["eventually(not s_next(true))"],
        ["always(a -> s_next(true))"],
        ["always[0.0001ns:inf](a -> b)"],
    ],
)
def test_sound_specifications_raise_nothing(formulas):
    assert findings(*formulas) == []


def test_faults_are_proved_in_converted_units():
    declarations = "signal v: real [m/s]\nsignal w: real [km/h]\n"
    assert not findings("always(v > 36 [km/h])", "always(v < 11)", declarations=declarations)
    [(code, _, _)] = findings("always(v > w)", "always(w >= 36)", "always(v <= 10)", declarations=declarations)
    assert code == "conflict"


def test_only_declared_modes_are_taken_to_be_all_there_are(tmp_path):
    (tmp_path / "log.csv").write_text("time,m\n0,A\n0.5,B\n")
    formulas = "always(m != A)", "always(m != B)"
    assert [code for code, *_ in findings(*formulas, declarations=MODES)] == ["conflict"]
    assert findings(*formulas, declarations='trace "log.csv"\n', path=tmp_path / "a.req") == []


def test_numbered_modes_are_equal_however_they_are_spelled():
    declarations = "signal m: {1, 2}\nsignal n: {1, 2.0}\n"
    assert findings("always(m == n)", "always(m != 1)", declarations=declarations) == []


def test_unchanged_requirements_are_not_proved_again(monkeypatch):
    formulas, memory = [*map(parse, ["always(x > 5 and x < 3)", "always(y < 5)", "always(y < 7)"])], faults.Memory()
    before = list(find_faults(formulas, {}, memory))
    monkeypatch.setattr(faults, "refute", lambda *_: pytest.fail("proved again"))
    assert list(find_faults([*formulas, parse("always(z > 1)")], {}, memory)) == before != []


def is_contradicted(fault, formulas, lasso):
    subject = lasso.truth(formulas[fault.subject], 0)
    others = min((lasso.truth(formulas[n], 0) for n in fault.others), default=1)
    triggered = lasso.truth(Window("eventually", fault.trigger), 0) == 1 if fault.trigger else None
    if fault.code == "tautology":
        return triggered if fault.trigger else subject == -1
    if fault.code == "redundant":
        return others >= 0 and subject == -1
    return subject >= 0 and others >= 0 and triggered is not False


def test_no_finding_is_contradicted_by_brute_force():
    rng, seen = random.Random(1), Counter()
    for _ in range(250):
        formulas = [random_requirement(rng) for _ in range(3)]
        for fault in find_faults(formulas, {}):
            seen[fault.code] += 1
            for lasso in (Lasso(rng) for _ in range(25)):
                assert not is_contradicted(fault, formulas, lasso), (fault, [*map(to_text, formulas)], lasso.rows)
    assert len(seen) == 4 and min(seen.values()) >= 10
