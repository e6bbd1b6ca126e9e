import pytest
from markdown_it import MarkdownIt

from stlsmith.editor.writing.hover import hover_at, sentence_at, suggestion_hover
from stlsmith.logic.syntax.parser import parse
from stlsmith.translator import Candidate, Translation
from stlsmith.translator.translation import Derivation
from tests.server.snippets import DECLARATIONS, at_cursor, covered, unescaped


def hover(snippet, path=None):
    document, offset = at_cursor(snippet, path)
    found = hover_at(document, offset)
    return found and (covered(document, found.span), unescaped(found.markdown))


@pytest.mark.parametrize(
    ("formula", "part", "words"),
    [
        ("al$0ways(speed <= 130)", "always(speed <= 130)", "At all times, speed is at most 130 km/h."),
        ("always(speed <$0= 130)", "speed <= 130", "speed is at most 130 km/h."),
        ("always(speed <= 1$030)", "speed <= 130", "speed is at most 130 km/h."),
        ("always(brake -> event$0ually[0:2s](not brake))", "eventually[0:2s](not brake)", "within the next 2 s"),
        ("always(ri$0se(brake) -> cruising)", "rise(brake)", "brake becomes true"),
        ("always(brake -> # why\n    spe$0ed < 5)", "speed", 'signal speed: real [km/h] "vehicle speed"'),
        ("always(crui$0sing)", "cruising", "let cruising = mode == ACTIVE"),
        ("eventually[0:$0T](brake)", "T", "const T = 100 ms"),
        ("always(mode == O$0FF)", "OFF", "signal mode: {OFF, ACTIVE}"),
    ],
)
def test_reads_back_the_part_under_the_cursor(formula, part, words):
    text, markdown = hover(f"{DECLARATIONS}R-1: Text.\n  stl: {formula}\n")
    assert text == part
    assert words in markdown


def test_a_let_is_read_back_for_any_moment():
    assert hover("let low = x $0< 5\n") == ("x < 5", "x is less than 5.")


def test_a_broken_formula_is_never_read_back():
    assert hover("  stl: al$0ways(x < 5 and)\n") is None
    assert hover(f"{DECLARATIONS}  stl: al$0ways(sped < 5)\n") is None
    assert hover("let a = al$0ways(a)\n") is None


def test_a_long_formula_becomes_nested_points():
    members = " and ".join(f"signal_number_{n} > {n}" for n in range(9))
    _, markdown = hover(f"  stl: al$0ways({members})\n")
    assert markdown.count("\n    - ") == 9


def test_says_where_a_name_comes_from(tmp_path):
    (tmp_path / "common.req").write_text("const limit = 3\n")
    (tmp_path / "run.csv").write_text("time,speed [m/s]\n0,2.5\n")
    head = 'include "common.req"\ntrace "run.csv"\n'
    assert "Declared in common.req." in hover(f"{head}  stl: always(speed < li$0mit)", tmp_path / "a.req")[1]
    markdown = hover(f"{head}  stl: always(sp$0eed < limit)", tmp_path / "a.req")[1]
    assert "[m/s]" in markdown and "column" in markdown


@pytest.mark.parametrize(
    "markup", ["<img src=x>", "[a](command:x)", "![a](b)", "**a** _b_", "````` <b>", "&lt;", "www.example.org"]
)
def test_markup_stays_text(markup):
    name = "`" + markup.replace("`", "``") + "`"
    document, offset = at_cursor(f'signal {name}: real "{markup}"\n  stl: always($0{name} > 1)')
    blocks = MarkdownIt().parse(hover_at(document, offset).markdown)
    inline = [child for block in blocks for child in block.children or ()]
    assert {block.type for block in blocks} <= {"fence", "hr", "paragraph_open", "inline", "paragraph_close"}
    assert {child.type for child in inline} == {"text"}
    assert name.strip("`") in "".join(child.content for child in inline)


def test_a_sentence_shows_its_suggestions_and_how_sure_they_are():
    document, offset = at_cursor("R-1: The spe$0ed is low.\n  stl: always(speed < 5)\n")
    candidates = (Candidate(parse("always(speed <= 5)"), 0.6), Candidate(parse("always(speed < 5)"), 0.3))
    found = suggestion_hover(document, sentence_at(document, offset), Translation(candidates))
    assert covered(document, found.span) == "The speed is low."
    assert found.markdown.startswith("**Unsure draft** (60% likely)\n\n```stlsmith\nalways(speed <= 5)\n```")
    assert "**Or** (30% likely, as written below)" in found.markdown


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("me$0an[0:2s](speed) < 5", "mean[a:b](x)\n```\n\nThe mean of x, from b ago to a ago."),
        ("me$0an[0:2s](speed) < 5", "the mean of speed over the last 2 s"),
        ("watch$0dog(brake, 1s)", "is never more than T ago.\n\nFrom the standard library."),
        ("ne$0ar(speed, 5)", "let near(x, goal) = abs(x - goal) < 1\n```\n\nClose to it. Very close."),
        ("speed <$0 ?", "speed is less than"),
    ],
)
def test_functions_and_definitions(formula, words):
    head = 'include "std"\r\n# Not this.\r\n\r\n# Close to it.\r\n# Very close.\r\n'
    head += "let near(x, goal) = abs(x - goal) < 1\r\n"
    assert words in hover(f"{head}{DECLARATIONS}  stl: always({formula})")[1]


def test_a_draft_says_which_words_became_what():
    document, offset = at_cursor("The road speed shall be low in $0fog.")
    derivations = (Derivation("road | speed", "speed"), Derivation("5", "5"))
    translation = Translation((Candidate(parse("always(speed < 5)"), 0.4, derivations, ("*fog*",)),))
    markdown = suggestion_hover(document, sentence_at(document, offset), translation).markdown
    page = MarkdownIt().enable("table").render(markdown)
    assert page.count("<td>") == 2 and "<td>road | speed</td>\n<td>speed</td>" in page
    assert "<strong>Not used:</strong> “*fog*”" in page
