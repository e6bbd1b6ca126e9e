"""What features hand to an editor. Spans are code-point offsets into the whole file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from stlsmith.checking.remarks import Remark
from stlsmith.logic.diagnostic import Diagnostic, Edit
from stlsmith.logic.tree import Span
from stlsmith.spec import Requirement
from stlsmith.spec.model import Block
from stlsmith.workspace.document import Document
from stlsmith.workspace.memo import have_same_names


@dataclass(frozen=True, slots=True)
class Command:
    """The editor adds the file's `uri` to the argument."""

    name: str
    argument: dict[str, object] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Action:
    title: str
    edits: Sequence[Edit] = ()
    command: Command | None = None
    kind: Literal["quickfix", "refactor"] = "quickfix"
    preferred: bool = False


# The title and tooltip of a line above a requirement. A plain tuple, since thousands arrive after each keystroke.
Lens: TypeAlias = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Findings:
    """What background work found in one text. Only `diagnostics` are lost with the next edit."""

    diagnostics: Sequence[Diagnostic] = ()
    remarks: Sequence[Remark] = ()
    lenses: Mapping[int, Lens] = field(default_factory=dict)  # by the requirement's index


class Found(NamedTuple):
    """Findings with their text, to show in later texts what edits cannot have changed. So nothing flickers."""

    findings: Findings
    document: Document

    def diagnostics(self, now: Document) -> Iterator[Diagnostic]:
        if now is self.document:
            yield from self.findings.diagnostics
        if have_same_names(now.scope, self.document.scope):
            for remark in self.findings.remarks:
                unchanged = {index: found for index in remark.rests_on if (found := self._unchanged(index, now))}
                if all(index in unchanged for index in remark.rests_on):
                    yield remark.diagnostic(unchanged)

    def lenses(self, now: Document) -> dict[Block, Lens]:
        """They speak of logs, so they also go when those change."""
        if not have_same_names(now.scope, self.document.scope) or _logs(now) != _logs(self.document):
            return {}
        lenses = self.findings.lenses.items()
        return {found.block: lens for index, lens in lenses if (found := self._unchanged(index, now))}

    def _unchanged(self, index: int, now: Document) -> Requirement | None:
        old = self.document.spec.requirements[index]
        new = now.requirements.get(old.block)
        # An error elsewhere can take a formula away, with the scope unchanged.
        return new if new and (new.formula is None) == (old.formula is None) else None


def _logs(document: Document) -> object:
    lines = [line._replace(span=Span(0, 0)) for line in document.spec.traces]
    return lines, document.attachments and document.attachments.stamp
