"""One text of one file, parsed, with every name that it may use."""

from dataclasses import dataclass
from pathlib import Path

from stlsmith.editor.attachments import Attachments, named_files, read_attachments
from stlsmith.logic.declarations import Scope
from stlsmith.spec import Requirement, Spec, parse_spec, read_text


@dataclass(frozen=True, eq=False)
class Document:
    spec: Spec
    attachments: Attachments | None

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

    def requirement_at(self, offset: int) -> Requirement | None:
        block = self.spec.block_at(offset)
        return block if isinstance(block, Requirement) else None


def parse_document(text: str, path: Path | None, attachments: Attachments | None) -> Document:
    """Reads no logs. Attachments read for an earlier text are kept if this one names the same files."""
    spec = parse_spec(text, path, attachments.columns if attachments else None)
    if attachments and attachments.sources != named_files(spec):
        return Document(parse_spec(text, path), None)
    return Document(spec, attachments)


def open_document(text: str, path: Path | None = None) -> Document:
    spec = parse_spec(text, path)
    attachments = read_attachments(spec)
    return parse_document(text, path, attachments) if attachments else Document(spec, None)


def read_document(path: Path) -> Document:
    return open_document(read_text(path), path)
