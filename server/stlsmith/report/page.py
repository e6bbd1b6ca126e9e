"""The HTML report: one file with no scripts, which loads nothing."""

from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files

from stlsmith.checking.outcomes import Outcome, worst_first
from stlsmith.checking.verdicts import NOTHING_CHECKED, FileReport, Report, RequirementReport
from stlsmith.errors import InputError
from stlsmith.plot.svg import WIDTH, to_svg
from stlsmith.report.result_rows import HEADINGS, row_of
from stlsmith.traces.sources import Source

_MOST_PLOTS = 3  # for one requirement
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def to_html(report: Report) -> str:
    style = files(__package__).joinpath("report.css").read_text("utf-8")
    head = f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    parts = ["<h1>Requirements check</h1>", _tag("p", report.summary())]
    parts += (_tag("p", message, "error") for message in report.errors)
    if report.has_checked_nothing:
        parts.append(_tag("p", NOTHING_CHECKED, "inconclusive"))
    for number, file in enumerate(report.files):
        parts += _file(file, f"r{number}")
    body = "\n".join(parts)
    return f'<!doctype html>\n<html lang="en">{head}<title>Requirements check</title><style>{style}</style>\n{body}\n'


def _file(file: FileReport, anchor: str) -> Iterator[str]:
    yield _tag("h2", file.name)
    for diagnostic in file.diagnostics:
        line = file.spec.position(diagnostic.span.start)[0]
        severity = _tag("span", diagnostic.severity, diagnostic.severity)
        yield f"<p>{severity} Line {line}: {escape(diagnostic.message)}</p>"
    overview = [
        [
            f'<a href="#{anchor}-{index}">{escape(each.requirement.id)}</a>',
            _verdict(each.verdict),
            escape(each.requirement.english),
        ]
        for index, each in enumerate(file.checked)
    ]
    for note, requirements in (("error in the formula", file.invalid), ("no formula", file.without_formula)):
        overview += ([escape(each.id), note, escape(each.english)] for each in requirements)
    yield _table(["Requirement", "Verdict", "Text"], overview)
    figures = _figures(file)
    for index, checked in enumerate(file.checked):
        requirement = checked.requirement
        yield f'<h3 id="{anchor}-{index}">{escape(requirement.id)} {_verdict(checked.verdict)}</h3>'
        yield _tag("p", requirement.english) + _tag("pre", requirement.formula_text)
        if checked.outcomes:
            yield _table(HEADINGS[1:], (_cells(checked, outcome) for outcome in worst_first(checked.outcomes)))
        yield from (figures[index, outcome.trace] for outcome in _worth_plotting(checked))


def _worth_plotting(checked: RequirementReport) -> list[Outcome]:
    """The worst run, and the next few if they failed too."""
    ranked = [outcome for outcome in worst_first(checked.outcomes) if outcome.result is not None][:_MOST_PLOTS]
    return ranked[:1] + [outcome for outcome in ranked[1:] if outcome.verdict == "fail" and outcome.counts]


def _figures(file: FileReport) -> dict[tuple[int, str], str]:
    """By the requirement's index and the trace's name. Logs are read one at a time."""
    wanted: dict[Source, list[tuple[int, str]]] = {}
    for index, checked in enumerate(file.checked):
        for outcome in _worth_plotting(checked):
            wanted.setdefault(outcome.source, []).append((index, outcome.trace))
    return {key: figure for source, keys in wanted.items() for key, figure in _draw(file, source, keys)}


def _draw(file: FileReport, source: Source, keys: list[tuple[int, str]]) -> Iterator[tuple[tuple[int, str], str]]:
    from stlsmith.monitor.obligations import names_in
    from stlsmith.plot.chart import Chart
    from stlsmith.traces.loading import load_runs
    from stlsmith.traces.names import columns_for

    names = {name for index, _ in keys for name in names_in(file.checked[index].formula)}
    runs = {run.name: run for run in load_runs(source, columns_for(names, file.document.scope.signals))}
    for index, name in keys:
        checked = file.checked[index]
        if name not in runs:
            raise InputError(f"{source.name} changed while it was being checked. Check again.")
        run = runs[name].in_units(file.document.scope.signals)
        plot = Chart(checked.formula, run).plot(checked.requirement.id, width=WIDTH)
        caption = _tag("figcaption", f"{name}: {plot.explanation}" if plot.explanation else name)
        yield (index, name), f"<figure>{caption}{to_svg(plot)}</figure>"


def _cells(checked: RequirementReport, outcome: Outcome) -> list[str]:
    row = row_of(checked, outcome)
    return [escape(row.trace), escape(row.read), _verdict(row.verdict), row.margin, escape(row.explanation)]


def _table(headings: Iterable[str], rows: Iterable[list[str]]) -> str:
    """The rows' cells are HTML already."""
    lines = [
        "".join(_tag("th", heading) for heading in headings),
        *("".join(f"<td>{cell}</td>" for cell in row) for row in rows),
    ]
    return "<table>" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"


def _verdict(verdict: str | None) -> str:
    return _tag("span", verdict, verdict) if verdict else "not checked"


def _tag(name: str, text: str, style: str = "") -> str:
    attribute = f' class="{style}"' if style else ""
    return f"<{name}{attribute}>{escape(text)}</{name}>"
