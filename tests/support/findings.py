"""What the server must come to say of a text, worked out here with no server, worker or cache."""

from collections.abc import Iterable

from stlsmith.checking.proved_faults import specification_faults
from stlsmith.checking.remarks import Remark
from stlsmith.editor.evidence.solver_findings import find_drift
from stlsmith.editor.evidence.verdict_lenses import find_verdicts
from stlsmith.editor.writing.suggestions import translation_hints, translations, untranslated
from stlsmith.logic.diagnostic import Diagnostic
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job


def static_diagnostics(document: Document) -> list[Diagnostic]:
    return [*document.spec.diagnostics, *_shown(find_drift(document, Job()).remarks, document)]


def faults_of(document: Document) -> list[Diagnostic]:
    return _shown(specification_faults(document, Job()), document)


def all_diagnostics(document: Document) -> list[Diagnostic]:
    known = translations(document, list(untranslated(document).values()), None, Job())
    hints = _shown(translation_hints(document, known), document)
    return [*static_diagnostics(document), *faults_of(document), *hints, *find_verdicts(document, Job()).diagnostics]


def _shown(remarks: Iterable[Remark], document: Document) -> list[Diagnostic]:
    return [remark.diagnostic(document.spec.requirements) for remark in remarks]
