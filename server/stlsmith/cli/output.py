"""What every command prints in the same way."""

from __future__ import annotations

import json
import math
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stlsmith.errors import InputError

if TYPE_CHECKING:
    from stlsmith.logic.diagnostic import Diagnostic
    from stlsmith.spec import Spec

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_EXCERPT_WIDTH = 120
is_json_owed = False  # --json was given, and no document has been printed yet


def print_json(document: object) -> None:
    """One line of strict JSON: an unknown number is null, and infinite ones are "inf" and "-inf"."""
    global is_json_owed
    is_json_owed = False
    print(json.dumps(_strict(document), allow_nan=False), flush=True)


def print_message(text: str) -> None:
    print(inert(text), file=sys.stderr)


def inert(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return _CONTROL.sub("\ufffd", text)


def diagnostic_json(spec: Spec, diagnostic: Diagnostic) -> dict[str, object]:
    line, column = spec.position(diagnostic.span.start)
    return {
        "line": line,
        "column": column,
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "message": diagnostic.message,
    }


def diagnostic_text(spec: Spec, diagnostic: Diagnostic) -> str:
    """The message, the source line with the span marked, and the fixes."""
    line, column = spec.position(diagnostic.span.start)
    cut = max(column - _EXCERPT_WIDTH + 20, 0)
    excerpt = spec.line_text(line)[cut : cut + _EXCERPT_WIDTH].replace("\t", " ")
    indent = column - 1 - cut
    marks = "^" * max(min(diagnostic.span.end - diagnostic.span.start, len(excerpt) - indent), 1)
    place = f"{spec.path}:{line}:{column}" if spec.path else f"{line}:{column}"
    lines = [
        f"{place}: {diagnostic.severity}: {diagnostic.message} [{diagnostic.code}]",
        f"    {excerpt}",
        f"    {' ' * indent}{marks}",
        *(f"    fix: {fix.title}" for fix in diagnostic.fixes),
    ]
    return inert("\n".join(lines))


def deliver_tables(tables: dict[str, str], folder: Path | None, *, is_quiet: bool) -> None:
    """Saves CSV texts by name in the folder, or without one prints them."""
    if folder is None:
        if not is_quiet:
            print(inert("\n".join(f"# {name}\n{table}" for name, table in tables.items())), end="")
        return
    contents = {folder / name: table.encode() for name, table in zip(_file_names(tables), tables.values(), strict=True)}
    for path, content in contents.items():
        if path.exists() and not (path.is_file() and path.read_bytes() == content):
            raise InputError(f"{path} exists and differs. Nothing was written; remove it or name another folder.")
    for path, content in contents.items():
        write_file(path, content)
        print_message(f"Wrote {path}")


def write_file(path: Path, content: bytes) -> None:
    """A file that could not be written whole is removed."""
    is_begun = False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            is_begun = path.is_file()
            file.write(content)
    except OSError as failure:
        if is_begun:
            with suppress(OSError):
                path.unlink()
        raise InputError(f"Cannot write {path}: {failure.strerror}.") from None


def _file_names(names: Iterable[str]) -> Iterator[str]:
    """One for each name, even where a file system would take `SYS/1` and `sys_1` for the same."""
    uses: Counter[str] = Counter()
    for name in names:
        stem = re.sub(r"[^\w.-]", "_", name)
        uses[key := stem.casefold()] += 1
        yield f"{stem}.csv" if uses[key] == 1 else f"{stem}+{uses[key]}.csv"


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(float(value))
    return _strict(value.tolist()) if hasattr(value, "tolist") else value
