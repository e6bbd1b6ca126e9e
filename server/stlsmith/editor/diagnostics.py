"""What can be said of a file without its logs' data, the model or a solver."""

from stlsmith.editor.document import Document
from stlsmith.editor.drift import drift_warnings
from stlsmith.editor.job import Job
from stlsmith.logic.diagnostic import Diagnostic


def static_diagnostics(document: Document) -> list[Diagnostic]:
    found = [*document.spec.diagnostics, *drift_warnings(document, Job())]
    return sorted(found, key=lambda diagnostic: diagnostic.span.start)
