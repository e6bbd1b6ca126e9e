"""One text of one file, parsed, with every name that it may use."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import quoted
from stlsmith.logic.resolve import resolve
from stlsmith.logic.tree import Node
from stlsmith.spec import Requirement, Spec
from stlsmith.spec.model import Block
from stlsmith.workspace.attachments import Attachments, named_files, read_attachments
from stlsmith.workspace.job import Job
from stlsmith.workspace.log_cache import LogCache
from stlsmith.workspace.memo import Memo, keep_only
from stlsmith.workspace.places import Places


@dataclass(frozen=True, eq=False)
class Document:
    spec: Spec
    name: Hashable  # what its workspace knows the file by
    memo: Memo
    places: Places
    logs: LogCache
    attachments: Attachments | None = None

    @property
    def text(self) -> str:
        return self.spec.text

    @property
    def path(self) -> Path | None:
        return self.spec.path

    @property
    def scope(self) -> Scope:
        return self.spec.scope

    @property
    def is_settled(self) -> bool:
        """False while the files that it names are still to be read."""
        return self.attachments is not None or named_files(self.spec) is None

    @cached_property
    def requirements(self) -> dict[Block, Requirement]:
        """By block, which is the same object in every text in which the requirement reads the same."""
        return {requirement.block: requirement for requirement in self.spec.requirements}

    @cached_property
    def place_keys(self) -> dict[Block, str]:
        keys = self.places.keys([block.text for block in self.requirements])
        return dict(zip(self.requirements, keys, strict=True))

    def requirement_at(self, offset: int) -> Requirement | None:
        block = self.spec.block_at(offset)
        return block if isinstance(block, Requirement) else None

    def reference(self, requirement: Requirement) -> dict[str, object]:
        """What `index_of` takes to find this requirement again, also in a later text."""
        return {"id": requirement.id, "place": self.place_keys[requirement.block]}

    def index_of(self, id: str, place: str | None = None) -> int:
        """Of the requirement at that place. One that was moved, or has no place given, is found by an ID of its own."""
        if place and place in (keys := list(self.place_keys.values())):
            return keys.index(place)
        requirements = enumerate(self.spec.requirements)
        found = {each.line: index for index, each in requirements if (each.block.name if place else each.id) == id}
        if len(found) > 1:
            lines = ", ".join(map(str, found))
            raise InputError(f"The ID {quoted(id)} is used on lines {lines}. Give each requirement its own.")
        if not found:
            raise InputError(f"There is no requirement {quoted(id)}{' any more' if place else ''}.")
        return found.popitem()[1]

    def kept(self, purpose: str, variant: Hashable = None) -> dict[Any, Any]:
        """A table that later texts get too, until their names change, or the `variant` that its results rest on."""
        return self.memo.table(self.scope, purpose, variant)

    def kept_by_block(self, purpose: str) -> dict[Block, Any]:
        """Such a table, which forgets the blocks that have gone."""
        table, spec = self.kept(purpose), self.spec
        if len(table) > 2 * (len(spec.requirements) + len(spec.declarations)):
            keep_only(table, {placed.block for placed in (*spec.requirements, *spec.declarations)})
        return table

    def resolved(self, requirement: Requirement) -> Node:
        """Its formula as it is evaluated: with constants and lets written out, and units converted."""
        table = self.kept_by_block("resolved")
        if (formula := table.get(requirement.block)) is None:
            formula = table[requirement.block] = resolve(formula_of(requirement), self.scope)
        return formula


def formula_of(requirement: Requirement) -> Node:
    if requirement.formula is None:
        raise InputError(f"{requirement.id} has no formula, or its formula has an error.")
    return requirement.formula


def attachments_of(document: Document, job: Job) -> Attachments | None:
    """Reads the files that it names, as a job for a worker."""
    return read_attachments(document.spec)
