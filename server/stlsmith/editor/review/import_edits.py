"""Bringing a requirements document into a file that is open, as edits that can be undone."""

from dataclasses import dataclass, field
from pathlib import Path

from stlsmith.editor.edits import edits_between
from stlsmith.logic.diagnostic import Edit
from stlsmith.workspace.job import Job


@dataclass(frozen=True)
class Question:
    text: str
    option: str  # the parameter that takes the answer
    columns: list[str]


@dataclass(frozen=True)
class ImportAnswer:
    summary: str = ""
    notes: list[str] = field(default_factory=list)
    question: Question | None = None  # nothing is imported until it is answered


def import_edits(
    text: str, source: Path, id_column: str | None, text_column: str | None, job: Job
) -> tuple[ImportAnswer, list[Edit]]:
    from stlsmith.importing import ColumnDoubt, import_document

    try:
        imported = import_document(text, source, id_column, text_column)
    except ColumnDoubt as doubt:
        option, held = ("idColumn", "IDs") if doubt.option == "id_column" else ("textColumn", "sentences")
        question = Question(f"Which column of {source.name} holds the {held}?", option, list(doubt.columns))
        return ImportAnswer(question=question), []
    return ImportAnswer(imported.summary(), list(imported.notes)), edits_between(text, imported.text)
