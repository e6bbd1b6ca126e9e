"""Text to `Spec`. What an edit leaves alone is taken from the previous reading of the same file."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from stlsmith.logic.declarations import Signal
from stlsmith.logic.diagnostic import Diagnostic, error, has_error, quoted
from stlsmith.logic.tree import Span
from stlsmith.logic.units.dimensions import contradictions
from stlsmith.spec.duplicates import duplicate_ids, duplicate_names
from stlsmith.spec.files import MAX_FILE_SIZE, TOO_LARGE, is_mesh, is_stl, read_text
from stlsmith.spec.formats import SpecFormat, format_for
from stlsmith.spec.formats.req.misplaced import unindented_ends
from stlsmith.spec.includes import Included, follow_includes
from stlsmith.spec.model import Block, Declaration, Placed, Requirement, Spec, TraceLine
from stlsmith.spec.scoping import Checked, Names


def read_spec(path: str | os.PathLike[str], columns: Mapping[str, Signal] | None = None) -> Spec:
    return parse_spec(read_text(path), path, columns)


def parse_spec(
    text: str,
    path: str | os.PathLike[str] | None = None,
    columns: Mapping[str, Signal] | None = None,
    *,
    closed: bool = True,
    unsaved: Mapping[Path, str] | None = None,
    cache: ParseCache | None = None,
) -> Spec:
    """`columns` are those of the logs. While they are None, or unless `closed`, a file with logs may use any name.

    `unsaved` has the editor's text of included files, by their real paths.
    """
    file = None if path is None else Path(path)
    if is_stl(file) and is_mesh(text):
        return Spec(text, file, "mesh")
    if len(text) > MAX_FILE_SIZE:
        return Spec(text, file, "req", diagnostics=(error("too-large", Span(0, 1), f"The file {TOO_LARGE}"),))
    cache = cache or ParseCache()
    return cache.reader(file).spec(text, columns, closed, unsaved or {}, cache)


class ParseCache:
    """The latest reading of each file, so that an edit parses and checks only what it touches."""

    def __init__(self) -> None:
        self.reader = lru_cache(maxsize=128)(_Reader)


class _Reader:
    """Holds only the latest state of one file, so memory stays flat however long it is edited."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._latest: tuple[str, SpecFormat, list[Placed]] = ("", format_for(path, ""), [])
        self._names: dict[bool, Names] = {}  # with columns and without, since editors ask for both in turn
        self._checking = threading.Lock()

    def blocks(self, text: str) -> tuple[SpecFormat, list[Placed]]:
        latest = old_text, _, old = self._latest
        if text != old_text:
            kind = format_for(self._path, text)
            latest = self._latest = text, kind, kind.blocks(text, old_text, old)
        return latest[1:]

    def spec(
        self,
        text: str,
        columns: Mapping[str, Signal] | None,
        closed: bool,
        unsaved: Mapping[Path, str],
        cache: ParseCache,
    ) -> Spec:
        kind, blocks = self.blocks(text)
        others = [placed for placed in blocks if placed.block.kind != "requirement"]
        declarations = [placed for placed in others if isinstance(placed, Declaration)]
        lines = [placed for placed in others if placed.block.kind in ("trace", "include", "dbc")]
        included = follow_includes(
            [placed for placed in lines if placed.block.kind == "include"],
            self._path,
            lambda path, content: cache.reader(path).blocks(content)[1],
            unsaved,
        )
        included.give_way(declarations)
        traces = included.traces + [
            placed.block.value._replace(span=placed.span)
            for placed in lines
            if isinstance(placed.block.value, TraceLine)
        ]
        written = included.databases + [line.block.name for line in lines if line.block.kind == "dbc"]
        folder = self._path.parent if self._path else Path()
        databases = tuple(dict.fromkeys(Path(os.path.normpath(folder / each)) for each in written if each))
        declared = [placed.block for file in included.files for placed in file.declarations]
        declared += [placed.block for placed in declarations]
        knows_all = closed and included.is_complete and not any(placed.block.diagnostics for placed in lines)
        lists_signals = kind.lists_every_signal and not traces and any(block.kind == "signal" for block in declared)
        with self._checking:
            names = self._current_names(declared, columns, knows_all and (columns is not None or lists_signals), kind)
            requirements, diagnostics = _check(blocks, names)
            diagnostics += _included_mistakes(included, names)
        diagnostics += included.diagnostics
        diagnostics += unindented_ends(blocks) if kind.name == "req" else ()
        diagnostics += duplicate_ids(requirements)
        if names.has_repeats:
            diagnostics += duplicate_names(declarations, included.files)
        diagnostics.sort(key=lambda diagnostic: diagnostic.span.start)
        return Spec(
            text,
            self._path,
            kind.name,
            names.scope,
            tuple(requirements),
            tuple(declarations),
            tuple(line._replace(databases=databases) for line in traces),
            tuple(included.files),
            tuple(included.paths),
            tuple(diagnostics),
            databases,
        )

    def _current_names(
        self, declared: list[Block], columns: Mapping[str, Signal] | None, closed: bool, kind: SpecFormat
    ) -> Names:
        old = self._names.get(columns is None)
        if (
            old
            and old.kind is kind
            and old.blocks == declared
            and old.closed == closed
            and old.columns == (columns or {})
        ):
            return old
        names = self._names[columns is None] = Names(declared, columns or {}, closed, kind)
        if old:
            names.inherit(old)
        return names


def _check(blocks: list[Placed], names: Names) -> tuple[list[Requirement], list[Diagnostic]]:
    known = names.checked.get
    current: dict[Block, Checked] = {}
    requirements: list[Requirement] = []
    diagnostics: list[Diagnostic] = []
    for placed in blocks:
        block = placed.block
        checked = current[block] = known(block) or names.check(block)
        if checked.diagnostics:
            diagnostics += (found.moved(placed.start) for found in checked.diagnostics)
        if block.kind == "requirement":
            requirements.append(Requirement(block, placed.start, placed.line, checked.formula, checked.is_incomplete))
    names.checked = current
    return requirements, diagnostics + list(_units_in_doubt(requirements, current))


def _units_in_doubt(requirements: list[Requirement], checked: dict[Block, Checked]) -> Iterator[Diagnostic]:
    """Takes the formula from requirements that disagree on the unit of a signal that has none."""
    owned = [(assumed, each) for each in requirements for assumed in checked[each.block].assumptions]
    owners = {id(assumed): each for assumed, each in owned}
    for assumed, problem in contradictions(assumed for assumed, _ in owned):
        requirement = owners[id(assumed)]
        if requirement.formula is not None and requirement.formula_span:
            requirement.formula = None
            yield problem.moved(requirement.formula_span.start)


def _included_mistakes(included: Included, names: Names) -> Iterator[Diagnostic]:
    """The first let of each included file that parses but does not fit this file's scope."""
    for file in included.files:
        for declaration in file.declarations:
            if declaration.block.parsed and declaration.block.key in names.scope.lets:
                problems = names.checker.let(declaration.name).diagnostics
                if has_error(problems):
                    message = f"In {quoted(file.path.name)}, line {declaration.line}: {problems[0].message}"
                    yield error("include", file.span, message)
                    break
