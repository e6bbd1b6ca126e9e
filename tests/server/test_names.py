import pytest

from stlsmith.editor.naming.navigation import definitions_at, outline
from stlsmith.editor.naming.rename import rename, renameable_at
from stlsmith.editor.writing.colours import colours
from stlsmith.errors import InputError
from stlsmith.logic.tree import Span
from stlsmith.workspace.state import open_document
from tests.server.snippets import DECLARATIONS, applied, at_cursor, covered


def renamed(snippet, name, path=None):
    document, offset = at_cursor(snippet, path)
    (edits,) = rename([document], renameable_at(document, offset).symbol, name)
    return applied(document, edits)


@pytest.mark.parametrize(
    ("use", "line"),
    [
        ("  stl: always(sp$0eed < 1)", 1),
        ("  stl: always(mode == OFF$0)", 3),
        ("  stl: eventually[0:$0T](brake)", 5),
        ("  stl: always(crui$0sing and", 6),
        ("The speed is below v_m$0ax.", 4),
    ],
)
def test_definition(use, line):
    document, offset = at_cursor(DECLARATIONS + use)
    (found,) = definitions_at(document, offset)
    assert document.spec.position(found.span.start)[0] == line
    assert covered(document, found.span) in use.replace("$0", "")


def test_rename_leaves_ordinary_words_and_comments_alone():
    template = (
        '# speed 😀\r\nsignal {0}: real "speed"  # speed\r\nlet low = {0} < 5\r\n\r\n'
        "R-1: The speed is low.\r\n  stl: always(1 < {0} < 2  # speed\r\n    or {0}[t-1] > 0)\r\n"
        "  stl: always({0} > and\r\n"
    )
    assert renamed(template.format("speed").replace("1 < sp", "1 < sp$0"), "v") == template.format("v")


@pytest.mark.parametrize(
    ("before", "name", "after"),
    [
        ("  stl: always[0:5 s]($0s > 1)", "x", "  stl: always[0:5 s](x > 1)"),
        ("const $0T = 1\n  stl: once[T:T s](a[t-T])", "D", "const D = 1\n  stl: once[D:D s](a[t-D])"),
        ("  stl: $0a and `a`", "q[0]", "  stl: `q[0]` and `q[0]`"),
        ("  stl: $0a", "until", "  stl: `until`"),
        ("  stl: $0a or b", "G", "  stl: `G` or b"),
        (
            'signal a: {ON, OFF}\nsignal b: {ON}\n  stl: a == $0ON or a != "ON" or b == ON',
            "RUN",
            'signal a: {RUN, OFF}\nsignal b: {ON}\n  stl: a == RUN or a != "RUN" or b == ON',
        ),
    ],
)
def test_rename(before, name, after):
    assert renamed(before, name) == after


@pytest.mark.parametrize("name", ["brake", "v_max", "cruising", "OFF", "", "a\nb"])
def test_rename_refuses_a_name_that_would_change_the_meaning(name):
    with pytest.raises(InputError):
        renamed(f"{DECLARATIONS}  stl: always(sp$0eed < 1)", name)


def test_rename_refuses_to_cut_a_signal_from_its_log(tmp_path):
    (tmp_path / "run.csv").write_text("time,speed\n0,2\n")
    with pytest.raises(InputError, match="column of an attached log"):
        renamed('trace "run.csv"\n  stl: always(sp$0eed < 1)', "v", tmp_path / "a.req")


def test_outline():
    document = open_document("const k = 2 ms\nR-1: It is\n  low.\n  stl: a\n\nNo ID here.\n\n  stl: b\n")
    assert [(entry.kind, entry.name, entry.detail) for entry in outline(document)] == [
        ("const", "k", "2 ms"),
        ("requirement", "R-1", "It is low."),
        ("requirement", "No ID here.", ""),
        ("requirement", "b", ""),
    ]


def test_colours():
    document = open_document(
        '# Top\nsignal F: {A} "#1"\nconst k = 2\nlet l = F == A\n'
        "R-1: Pump #2 is on.\n  stl: G[0:5ms](l or k > 1) # end\n"
    )
    found = colours(document, Span(0, len(document.text)))
    assert " ".join(f"{document.text[start:end]}={colour}" for start, end, colour, _ in found) == (
        '# Top=comment signal=keyword F=signal A=mode "#1"=string const=keyword k=constant '
        "let=keyword l=let F=signal A=mode R-1=id stl:=keyword G=keyword 0=number 5=number ms=unit "
        "l=let or=keyword k=constant 1=number # end=comment"
    )


@pytest.mark.parametrize(
    ("template", "old"),
    [
        ("The {0} shall be low, unlike x_door_open.\n  # door_open\n  stl: always(not $0{0})\n`{0}` too.", "door_open"),
        ("When {0} goes high, the brake lamp is on. A brake is good.\n  stl: always($0{0} -> lamp)", "brake"),
        ("signal a: {{$0{0}, B}}\nsignal b: {{ON}}\na is {0}.\n  stl: a == {0}\nb is ON.\n  stl: b == ON", "ON"),
        ("let $0{0}(f) = f > 1\nsignal f: real\nlet g(x) = {0}(x)\n  stl: {0}(f)", "f"),
        ("signal x: real\nlet f($0{0}, T) = once[0:T]({0} > 1)\nlet g(x) = x\n  stl: f(x, 1s)", "x"),
        ("signal $0{0}: real\nlet f(x) = x > 1\nlet g(y) = y > {0}\n  stl: f({0})", "x"),
        ("signal m: {{$0{0}, B}}\nlet has(x, v) = x == v\n  stl: has(m, {0}) or m == (if c then {0} else B)", "A"),
        ('include "std"\nsignal $0{0}: bool\n  stl: watchdog({0}, 1s)', "kick"),
    ],
)
def test_rename_reaches_sentences_definitions_and_parameters(template, old):
    assert renamed(template.format(old), "fresh") == template.format("fresh").replace("$0", "")


@pytest.mark.parametrize(
    ("snippet", "name"),
    [
        ("  stl: me$0an(x) > 1", "f"),
        ('include "std"\n  stl: watch$0dog(a, 1s)', "f"),
        ("let $0f(x) = x > 1", "mean"),
        ("let f($0x) = x > limit", "limit"),
        ("const $0limit = 1\nlet f(x) = x > limit", "x"),
        ("  stl: $0a > time", "time"),
    ],
)
def test_no_rename_changes_a_meaning(snippet, name):
    with pytest.raises(InputError, match="built in|already in use"):
        renamed(snippet, name)


def test_functions_and_parameters_have_colours():
    document = open_document("let f(x) = mean(x) > mean\n  stl: f(time)\n  reviewed: 1234abcd")
    found = [f"{document.text[start:end]} {colour}" for start, end, colour, _ in colours(document, Span(0, 99))]
    assert ", ".join(found) == (
        "let keyword, f function, x parameter, mean function, x parameter, mean signal, stl: keyword, f function, "
        "time function, reviewed: keyword"
    )
