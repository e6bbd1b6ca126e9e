"""The examples in the manual's pages on the language."""

import ast
import re
from pathlib import Path

import pytest

import stlsmith
from stlsmith.spec import parse_spec

ROOT = Path(__file__).parents[2]
EXAMPLE = re.compile(r"```(req|stl)\n(.*?)```", re.DOTALL)


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


SECTIONS = dict(re.findall(r"^### `([\w-]+)`\n(.*?)(?=^##+ |\Z)", page("diagnostics.md"), re.DOTALL | re.MULTILINE))


def codes_in(source):
    for node in ast.walk(ast.parse(source)):
        position = {"error": 0, "warning": 0, "Diagnostic": 2}.get(getattr(getattr(node, "func", None), "id", None))
        if position is not None and len(node.args) > position:
            yield from (part.value for part in ast.walk(node.args[position]) if isinstance(part, ast.Constant))


def test_the_page_lists_exactly_the_codes_in_the_source():
    sources = [file.read_text(encoding="utf-8") for file in (ROOT / "server").rglob("*.py")]
    assert {code for source in sources for code in codes_in(source)} <= SECTIONS.keys()
    assert [code for code in SECTIONS if not any(f'"{code}"' in source for source in sources)] == []


@pytest.mark.parametrize("code", [code for code, text in SECTIONS.items() if EXAMPLE.search(text)])
def test_each_example_shows_its_diagnostic(code, tmp_path):
    suffix, text = EXAMPLE.search(SECTIONS[code]).groups()
    assert parse_spec(text, tmp_path / f"a.{suffix}").diagnostics[-1].code == code


@pytest.mark.parametrize(("suffix", "text"), EXAMPLE.findall(page("language.md") + page("dialects.md")))
def test_other_examples_are_clean(suffix, text):
    spec = parse_spec(text, f"a.{suffix}")
    assert spec.requirements and not spec.diagnostics


def test_pasted_spellings():
    table = page("language.md").partition("| Pasted | Read as |\n|---|---|\n")[2].partition("\n\n")[0]
    rows = [re.findall("`(.*?)`", row.replace("\\|", "|")) for row in table.splitlines()]
    assert len(rows) > 10
    for *pasted, meant in rows:
        assert [stlsmith.parse(text) for text in pasted] == [stlsmith.parse(meant)] * len(pasted)


def test_the_read_back_example():
    formula, english = re.search(r'\$ stlsmith explain "(.*)"\n(.*)', page("language.md")).groups()
    assert stlsmith.explain(stlsmith.parse(formula)) == english


def test_the_formulas_for_english_phrases_are_clean():
    table = page("language.md").partition("| English | Formula |\n|---|---|\n")[2].partition("\n\n")[0]
    formulas = re.findall("`(.*?)`", table)
    assert len(formulas) > 10
    for formula in formulas:
        assert {found.code for found in parse_spec(f"  stl: always({formula})").diagnostics} <= {"incomplete"}, formula
