import pytest

from stlsmith.editor.writing.completion import MOST_ITEMS, completions_at
from stlsmith.editor.writing.signature_help import signature_at
from tests.server.snippets import DECLARATIONS, at_cursor, covered


def offered(snippet, path=None):
    found = completions_at(*at_cursor(snippet, path))
    return [item.text for item in found.items] if found else []


@pytest.mark.parametrize(
    ("formula", "present", "absent"),
    [
        ("$0", "speed v_max cruising always rise", "until OFF ms"),
        ("always(sp$0", "speed", "brake always"),
        ("always(vm$0)", "v_max", "speed"),
        ("always(speed < $0)", "v_max abs", "always not"),
        ("always(speed < 5 $0", "and until ->", "speed always"),
        ("always(speed < 5 u$0", "until unless", "cruising"),
        ("always(mode == $0)", "OFF ACTIVE", "speed always"),
        ("always(mode != A$0)", "ACTIVE", "abs OFF"),
        ("always[0:$0", "T inf", "speed ms"),
        ("always[0:100m$0]", "ms min", "mode v_max"),
        ("always[0:1] $0", "brake not", "until"),
        ("always(speed < $0)", "mean rate prev if time", "bit changed rise"),
        ("always(ch$0", "changed", "mean"),
        ("always(max[$0", "since T", "speed"),
        ("always(max[since $0", "brake rise", "ms"),
        ("always(speed < 5 [$0", "km/h ms", "v_max"),
        ("always(speed < (if brake $0", "then", "else"),
        ("always(speed < (if brake then 1 $0", "else", "then"),
        ("always(brake)\n  verify: s$0", "", "and speed"),
        ("always(brake ->\n    $0", "speed eventually", "until"),
    ],
)
def test_offers_what_may_stand_there(formula, present, absent):
    items = set(offered(f"{DECLARATIONS}R-1: Text.\n  stl: {formula}\n\nR-2: More.\n"))
    assert items >= set(present.split())
    assert items.isdisjoint(absent.split())


@pytest.mark.parametrize(
    "snippet",
    ["The sp$0", "  stl: brake # sp$0", "  stl: brake\n$0", "  stl: brake\n# sp$0", '  stl: mode == "sp$0"', "$0"],
)
def test_stays_out_of_prose_and_comments(snippet):
    assert offered(DECLARATIONS + snippet) == []


def test_a_sentence_gets_names_once_the_word_is_plainly_one():
    assert offered(f"{DECLARATIONS}The speed is below v_$0") == ["v_max"]


def test_a_file_without_declarations_offers_the_names_it_uses():
    assert offered("  stl: always[0:5ms](pressure < 3)\n\n  stl: press$0") == ["pressure"]


def test_log_columns_complete_with_their_backticks(tmp_path):
    (tmp_path / "run.csv").write_text("time,q[0],gear\n0,1.5,LOW\n1,2,HIGH\n")
    head = 'trace "run.csv"\n  stl: '
    assert offered(f"{head}q$0", tmp_path / "a.req")[0] == "`q[0]`"
    assert set(offered(f"{head}gear == $0", tmp_path / "a.req")) == {"LOW", "HIGH"}
    document, offset = at_cursor(f"{head}`q[$0` > 1", tmp_path / "a.req")
    found = completions_at(document, offset)
    assert (covered(document, found.span), [item.text for item in found.items]) == ("`q[`", ["`q[0]`"])


def test_a_long_list_is_cut_and_says_so():
    many = "".join(f"signal s{n}: real\n" for n in range(500))
    found = completions_at(*at_cursor(f"{many}  stl: s$0"))
    assert (len(found.items), found.is_partial) == (MOST_ITEMS, True)
    assert offered(f"{many}  stl: s499$0") == ["s499"]


def test_definitions_and_their_parameters():
    assert offered("let near(x, goal) = abs(x - go$0")[0] == "goal"
    found = completions_at(*at_cursor('include "std"\n  stl: always(watch$0')).items[0]
    assert (found.text, found.detail, found.brackets) == ("watchdog", "watchdog(kick, T)", "($0)")


@pytest.mark.parametrize(
    ("formula", "label", "parameter"),
    [
        ("at($0", "at(e, x)", "e"),
        ("at(rise(a), ($0b + 1)) > 1", "at(e, x)", "x"),
        ("response(once[0,1](a), abs(b) > 1, $0", "response(p, q, T)", "T"),
        ("response(a, abs($0", "abs(x)", "x"),
        ("max(a, b, $0", "max(a, b, …)", "b"),
        ("max[0:1s]($0", "max[a:b](x)", "x"),
        ("max[0,$0", "max[a:b](x)", None),
        ("max[since rise(a)]($0", "max[a:b](x)", "x"),
    ],
)
def test_signature_help(formula, label, parameter):
    found = signature_at(*at_cursor(f'include "std"\n  stl: always({formula}'))
    shown = found.signatures[found.active]
    active = None if found.argument is None else shown.label[slice(*shown.parameters[found.argument])]
    assert (shown.label, active) == (label, parameter)


@pytest.mark.parametrize("snippet", ["  stl: always(abs(x) $0", "The mean($0", "  stl: unheard_of($0"])
def test_no_signature_help(snippet):
    assert signature_at(*at_cursor(snippet)) is None
