"""What features hand to an editor. Spans are code-point offsets into the whole file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from stlsmith.logic.diagnostic import Diagnostic, Edit
from stlsmith.logic.tree import Span


@dataclass(frozen=True, slots=True)
class Command:
    """The editor adds the file's `uri` to the argument."""

    name: str
    argument: dict[str, object] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Lens:
    span: Span
    title: str
    command: Command | None = None
    tooltip: str | None = None


@dataclass(frozen=True, slots=True)
class Action:
    title: str
    edits: Sequence[Edit] = ()
    command: Command | None = None
    kind: Literal["quickfix", "refactor"] = "quickfix"
    preferred: bool = False


@dataclass(frozen=True, slots=True)
class Findings:
    diagnostics: Sequence[Diagnostic] = ()
    lenses: Sequence[Lens] = ()
