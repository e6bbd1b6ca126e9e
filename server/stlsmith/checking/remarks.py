"""A finding that says which requirements it rests on, so that it can be shown again wherever edits move them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from stlsmith.logic.diagnostic import Diagnostic, Severity
from stlsmith.spec import Requirement


class Remark(NamedTuple):
    subject: int  # an index among the file's requirements
    severity: Severity
    code: str
    words: tuple[str | int, ...]  # an index stands for that requirement's ID

    @property
    def rests_on(self) -> list[int]:
        return [self.subject, *(word for word in self.words if isinstance(word, int))]

    def diagnostic(self, requirements: Sequence[Requirement] | Mapping[int, Requirement]) -> Diagnostic:
        subject = requirements[self.subject]
        message = "".join(requirements[word].id if isinstance(word, int) else word for word in self.words)
        span = subject.formula_span or subject.english_span or subject.span
        return Diagnostic(span, self.severity, self.code, message)
