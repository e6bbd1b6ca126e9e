import random

import pytest

from stlsmith.logic.declarations import Constant, Signal
from stlsmith.logic.diagnostic import apply_edits
from stlsmith.logic.syntax.parser import parse
from stlsmith.spec import ParseCache, parse_spec, read_spec
from stlsmith.spec.formats.req import blocks, reparsing
from stlsmith.spec.formats.req.declaration_lines import signal_text
from stlsmith.spec.formats.req.layout import plain_lines, split
from tests.support.specs import requirement_file


def codes(spec):
    return [diagnostic.code for diagnostic in spec.diagnostics if diagnostic.code != "first-row-only"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A-1: Go\nfar.\nStop.", [("A-1", "Go far.", ""), ("line-3", "Stop.", "")]),
        ("Go.\n  Far.\n  stl: a\n    and b", [("line-1", "Go. Far.", "a\n    and b")]),
        ("Heading\nA-1: Go.", [("line-1", "Heading", ""), ("A-1", "Go.", "")]),
        ("Go\u00a0far.", [("line-1", "Go far.", "")]),
        ("signal\n  stl: x", [("line-1", "signal", "x")]),
        ("Heading\n\nGo.", [("line-1", "Heading", ""), ("line-3", "Go.", "")]),
        ("Note: Pump #2 shall stop.", [("line-1", "Note: Pump #2 shall stop.", "")]),
        ("- a_b: Go\n2) Stop\n3.2.1 Wait", [("a_b", "Go", ""), ("line-2", "Stop", ""), ("line-3", "Wait", "")]),
        ("Stop within\n1.5 seconds.", [("line-1", "Stop within 1.5 seconds.", "")]),
        ("Stay under\n130.", [("line-1", "Stay under 130.", "")]),
        ("Stay above\n-5 degrees.", [("line-1", "Stay above -5 degrees.", "")]),
        ("Stop at\n12:30 sharp.", [("line-1", "Stop at 12:30 sharp.", "")]),
        ("3.2 The fan runs.\n3.3 V is fine.", [("line-1", "The fan runs.", ""), ("line-2", "3.3 V is fine.", "")]),
        ("Go\n# why\n  far.\n  # how\n  stl: a\n# end", [("line-1", "Go far.", "a")]),
        ("R1:\n  stl: a\n  stl: b", [("R1", "", "a"), ("line-3", "", "b")]),
        ("R1: Go.\n\n  stl: a", [("R1", "Go.", ""), ("line-3", "", "a")]),
        ("  stl: a\n\n   and b\nor c", [("line-1", "", "a\n\n   and b\nor c")]),
        ("signal strength shall be high.", [("line-1", "signal strength shall be high.", "")]),
        ("let the pump run\nconst x = 1", [("line-1", "let the pump run", "")]),
    ],
)
def test_layout(text, expected):
    spec = parse_spec(text)
    assert [(found.id, found.english, found.formula_text) for found in spec.requirements] == expected
    assert not codes(spec)


def test_declarations():
    spec = parse_spec(
        'signal `q[0]`: real [m/s²] "rate #1" # why\nsignal m: {A,\n  "B C", 3}\nconst T = −1.5e2 ms\nconst p = 5 %\n'
        'trace "a.csv" + "logs\\b.csv" time %time [µs] bad\ntrace "c.csv" time t good\n'
    )
    assert not spec.diagnostics
    signals = [Signal("q[0]", "real", "m/s²", (), "rate #1"), Signal("m", "enum", None, ("A", "B C", "3"))]
    assert list(spec.scope.signals.values()) == signals
    assert list(parse_spec("\n".join(map(signal_text, signals))).scope.signals.values()) == signals
    assert list(spec.scope.constants.values()) == [Constant("T", -150, "ms"), Constant("p", 5, "%")]
    assert [line[:4] for line in spec.traces] == [
        (("a.csv", "logs/b.csv"), "%time", "us", "bad"),
        (("c.csv",), "t", None, "good"),
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_positions_survive_line_ends_and_a_byte_order_mark(newline, mark):
    text = mark + newline.join(["signal a: bool", "R-1: 🚗 Go", "\tfar.", "\u00a0stl: a and", "  oops", ""])
    spec = parse_spec(text)
    [problem] = spec.diagnostics
    assert text[slice(*problem.span)] == "oops"
    assert spec.position(problem.span.start) == (5, 3)
    assert spec.requirements[0].english == "🚗 Go far."


def test_one_bad_formula_hides_no_other():
    spec = parse_spec("R-1: A.\n  stl: always(a and (\nR-2: B.\n  stl: always(b)\n")
    assert [requirement.formula for requirement in spec.requirements] == [None, parse("always(b)")]


def test_when_names_are_checked():
    formula, columns = "  stl: always(a and m == ON)", {"m": Signal("m", "enum", values=("OFF",))}
    assert codes(parse_spec(formula)) == []
    assert codes(parse_spec(f"signal m: {{ON}}\n{formula}")) == ["unknown-signal"]
    assert codes(parse_spec(f'signal m: {{ON}}\ntrace "x.csv"\n{formula}')) == []
    assert codes(parse_spec(formula, columns=columns)) == ["unknown-signal"]
    # What a log's first rows suggest about types and values is never held against a formula.
    assert codes(parse_spec(formula, columns=columns | {"a": Signal("a", "real")})) == []


def test_includes(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/a.req").write_text('include "b.req"\nsignal x: real\ntrace "*.csv"\nR-1: Not shared.\n')
    (tmp_path / "lib/b.req").write_text('include "a.req"\ninclude "../main.req"\nconst k = 1\n')
    main = tmp_path / "main.req"
    main.write_text('include "lib/a.req"\ninclude "lib/b.req"\nR-1:\n  stl: x < k\n')
    spec = read_spec(main)
    assert (codes(spec), len(spec.requirements), spec.scope.constants["k"].value) == ([], 1, 1)
    assert (tmp_path / spec.traces[0].patterns[0]).parent == tmp_path / "lib"
    (tmp_path / "lib/b.req").write_text("\nconst k = one\n")
    spec = read_spec(main)
    assert codes(spec) == ["include", "broken-declaration"]
    assert "'lib/b.req', line 2" in spec.diagnostics[0].message


def test_an_edit_parses_only_the_block_that_it_touches(monkeypatch):
    text, parsed, cache = requirement_file(50), [], ParseCache()
    parse_spec(text, "edited.req", cache=cache)
    monkeypatch.setattr(reparsing, "parse_block", lambda source: parsed.append(source) or blocks.parse_block(source))
    assert len(parse_spec(text.replace("REQ-7:", "REQ-7: Now"), "edited.req", cache=cache).requirements) == 50
    assert len(parsed) == 1


def test_reading_after_edits_equals_reading_afresh():
    cache = ParseCache()
    lines = [
        *("signal a: bool", "signal a: real", "signal m: {ON, x}", "signal m: {OFF}", "signal x: real [s]"),
        *(
            "const k = 1",
            "const k = 2 ms",
            "const k =",
            "const ON = 1",
            "let p = a and q",
            "let q = x < k",
            "let q = p",
        ),
        *("let q = (", "let s = m", "  stl: p", "  stl: always[1:k](a)", "  stl: s == ON", "  stl: m == x", "  stl: a"),
        *('trace "a.csv"', "R-1: Go."),
    ]
    chance, current = random.Random(1), []
    for _ in range(1500):
        if len(current) > chance.randrange(14):
            current.pop(chance.randrange(len(current)))
        else:
            current.insert(chance.randint(0, len(current)), chance.choice(lines))
        columns = chance.choice([None, None, {"x": Signal("x", None, "ms")}, {"a": Signal("a")}])
        edited, fresh = (parse_spec("\n".join(current), "a.req", columns, cache=each) for each in (cache, None))
        assert (edited.diagnostics, edited.scope) == (fresh.diagnostics, fresh.scope), current
        assert [found.formula for found in edited.requirements] == [found.formula for found in fresh.requirements]


def test_blocks_after_any_keystrokes_are_those_of_the_whole_text():
    pieces = [
        "\n",
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        " ",
        "#",
        ".",
        "Go",
        "R-1: ",
        "\n  stl: a",
        "and ",
        "\nlet p =",
        "\ufeff",
    ]
    pieces += ["\nconst k = 1", "\nGo.", "- "]
    chance, text, placed = random.Random(2), "", []
    for _ in range(6000):
        at = chance.choice([0, len(text), *chance.choices(range(len(text) + 1), k=8)])
        edited = text[:at] + chance.choice(["", *pieces]) + text[at + chance.choice([0, 0, 1, len(text) // 12]) :]
        placed = reparsing.reparse(plain_lines(edited), plain_lines(text), placed)
        assert [(item.block.text, item.start, item.line) for item in placed] == split(plain_lines(edited)), (
            text,
            edited,
        )
        text = edited


@pytest.mark.parametrize("amount", ["1_000", "0x1F", "10k", "2 pi", "1e", "1h30", "1 min 30 s", "5 x 3", "2 s + 1 s"])
def test_the_rest_of_a_number_is_not_taken_for_its_unit(amount):
    spec = parse_spec(f"const k = {amount}\n  stl: always(x < k)")
    assert codes(spec) == ["malformed-declaration", "broken-declaration"]


@pytest.mark.parametrize("unit", ["K", "m3/h", "m/s2", "l/100km", "L / 100 km", "l per 100 km", "cmH2O", "widgets"])
def test_units_that_hold_digits_or_are_unknown(unit):
    assert parse_spec(f"const k = 5 {unit}").scope.constants["k"] == Constant("k", 5, unit)


@pytest.mark.parametrize("rest", ["AND b", "& b", "| b", "implies b", "<=> b", "⇒ b", "\\/ b", "U[0,1] b", "<= 3"])
def test_a_formula_wrapped_to_the_first_column_is_not_cut_short(rest):
    [requirement] = parse_spec(f"  stl: a\n{rest}").requirements
    assert requirement.formula == parse(f"a {rest}")


@pytest.mark.parametrize("line", ["U shall be low.", "| a | b |", "=====", "> Quoted.", "ANDROID shall boot."])
def test_english_after_a_formula_stays_english(line):
    assert [found.formula for found in parse_spec(f"  stl: a\n{line}").requirements] == [parse("a"), None]


@pytest.mark.parametrize(
    "text",
    [
        *(f"R-1: Go.\n  {lead}always(a)" for lead in ("", "stl ", "stl = ", "stl; ", "stl：", "ltl: ")),
        "R-1: Go. STL: always(a)",
        "R-1: Go.stl: always(a)",
        "R-1: Go.\n  R-2: Stop.\n  stl: always(a)",
        "const k: real = 5",
        "let p := a",
    ],
)
def test_what_would_pass_for_english_unnoticed_gets_a_warning(text):
    assert codes(parse_spec(text)) == ["misplaced"]


@pytest.mark.parametrize(
    "text",
    [
        "STL (Signal Temporal Logic) is used.",
        "Open part.stl: it is a mesh.",
        "Go.\n  # stl: always(a)",
        "It shall\n  always (even at night) run.",
        "The limit of\n  pump_2: 5 bar.",
    ],
)
def test_plain_english_gets_no_warning(text):
    assert codes(parse_spec(text)) == []


def test_an_indented_requirement_is_moved_out_of_the_formula_above():
    text = "R-1: Go.\n  stl: a\n\n R-2: Stop.\n  stl: b"
    [fix] = [fix for found in parse_spec(text).diagnostics if found.code == "misplaced" for fix in found.fixes]
    mended = parse_spec(apply_edits(text, fix.edits))
    assert [(found.id, found.formula) for found in mended.requirements] == [("R-1", parse("a")), ("R-2", parse("b"))]


def test_accents_agree_however_they_are_encoded():
    spec = parse_spec(
        "signal e\u0301tat: {ARRE\u0302T, ON}\n  stl: always(\u00e9tat == ARR\u00caT or e\u0301tat == ON)"
    )
    assert codes(spec) == []
