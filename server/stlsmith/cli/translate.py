"""`stlsmith translate`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stlsmith.cli.arguments import JsonOption
from stlsmith.cli.output import inert, print_json, print_message
from stlsmith.errors import InputError

if TYPE_CHECKING:
    from stlsmith.translator import Translation

_DECLINED = "This does not read as a requirement on signals."


def translate(
    source: Annotated[str | None, typer.Argument(help="A sentence in quotes, or a .req file.")] = None,
    jsonl: Annotated[Path | None, typer.Option(help='Translate each line {"english", "signals"} of this file.')] = None,
    write: Annotated[bool, typer.Option("--write", help="Fill the confident formulas into the .req file.")] = False,
    spec_file: Annotated[Path | None, typer.Option("--spec", help="Resolve words to this file's signals.")] = None,
    model: Annotated[Path | None, typer.Option(help="A fine-tuned model folder.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Translate English into formulas."""
    if (source is None) == (jsonl is None):
        raise InputError("Give a sentence, a .req file, or --jsonl FILE.")
    if jsonl:
        _translate_lines(jsonl, model)
    elif source and (write or (source.lower().endswith(".req") and (" " not in source or Path(source).exists()))):
        _translate_file(Path(source), model, write=write, as_json=as_json)
    else:
        _translate_sentence(source or "", spec_file, model, as_json=as_json)


def _translate_sentence(sentence: str, spec_file: Path | None, model: Path | None, *, as_json: bool) -> None:
    from stlsmith.translator import suggest

    scope = None
    if spec_file:
        from stlsmith.editor.document import read_document

        scope = read_document(spec_file).scope
    translation = suggest(sentence, scope, model)
    if as_json:
        print_json(_as_json(translation))
    elif not translation.candidates:
        print_message(f"No formula. {translation.hint or _DECLINED}")
    else:
        for candidate in translation.candidates:
            print(inert(f"{candidate.stl}  # confidence {candidate.confidence:.2f}"))


def _translate_lines(path: Path, model: Path | None) -> None:
    from stlsmith.spec import read_text
    from stlsmith.translator import suggest
    from stlsmith.translator.records import scope_of

    requests = []
    for number, line in enumerate(read_text(path).removeprefix("\ufeff").split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            if not isinstance(record, dict) or not isinstance(record.get("english"), str):
                raise InputError('expected an object with "english" text')
            requests.append((record["english"], scope_of(record)))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    for english, scope in requests:
        print_json(_as_json(suggest(english, scope, model)))


def _translate_file(path: Path, model: Path | None, *, write: bool, as_json: bool) -> None:
    from rich.console import Console
    from rich.progress import track

    from stlsmith.editor.document import read_document
    from stlsmith.editor.edits import set_formula
    from stlsmith.logic.diagnostic import apply_edits
    from stlsmith.spec import read_text, write_text
    from stlsmith.translator import suggest

    document = read_document(path)
    missing = [each for each in document.spec.requirements if each.english and not each.formula_text.strip()]
    console = Console(stderr=True)
    pending = track(missing, "Translating", console=console, transient=True, disable=not console.is_terminal)
    results = [(requirement, suggest(requirement.english, document.scope, model)) for requirement in pending]
    edits = [set_formula(document, each, found.candidates[0].stl) for each, found in results if found.confident]
    if write and edits:
        if read_text(path) != document.text:
            raise InputError(f"{path} changed while it was being translated. Nothing was written; run this again.")
        write_text(path, apply_edits(document.text, edits))
    if as_json:
        rows = [{"id": each.id, "written": write and found.confident} | _as_json(found) for each, found in results]
        print_json({"requirements": rows})
    else:
        for requirement, translation in results:
            print(inert(f"{path}:{requirement.line}: {requirement.id}: {_outcome(translation, write)}"))
    verb = "Wrote" if write else "With --write, would write"
    print_message(f"{verb} {len(edits)} of {len(missing)} missing formulas.")


def _outcome(translation: Translation, write: bool) -> str:
    if not translation.candidates:
        return f"no formula. {translation.hint or _DECLINED}"
    best = translation.candidates[0]
    if translation.confident:
        return f"{'wrote ' if write else ''}{best.stl}"
    return f"unsure ({best.confidence:.2f}), left for you: {best.stl}"


def _as_json(translation: Translation) -> dict[str, object]:
    candidates = [{"stl": each.stl, "confidence": each.confidence} for each in translation.candidates]
    return {"candidates": candidates} | ({"hint": translation.hint} if translation.hint else {})
