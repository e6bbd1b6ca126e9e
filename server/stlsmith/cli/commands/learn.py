"""`stlsmith learn`."""

from __future__ import annotations

import signal
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from stlsmith.cli.arguments import DbcOption, JsonOption, TimeFormatOption, TimeOption, TimeUnitOption, document_of
from stlsmith.cli.output import inert, print_json, print_message
from stlsmith.errors import InputError

if TYPE_CHECKING:
    from stlsmith.learner.result import Alternative, Branch, Learned, Options
    from stlsmith.logic.declarations import Scope
    from stlsmith.traces.sources import Source

_NAMED_SUSPECTS = 10


def learn(
    paths: Annotated[
        list[str] | None,
        typer.Argument(help="A .trace file, a CSV with trace,label,time columns, a .req file, or logs of good runs."),
    ] = None,
    good: Annotated[list[str] | None, typer.Option(metavar="GLOB", help="Logs of good runs; quote the glob.")] = None,
    bad: Annotated[list[str] | None, typer.Option(metavar="GLOB", help="Logs of bad runs; quote the glob.")] = None,
    template: Annotated[
        str | None, typer.Option(metavar="FORMULA", help="Fill its holes: ? is a number or bound, ?? a condition.")
    ] = None,
    signals: Annotated[str | None, typer.Option(metavar="A,B", help="Learn from these signals only.")] = None,
    label: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Cut the logs into good (0) and bad stretches by it.")
    ] = None,
    max_loss: Annotated[
        float | None, typer.Option(metavar="K", help="Find the smallest formula that gets at most this share wrong.")
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds before answering with the best so far.")] = 30,
    tree: Annotated[bool, typer.Option("--tree", help="Learn a decision tree over small formulas.")] = False,
    min_score: Annotated[float, typer.Option(help="The balanced accuracy that a tree's node aims for.")] = 0.8,
    engine: Annotated[Literal["auto", "maxsat"], typer.Option(help="maxsat uses MaxSAT alone.")] = "auto",
    balanced: Annotated[bool, typer.Option("--balanced", help="Give both classes the same total weight.")] = False,
    time: TimeOption = None,
    time_unit: TimeUnitOption = None,
    time_format: TimeFormatOption = None,
    dbc: DbcOption = None,
    as_json: JsonOption = False,
) -> None:
    """Learn a formula from good and bad traces, or what always holds from good ones alone."""
    from stlsmith.learner.inputs import signal_names
    from stlsmith.learner.result import Options

    options = Options(max_loss, timeout, tree, min_score, engine, balanced, template, signal_names(signals), label)
    sources, scope = _inputs(paths or [], good or [], bad or [], time, time_unit, time_format)
    learned = _run([source.decoded_by(dbc) for source in sources], scope, options)
    if as_json:
        print_json(_document(learned))
    else:
        print(inert("\n".join(_report(learned, scope))))
    for note in learned.notes:
        print_message(f"note: {note}")
    if not learned.is_within_loss:
        print_message(f"No formula with a loss of {max_loss or 0} or less was found; this one comes closest.")
        raise typer.Exit(3)


def _inputs(
    paths: list[str], good: list[str], bad: list[str], time: str | None, time_unit: str | None, time_format: str | None
) -> tuple[list[Source], Scope]:
    from stlsmith.learner.inputs import attached_sources, labelled_sources
    from stlsmith.logic.declarations import Scope

    if paths and (good or bad):
        raise InputError(
            f"{paths[0]} is under neither --good nor --bad. Each takes one path or glob, so put globs in quotes: "
            '--good "ok/*.csv" --bad "faulty/*.csv".'
        )
    if not (paths or good or bad):
        raise InputError("Name the traces to learn from: a labelled file, or --good GLOB --bad GLOB.")
    if len(paths) == 1 and paths[0].lower().endswith(".req"):
        document = document_of(Path(paths[0]))
        sources = [each.timed(time, time_unit, time_format) for each in attached_sources(document.spec)]
        return sources, document.scope
    return labelled_sources(paths or good, bad, time, time_unit, time_format), Scope()


def _run(sources: list[Source], scope: Scope, options: Options) -> Learned:
    """In a thread, so that Ctrl+C is heard at once. It asks for the best so far; a second one ends the program."""
    from stlsmith.learner.api import read_sources
    from stlsmith.learner.limit import TimeLimit
    from stlsmith.learner.run import learn_from

    limit = TimeLimit(options.timeout)
    traces, latest, shown = read_sources(sources, scope.signals, options), [""], ""

    def stop(*_: object) -> None:
        limit.stop.set()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    previous = signal.signal(signal.SIGINT, stop)
    with ThreadPoolExecutor(1) as worker:
        running = worker.submit(learn_from, traces, options, limit, lambda best: latest.append(str(best)), scope=scope)
        while wait([running], timeout=0.5 if sys.stderr.isatty() else 2).not_done:
            if shown != (shown := latest[-1]):
                print_message(shown)
    signal.signal(signal.SIGINT, previous)
    return running.result()


def _document(learned: Learned) -> dict[str, object]:
    return {
        **_fields(learned),
        "alternatives": [_fields(alternative) for alternative in learned.alternatives],
        "minimal_among": learned.minimal_among,
        "cut_short": learned.is_cut_short,
        "notes": learned.notes,
        **({} if learned.tree is None else {"tree": _tree_document(learned.tree)}),
    }


def _fields(alternative: Alternative) -> dict[str, object]:
    names = "formula", "size", "loss", "minimal", "weighted_loss", "misclassified"
    held_out = {} if alternative.held_out is None else {"held_out": alternative.held_out}
    return {**{name: getattr(alternative, name) for name in names}, **held_out}


def _tree_document(tree: Branch | bool) -> object:
    from stlsmith.logic.printer import to_text

    if isinstance(tree, bool):
        return "good" if tree else "bad"
    return {"test": to_text(tree.test), "yes": _tree_document(tree.yes), "no": _tree_document(tree.no)}


def _report(learned: Learned, scope: Scope) -> list[str]:
    from stlsmith.learner.result import tree_lines

    weighted = f", weighted {learned.weighted_loss:.3g}" if learned.weighted_loss != learned.loss else ""
    lines = [learned.formula, f"  {learned.english(scope)}"]
    lines.append(f"  Size {learned.size}, loss {learned.loss:.3g}{weighted} ({len(learned.misclassified)} wrong).")
    if learned.minimal_among:
        lines.append(f"  Minimal among {learned.minimal_among}." if learned.minimal else "  Not proved minimal.")
    if suspects := learned.misclassified:
        more = f" and {len(suspects) - _NAMED_SUSPECTS} more (see --json)" if len(suspects) > _NAMED_SUSPECTS else ""
        lines += ["", f"Suspected wrong labels: {', '.join(suspects[:_NAMED_SUSPECTS])}{more}"]
    if learned.tree is not None:
        lines += ["", *tree_lines(learned.tree)]
    if learned.held_out is not None:
        lines += ["", "  held out  formula"]
        lines += [f"  {other.held_out:8.0%}  {other.formula}" for other in learned.alternatives]
    elif len(learned.alternatives) > 1:
        lines += ["", "  size    loss  formula"]
        for other in learned.alternatives:
            lines.append(
                f"{'*' if other.node == learned.node else ' '} {other.size:4}  {other.loss:6.1%}  {other.formula}"
            )
    return lines
