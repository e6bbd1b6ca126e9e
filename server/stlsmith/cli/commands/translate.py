"""`stlsmith translate`."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stlsmith.cli.arguments import JsonOption, document_of
from stlsmith.cli.output import inert, print_json, print_message
from stlsmith.errors import InputError

if TYPE_CHECKING:
    from stlsmith.spec import Requirement
    from stlsmith.translator import Translation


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
    is_file = source is not None and (source.lower().endswith(".req") or os.path.isfile(source))
    if write and not is_file:
        raise InputError("--write goes with a .req file only.")
    if spec_file and (jsonl or is_file):
        raise InputError("--spec goes with a sentence only. A file names its own signals.")
    if jsonl:
        _translate_lines(jsonl, model)
    elif source and is_file:
        _translate_file(Path(source), model, write=write, as_json=as_json)
    else:
        _translate_sentence(source or "", spec_file, model, as_json=as_json)


def _translate_sentence(sentence: str, spec_file: Path | None, model: Path | None, *, as_json: bool) -> None:
    from stlsmith.translator import suggest
    from stlsmith.translator.records import precedents_in

    spec = document_of(spec_file).spec if spec_file else None
    translation = suggest(sentence, spec.scope, model, precedents_in(spec)) if spec else suggest(sentence, model=model)
    if as_json:
        print_json(_as_json(translation))
    elif not translation.candidates:
        print_message(f"No formula. {translation.hint}")
    else:
        for candidate in translation.candidates:
            print(inert(f"{candidate.stl}  # confidence {candidate.confidence:.2f}"))
        if translation.hint:
            print_message(translation.hint)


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
        except json.JSONDecodeError as error:
            message = f"{error.msg}. Each line must be one JSON object"
            raise InputError(f"{path}, line {number}, column {error.colno}: {message}.") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    for english, scope in requests:
        print_json(_as_json(suggest(english, scope, model)))


def _translate_file(path: Path, model: Path | None, *, write: bool, as_json: bool) -> None:
    from rich.console import Console
    from rich.progress import track

    from stlsmith.editor.edits import set_formula
    from stlsmith.logic.diagnostic import apply_edits
    from stlsmith.spec import read_text, write_text
    from stlsmith.translator import suggest
    from stlsmith.translator.records import precedents_in

    document = document_of(path)
    precedents = precedents_in(document.spec)
    missing = [each for each in document.spec.requirements if each.english and _lacks_formula(each) and not each.verify]
    console = Console(stderr=True)
    pending = track(missing, "Translating", console=console, transient=True, disable=not console.is_terminal)
    results = [(each, suggest(each.english, document.scope, model, precedents)) for each in pending]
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


def _lacks_formula(requirement: Requirement) -> bool:
    """Also when `stl:` is followed by nothing but comments."""
    return all(line.lstrip()[:1] in ("", "#") for line in requirement.formula_text.split("\n"))


def _outcome(translation: Translation, write: bool) -> str:
    if not translation.candidates:
        return f"no formula. {translation.hint}"
    best = translation.candidates[0]
    if translation.confident:
        return f"{'wrote ' if write else ''}{best.stl}"
    return f"unsure ({best.confidence:.2f}), left for you: {best.stl}" + (
        f"  # {translation.hint}" if translation.hint else ""
    )


def _as_json(translation: Translation) -> dict[str, object]:
    candidates = [{"stl": each.stl, "confidence": each.confidence} for each in translation.candidates]
    return {"candidates": candidates} | ({"hint": translation.hint} if translation.hint else {})
