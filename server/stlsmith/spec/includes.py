"""Following `include` lines."""

from __future__ import annotations

import glob
import os
import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import Diagnostic, error, has_error, quoted
from stlsmith.logic.tree import Span
from stlsmith.spec.files import read_text
from stlsmith.spec.model import Declaration, Include, Placed, TraceLine

MAX_INCLUDES = 100
STANDARD_LIBRARY = Path(__file__).resolve().with_name("std.req")


@dataclass
class Included:
    files: list[Include] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    traces: list[TraceLine] = field(default_factory=list)
    databases: list[str] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    is_complete: bool = True

    def give_way(self, own: Sequence[Declaration]) -> None:
        """A file's own definitions hide the library's, so a library that grows breaks no file."""
        for index, library in enumerate(self.files):
            if library.path == STANDARD_LIBRARY:
                shared = (each for file in self.files if file is not library for each in file.declarations)
                taken = {each.block.key for each in (*own, *shared)}
                kept = tuple(each for each in library.declarations if each.block.key not in taken)
                self.files[index] = library._replace(declarations=kept)


def follow_includes(
    lines: Sequence[Placed],
    path: Path | None,
    blocks_of: Callable[[Path, str], Sequence[Placed]],
    unsaved: Mapping[Path, str],
) -> Included:
    """Each file counts once, however many includes lead to it, so files may include each other."""
    found = Included()
    pending = [(line.block.name or "", line.span) for line in reversed(lines) if line.block.name]
    while pending:
        written, span = pending.pop()
        try:
            target = _locate(written, path)
            if target in found.paths or path and target == Path(os.path.realpath(path)):
                continue
            if len(found.paths) == MAX_INCLUDES:
                pending.clear()
                raise InputError(f"More than {MAX_INCLUDES} files are included. Merge some of them.")
            found.paths.append(target)
            if target not in unsaved and not os.path.isfile(target):
                raise InputError(f"There is no file {quoted(written)}. The path counts from the including file.")
            text = unsaved[target] if target in unsaved else read_text(target)
        except InputError as failure:
            found.diagnostics.append(error("include", span, str(failure)))
            found.is_complete = False
            continue
        blocks = [placed for placed in blocks_of(target, text) if placed.block.kind != "requirement"]
        declarations = tuple(placed for placed in blocks if isinstance(placed, Declaration))
        found.files.append(Include(target, text, declarations, span))
        pending += _take_in(blocks, written, target, span, found)
    return found


def _locate(written: str, path: Path | None) -> Path:
    if written == "std" and not (path and os.path.isfile(path.parent / written)):
        return STANDARD_LIBRARY
    if "\0" in written or path is None and not os.path.isabs(written):
        raise InputError(f"Cannot tell where {quoted(written)} is. Save this file first, or give a full path.")
    return Path(os.path.realpath(path.parent / written if path else written))


def _take_in(blocks: Sequence[Placed], written: str, path: Path, span: Span, found: Included) -> list[tuple[str, Span]]:
    """Adds a file's traces, databases and first mistake, and returns its own includes, as seen from the top file."""
    folder = posixpath.dirname(written)
    further = []
    for placed in blocks:
        block = placed.block
        if isinstance(block.value, TraceLine):
            patterns = tuple(os.path.join(glob.escape(folder), pattern) for pattern in block.value.patterns)
            found.traces.append(block.value._replace(patterns=patterns, span=span))
        elif block.kind == "dbc" and block.name:
            found.databases.append(os.path.join(folder, block.name))
        elif block.kind == "include" and block.name:
            is_library = block.name == "std" and _locate(block.name, path) == STANDARD_LIBRARY
            name = STANDARD_LIBRARY.as_posix() if is_library else block.name
            further.append((name if os.path.isabs(name) else posixpath.join(folder, name), span))
    faulty = next((placed for placed in blocks if has_error(placed.block.diagnostics)), None)
    if faulty:
        message = f"In {quoted(written)}, line {faulty.line}: {faulty.block.diagnostics[0].message}"
        found.diagnostics.append(error("include", span, message))
    return further[::-1]
