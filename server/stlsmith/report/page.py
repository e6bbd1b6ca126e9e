"""The HTML report: one file with no scripts, which loads nothing."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from html import escape
from importlib.resources import files

from stlsmith.checking.outcomes import WORST_FIRST, Outcome, natural_key, tally, worst_first
from stlsmith.checking.reviews import state_of
from stlsmith.checking.verdicts import FileReport, Report, RequirementReport
from stlsmith.report.baseline import change_text
from stlsmith.report.checksums import checksums
from stlsmith.report.figures import LEGEND, MOST_PLOTS, figures
from stlsmith.report.markup import folded, table, tag, verdict_word
from stlsmith.report.matrix import matrix
from stlsmith.report.result_rows import HEADINGS, row_of
from stlsmith.spec.fingerprints import STATE_WORDS

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_MOST_OPEN_ROWS = 3  # for one requirement; the matrix has the others' verdicts


def to_html(report: Report) -> str:
    style = files(__package__).joinpath("report.css").read_text("utf-8")
    head = f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    parts = list(_opening(report))
    for number, file in enumerate(report.files):
        parts += _file(file, f"r{number}")
    if sums := checksums(report.files):
        rows = (
            [escape(name), tag("code", digest)]
            for name, digest in sorted(sums.items(), key=lambda each: natural_key(each[0]))
        )
        parts += ["<h2>Files read</h2>", table(["File", "SHA-256"], rows)]
    body = "\n".join(parts)
    return f'<!doctype html>\n<html lang="en">{head}<title>Requirements check</title><style>{style}</style>\n{body}\n'


def _opening(report: Report) -> Iterator[str]:
    from importlib.metadata import version

    yield "<h1>Requirements check</h1>"
    yield tag("p", report.summary(), "summary")
    states = Counter(state_of(file.document, each) for file in report.files for each in file.requirements)
    if reviews := ", ".join(f"{states[state]} {words}" for state, words in STATE_WORDS.items() if states[state]):
        yield tag("p", f"Review: {reviews}.")
    made = f"stlsmith {version('stlsmith')}, {datetime.now(UTC):%Y-%m-%d %H:%M} UTC, exit status {report.exit_status}"
    yield tag("p", made, "quiet")
    if left_out := sum(len(file.spec.requirements) - len(file.requirements) for file in report.files):
        yield tag("p", f"Only chosen requirements were checked. Left out: {left_out}.", "warning")
    if not report.options.analyses:
        yield tag("p", "Conflicts and other faults in the specification were not searched for.", "warning")
    yield from (tag("p", message, "error") for message in report.errors)
    yield from (tag("p", message, "inconclusive") for message in report.shortfalls())
    if report.changes is not None:
        yield "<h2>Since the baseline</h2>"
        lines = [tag("li", change_text(each, len(report.files) > 1)) for each in report.changes]
        yield f"<ul>{''.join(lines)}</ul>" if lines else "<p>No verdict has changed.</p>"


def _file(file: FileReport, anchor: str) -> Iterator[str]:
    ranked = sorted(file.checked, key=lambda each: (*WORST_FIRST[:3], "untriggered", "pass", None).index(each.verdict))
    detailed = [each for each in ranked if each.outcomes]
    anchors = {each.requirement.start: f"{anchor}-{index}" for index, each in enumerate(detailed)}
    yield tag("h2", file.name)
    yield from matrix(file, ranked, anchors)
    if file.diagnostics:
        yield "<h3>Problems in the file</h3>"
        rows = (
            [
                str(file.spec.position(each.span.start)[0]),
                tag("span", each.severity, each.severity),
                escape(each.message),
            ]
            for each in sorted(file.diagnostics, key=lambda each: each.severity != "error")
        )
        yield table(["Line", "Severity", "Message"], rows)
    if detailed:
        yield "<h3>Results</h3>" + LEGEND
        if len(detailed) > MOST_PLOTS:
            yield tag("p", f"The first {MOST_PLOTS} are plotted. For another, check it alone with --id.", "quiet")
        for checked, plots in zip(detailed, figures(file, detailed), strict=True):
            yield f'<section id="{anchors[checked.requirement.start]}">{_result(checked, plots)}</section>'


def _result(checked: RequirementReport, plots: list[str]) -> str:
    """A pass is folded, and so is all of a failure but its worst runs."""
    requirement, outcomes = checked.requirement, worst_first(checked.outcomes)
    title = f"{tag('strong', requirement.id)} {verdict_word(checked.verdict)}"
    words = [tag("p", requirement.english), tag("pre", requirement.formula_text)]
    if checked.verdict in ("pass", None):
        return folded(title, [*words, _runs(checked, outcomes), *plots])
    shown = [each for each in outcomes[:_MOST_OPEN_ROWS] if each.counts and each.verdict != "pass"]
    rest = outcomes[len(shown) :]
    others = f"Other logs: {tally([each.verdict for each in rest])}" if rest else "More plots"
    more = [_runs(checked, rest)] * bool(rest) + plots[1:]
    return "".join(
        [f"<h4>{title}</h4>", *words, _runs(checked, shown), *plots[:1], folded(others, more) if more else ""]
    )


def _runs(checked: RequirementReport, outcomes: list[Outcome]) -> str:
    rows = (row_of(checked, outcome) for outcome in outcomes)
    cells = ([escape(r.trace), escape(r.read), verdict_word(r.verdict), r.margin, escape(r.explanation)] for r in rows)
    return table(HEADINGS[1:], cells, "runs")
