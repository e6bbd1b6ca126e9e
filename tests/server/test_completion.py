import pytest

from stlsmith.editor.writing.completion import MOST_ITEMS, completions_at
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
    assert offered(f"{head}q$0", tmp_path / "a.req") == ["`q[0]`"]
    assert set(offered(f"{head}gear == $0", tmp_path / "a.req")) == {"LOW", "HIGH"}
    document, offset = at_cursor(f"{head}`q[$0` > 1", tmp_path / "a.req")
    found = completions_at(document, offset)
    assert (covered(document, found.span), [item.text for item in found.items]) == ("`q[`", ["`q[0]`"])


def test_a_long_list_is_cut_and_says_so():
    many = "".join(f"signal s{n}: real\n" for n in range(500))
    found = completions_at(*at_cursor(f"{many}  stl: s$0"))
    assert (len(found.items), found.is_partial) == (MOST_ITEMS, True)
    assert offered(f"{many}  stl: s499$0") == ["s499"]
