"""JUnit XML: a suite for each file, and a case for each requirement on each trace."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from stlsmith.report.model import FileReport, Report
from stlsmith.report.table import row_of

_TAGS = {"fail": "failure", "error": "error", "inconclusive": "skipped", "untriggered": "skipped"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_junit(report: Report) -> str:
    root = Element("testsuites", name="stlsmith")
    for file in report.files:
        _fill(SubElement(root, "testsuite", name=file.name), file)
    for element in (root, *root):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped",) * 2):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + _NOT_XML.sub("\ufffd", tostring(root, "unicode")) + "\n"


def _fill(suite: Element, file: FileReport) -> None:
    def case(name: str, line: int, tag: str | None, message: str) -> Element:
        element = SubElement(suite, "testcase", classname=file.name, name=name, file=file.name, line=str(line))
        if tag:
            SubElement(element, tag, message=message)
        return element

    for diagnostic in file.diagnostics:
        if diagnostic.severity == "error":
            line = file.spec.position(diagnostic.span.start)[0]
            case(f"{diagnostic.code} on line {line}", line, "error", diagnostic.message)
    for message in file.errors:
        case("reading a log", 1, "error", message)
    for checked in file.checked:
        requirement = checked.requirement
        for outcome in checked.outcomes:
            row, tag = row_of(checked, outcome), _TAGS.get(outcome.verdict) if outcome.counts else "skipped"
            element = case(
                f"{requirement.id} on {row.trace}", requirement.line, tag, f"{row.verdict}: {row.explanation}"
            )
            facts = [requirement.english, requirement.formula_text, row.read and f"read: {row.read}"]
            facts.append(row.margin and f"margin: {row.margin}")
            SubElement(element, "system-out").text = "\n".join(filter(None, facts))
        if not checked.outcomes:
            case(requirement.id, requirement.line, "skipped", "no trace")
    for requirement in file.without_formula:
        case(requirement.id, requirement.line, "skipped", "no formula")
