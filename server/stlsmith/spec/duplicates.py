"""Names and IDs that a file uses twice."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stlsmith.logic.diagnostic import Diagnostic, error, quoted, replacement
from stlsmith.spec.model import Declaration, Include, Requirement


def duplicate_names(declarations: Sequence[Declaration], included: Sequence[Include]) -> Iterator[Diagnostic]:
    """Saying the same twice is harmless; saying two things is not."""
    first: dict[str, tuple[Declaration, str]] = {}
    shared = [(file, declaration) for file in included for declaration in file.declarations]
    for include, declaration in [*shared, *((None, own) for own in declarations)]:
        place = f"line {declaration.line}" + (f" of {quoted(include.path.name)}" if include else "")
        earlier, earlier_place = first.setdefault(declaration.block.key, (declaration, place))
        if earlier.value != declaration.value:
            message = f"{quoted(declaration.name)} is declared differently on {earlier_place}. Rename or remove one."
            yield error("duplicate-name", include.span if include else declaration.name_span, message)


def duplicate_ids(requirements: Sequence[Requirement]) -> Iterator[Diagnostic]:
    ids = [name for requirement in requirements if (name := requirement.block.name)]
    taken = set(ids)
    if len(taken) == len(ids):
        return
    lines: dict[str, int] = {}
    next_numbers: dict[str, int] = {}
    for requirement in requirements:
        name, span = requirement.block.name, requirement.id_span
        if name and span and lines.setdefault(name, requirement.line) != requirement.line:
            free = _free_id(name, taken, next_numbers)
            message = f"The ID {quoted(name)} is already used on line {lines[name]}. Give this requirement its own."
            yield error("duplicate-id", span, message, replacement(f"Change to {quoted(free)}", span, free))


def _free_id(name: str, taken: set[str], next_numbers: dict[str, int]) -> str:
    digits = name[len(name.rstrip("0123456789")) :][-9:]
    stem = name.removesuffix(digits) if digits else f"{name}_"
    number = max(next_numbers.get(stem, 0), int(digits or 1))
    while (free := f"{stem}{number:0{len(digits)}}") in taken:
        number += 1
    next_numbers[stem] = number + 1
    return free
