"""`stlsmith examples`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stlsmith.cli.output import inert, print_json, print_message
from stlsmith.errors import InputError

if TYPE_CHECKING:
    from stlsmith.editor.document import Document
    from stlsmith.logic.tree import Node

SpecOption = Annotated[Path | None, typer.Option("--spec", help="Take declarations and IDs from this file.")]
OutOption = Annotated[Path | None, typer.Option("--out", help="Save the traces as CSV files in this folder.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def examples(
    source: Annotated[str, typer.Argument(help="A formula in quotes, a requirement's ID with --spec, or a file.")],
    spec_file: SpecOption = None,
    folder: OutOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a small passing trace and a small failing one."""
    from stlsmith.editor.analysis_examples import examples_of
    from stlsmith.editor.job import Job
    from stlsmith.logic.printer import to_text

    if source.lower().endswith((".req", ".stl")):
        document = document_of(Path(source))
        formulas = {each.id: each.formula for each in document.spec.requirements if each.formula is not None}
    else:
        document = document_of(spec_file)
        formulas = dict([named_formula(source, document, "example")])
    results = {name: examples_of(document, formula, Job()) for name, formula in formulas.items()}
    tables = {
        f"{name}-{kind}": example.table.as_csv()
        for name, result in results.items()
        for kind, example in result.found.items()
    }
    if as_json:
        rows = [
            {"id": name, "stl": to_text(formulas[name]), "note": result.note}
            | {kind: tables.get(f"{name}-{kind}") for kind in ("passing", "failing")}
            for name, result in results.items()
        ]
        print_json({"examples": rows})
    deliver(tables, folder, is_quiet=as_json)
    notes = [f"{name}: {result.note}" for name, result in results.items() if result.note]
    for note in notes:
        print_message(note)
    if notes or not results:
        raise typer.Exit(3)


def document_of(path: Path | None) -> "Document":
    from stlsmith.editor.document import open_document, read_document

    return read_document(path) if path else open_document("")


def named_formula(text: str, document: "Document", default_name: str) -> "tuple[str, Node]":
    """A requirement's ID stands for its formula."""
    from stlsmith.editor.analysis_examples import formula_of
    from stlsmith.logic.parser import parse

    for requirement in document.spec.requirements:
        if requirement.id == text:
            return text, formula_of(requirement)
    return default_name, parse(text)


def deliver(tables: dict[str, str], folder: Path | None, *, is_quiet: bool) -> None:
    if folder is None:
        if not is_quiet:
            print(inert("\n".join(f"# {name}\n{table}" for name, table in tables.items())), end="")
        return
    paths = {folder / (re.sub(r"[^\w.-]", "_", name) + ".csv"): table for name, table in tables.items()}
    try:
        for path, table in paths.items():
            if path.exists() and path.read_bytes() != table.encode():
                raise InputError(f"{path} exists and differs. Nothing was written; remove it or name another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for path, table in paths.items():
            path.write_bytes(table.encode())
            print_message(f"Wrote {path}")
    except OSError as failure:
        raise InputError(f"Cannot write to {folder}: {failure.strerror}.") from None
