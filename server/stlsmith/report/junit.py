"""JUnit XML: a suite for each file, and a case for each requirement on each trace. Green means exit status 0."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from stlsmith.checking.verdicts import FileReport, Report, RequirementReport
from stlsmith.report.result_rows import row_of

_TAGS = {"fail": "failure", "error": "error", "inconclusive": "error", "untriggered": "skipped"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_junit(report: Report) -> str:
    root = Element("testsuites", name="stlsmith")
    for file in report.files:
        _fill(_Suite(root, file.name), file)
    if problems := [*report.failures, *report.shortfalls()]:
        suite = _Suite(root, "stlsmith")
        for message in problems:
            suite.case("the check", None, "error", message)
    for element in (root, *root):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped",) * 2):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
        element.set("time", "0")
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + _NOT_XML.sub("\ufffd", tostring(root, "unicode")) + "\n"


class _Suite:
    """Some readers need `time`, some show only an element's text, and some merge cases that share a name."""

    def __init__(self, root: Element, name: str) -> None:
        self._element, self._name = SubElement(root, "testsuite", name=name), name
        self._uses: Counter[str] = Counter()

    def case(self, name: str, line: int | None, tag: str | None, message: str) -> Element:
        self._uses[name] += 1
        own_name = name if self._uses[name] == 1 else f"{name} ({self._uses[name]})"
        element = SubElement(self._element, "testcase", classname=self._name, name=own_name, time="0")
        if line:
            element.attrib.update(file=self._name, line=str(line))
        if tag:
            SubElement(element, tag, message=message).text = message
        return element


def _fill(suite: _Suite, file: FileReport) -> None:
    for diagnostic in file.diagnostics:
        if diagnostic.severity == "error":
            line = file.spec.position(diagnostic.span.start)[0]
            suite.case(f"{diagnostic.code} on line {line}", line, "error", diagnostic.message)
    reported = {outcome.error for checked in file.checked for outcome in checked.outcomes}
    for message in (each.message for each in file.unread):
        if message not in reported:
            suite.case("reading a log", 1, "error", message)
    for checked in file.checked:
        _add_outcomes(suite, checked)
    for requirement in file.without_formula:
        suite.case(requirement.id, requirement.line, "skipped", "no formula")
    for requirement in file.verified_otherwise:
        suite.case(requirement.id, requirement.line, "skipped", f"verified another way: {requirement.verify}")


def _add_outcomes(suite: _Suite, checked: RequirementReport) -> None:
    requirement = checked.requirement
    for outcome in checked.outcomes:
        row, tag = row_of(checked, outcome), _TAGS.get(outcome.verdict) if outcome.counts else "skipped"
        name = f"{requirement.id} on {row.trace}"
        element = suite.case(name, requirement.line, tag, f"{row.verdict}: {row.explanation}")
        facts = [requirement.english, requirement.formula_text, row.read and f"read: {row.read}"]
        facts.append(row.margin and f"margin: {row.margin}")
        SubElement(element, "system-out").text = "\n".join(filter(None, facts))
    if not checked.outcomes:
        suite.case(requirement.id, requirement.line, "skipped", "no trace")
    elif checked.verdict == "untriggered":
        suite.case(requirement.id, requirement.line, "error", "untriggered on every trace")
