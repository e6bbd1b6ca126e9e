"""Every feature on damaged files and on other people's files: no crash, and spans that an editor accepts."""

import random
import re

import pytest

from stlsmith.editor.edits import set_formula
from stlsmith.editor.naming.navigation import definitions_at, outline
from stlsmith.editor.naming.rename import rename, renameable_at
from stlsmith.editor.writing.colours import colours
from stlsmith.editor.writing.completion import completions_at
from stlsmith.editor.writing.hover import hover_at
from stlsmith.editor.writing.signature_help import signature_at
from stlsmith.editor.writing.suggestions import slot_at
from stlsmith.errors import InputError
from stlsmith.logic.tree import Span
from stlsmith.workspace.state import open_document, read_document
from tests.server.snippets import DECLARATIONS, applied
from tests.support.paths import SHARED
from tests.support.specs import requirement_file
from tests.support.storm import SNIPPETS

START = DECLARATIONS + "A-1: Stop.\n  stl: always(cruising -> # why\n    once[0:T](mode != OFF))  # so\n\nNo formula.\n"
SPECS = sorted((SHARED / "data" / "specs").rglob("*.stl"))


def damaged(seed):
    chance = random.Random(seed)
    text = (START + requirement_file(2)[18:]).replace("\n", chance.choice(["\n", "\r\n"]))
    for _ in range(chance.randrange(8)):
        at = chance.randrange(len(text))
        text = text[:at] + chance.choice(SNIPPETS) + text[at + chance.choice([0, 1, 9]) :]
    return open_document(text), chance


def check_features(document, offsets):
    size = len(document.text)
    for offset in offsets:
        for found in (hover_at(document, offset), completions_at(document, offset), slot_at(document, offset)):
            assert found is None or 0 <= found.span.start <= offset <= found.span.end <= size
        signature_at(document, offset)
        assert all(found.span.end <= size for found in definitions_at(document, offset))
    for entry in outline(document):
        assert entry.name.strip()
        assert entry.span.start <= entry.name_span.start <= entry.name_span.end <= entry.span.end <= size
    for start, end, *_ in colours(document, Span(0, size)):
        assert end <= size and not re.search("[\r\n]", document.text[start:end])


def prose(document):
    comments = [
        token.rstrip() for item in document.spec.requirements for token in item.tokens if token.type == "COMMENT"
    ]
    return [item.english for item in document.spec.requirements], comments


def test_damaged_files():
    for seed in range(150):
        document, chance = damaged(seed)
        check_features(document, chance.sample(range(len(document.text) + 1), 40))


def test_renaming_and_renaming_back_changes_nothing():
    done = 0
    for seed in range(300):
        document, chance = damaged(seed)
        offset = chance.choice([match.start() for match in re.finditer(r"mode|OFF|\bT\b|pump0_|crui", document.text)])
        try:
            symbol = renameable_at(document, offset).symbol
        except InputError:
            continue
        renamed = open_document(applied(document, rename([document], symbol, "fresh_1")[0]))
        (english, comments), (old_english, old_comments) = prose(renamed), prose(document)
        assert ([each.replace("fresh_1", symbol.name) for each in english], comments) == (old_english, old_comments)
        assert {found.code for found in renamed.spec.diagnostics} <= {found.code for found in document.spec.diagnostics}
        if symbol.name.isidentifier():
            assert applied(renamed, rename([renamed], symbol._replace(name="fresh_1"), symbol.name)[0]) == document.text
            done += 1
    assert done > 150


def test_setting_a_formula_keeps_all_prose():
    for seed in range(300):
        document, chance = damaged(seed)
        index = chance.randrange(len(document.spec.requirements))
        edit = set_formula(document, document.spec.requirements[index], "always(brake)")
        changed = open_document(applied(document, [edit]))
        assert changed.spec.requirements[index].formula_text.startswith("always(brake)")
        english, comments = prose(document)
        assert prose(changed)[0] == english and all(comment in changed.text for comment in comments), seed


@pytest.mark.skipif(not SPECS, reason="../shared/data/specs is absent")
def test_published_rtamt_and_breach_files():
    hovers = 0
    for path in SPECS:
        document = read_document(path)
        check_features(document, range(0, len(document.text), 1 + len(document.text) // 60))
        for requirement in document.spec.requirements[:5]:
            if requirement.formula is not None:
                assert hover_at(document, requirement.formula_span.start), (path.name, requirement.id)
                hovers += 1
    assert hovers >= len(SPECS) // 2
