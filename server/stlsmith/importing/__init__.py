"""Requirements from spreadsheets, ReqIF and Markdown, merged by ID into the text of a .req file."""

from __future__ import annotations

import os
from importlib import import_module
from pathlib import Path

from stlsmith.errors import InputError
from stlsmith.importing.column_choice import ColumnChoice, ColumnDoubt
from stlsmith.importing.contents import Contents, read_bytes
from stlsmith.importing.updating import Imported, merged

__all__ = ["SUFFIXES", "ColumnDoubt", "Imported", "import_document"]

# Each module of `formats` has `read(content, name, choice) -> Contents`.
_READERS = {
    **dict.fromkeys((".xlsx", ".xlsm"), "workbook"),
    **dict.fromkeys((".csv", ".tsv"), "csv_document"),
    **dict.fromkeys((".reqif", ".reqifz"), "exchange"),
    **dict.fromkeys((".md", ".markdown"), "markdown_document"),
}
SUFFIXES = tuple(_READERS)


def import_document(
    old_text: str, document: str | os.PathLike[str], id_column: str | None = None, text_column: str | None = None
) -> Imported:
    """The text of a .req file, which may be empty, brought into step with the document. Nothing is written."""
    path = Path(document)
    if path.suffix.lower() not in _READERS:
        raise InputError(f"{path.name} cannot be imported. Save it as .xlsx, .csv, .reqif, .reqifz or .md.")
    reader = import_module(f"{__name__}.formats.{_READERS[path.suffix.lower()]}")
    contents: Contents = reader.read(read_bytes(path), path.name, ColumnChoice(id_column, text_column))
    return merged(old_text, contents)
