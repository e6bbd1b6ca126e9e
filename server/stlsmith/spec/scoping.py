"""Checking blocks against the file's scope, again only where an edit can have changed the outcome."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from stlsmith.logic.checks import Checker, Survey
from stlsmith.logic.declarations import Constant, Definition, Scope, Signal
from stlsmith.logic.diagnostic import MOST_REPORTED, Diagnostic, has_error, warning
from stlsmith.logic.syntax.masks import bit_masks
from stlsmith.logic.syntax.parser import Parsed
from stlsmith.logic.tree import Node
from stlsmith.logic.units.sums import Assumption
from stlsmith.spec.first_row import first_row_only
from stlsmith.spec.formats import SpecFormat
from stlsmith.spec.logged_signals import LoggedSignals, endings
from stlsmith.spec.model import Block


class Checked(NamedTuple):
    formula: Node | None
    diagnostics: tuple[Diagnostic, ...]  # all of the block's, counted from its start
    names: frozenset[str] = frozenset()
    assumptions: tuple[Assumption, ...] = ()  # their spans count from the start of the formula
    is_incomplete: bool = False


class Names:
    """One state of a file's declarations and columns, and what checking each block against it gave."""

    def __init__(self, blocks: list[Block], columns: Mapping[str, Signal], closed: bool, kind: SpecFormat) -> None:
        self.kind, self.is_req = kind, kind.name == "req"
        self.blocks, self.columns, self.closed = blocks, dict(columns), closed
        self.checked: dict[Block, Checked] = {}
        self.first: dict[str, Block] = {}
        signals, logged = LoggedSignals(), LoggedSignals(columns)
        logged.allow_endings(columns, ())
        self.scope = Scope(signals)
        broken = set()
        for block in blocks:
            name, value = block.key, block.declared
            first = self.first.setdefault(name, block)
            if first is not block:
                if value != first.declared:
                    broken.add(name)
            elif block.kind == "signal":
                signal = value if isinstance(value, Signal) else Signal(name)
                found = (logged.get(each) for each in (*signal.aliases, name))
                if not signal.unit and (column := next(filter(None, found), None)):
                    signal = replace(signal, unit=column.unit, is_unit_from_logs=True)
                self.scope.signals[name] = signal
            elif isinstance(value, Constant):
                self.scope.constants[name] = value
            elif isinstance(value, Definition):
                self.scope.definitions[block.name or ""] = value
            elif isinstance(value, Node):
                self.scope.lets[name] = value
            else:
                broken.add(name)
        self.has_repeats = len(self.first) < len(blocks)
        undeclared = {
            name: replace(column, is_declared=False, is_unit_from_logs=True)
            for name, column in columns.items()
            if name not in self.first
        }
        signals.update(undeclared)
        signals.allow_endings(columns, self.first)
        self.checker = Checker(self.scope, closed, broken, undeclared, kind.declaring)

    def inherit(self, old: Names) -> None:
        """Keep the clean results that rest on no changed name; a spelling suggestion rests on all names."""
        if old.closed == self.closed:
            changed = {block.name for block in set(old.blocks) ^ set(self.blocks)}
            changed |= {block.name for _, block in old.first.items() ^ self.first.items()}
            if old.columns != self.columns:
                changed |= {each for name, _ in old.columns.items() ^ self.columns.items() for each in endings(name)}
            self.checked = {
                block: checked
                for block, checked in old.checked.items()
                if not checked.diagnostics and changed.isdisjoint(checked.names)
            }

    def check(self, block: Block) -> Checked:
        if block.parsed is None or block.formula_span is None:
            return Checked(None, block.diagnostics)
        name = block.name or ""
        if block.kind == "requirement":
            survey = self.checker.formula(block.parsed.tree)
        elif self.first.get(block.key) is block and isinstance(block.declared, Definition):
            survey = self.checker.definition(name)
        elif self.first.get(name) is block and name in self.scope.lets:
            survey = self.checker.let(name)
        else:
            survey = Survey()
        found = survey.diagnostics
        if not block.parsed.ok:
            # The tree is a guess: its types mean nothing, nor do its names after a mistake other than a bracket.
            mistakes = (problem for problem in block.parsed.diagnostics if problem.code != "unbalanced-bracket")
            sound = min((problem.span.start for problem in mistakes), default=len(block.text))
            found = [problem for problem in found if problem.code.startswith("unknown") and problem.span.end <= sound]
        elif self.is_req and "&" in block.text:
            found = [*self._masks_by_name(block.parsed, block.text[block.formula_span.start :], survey)] or found
        diagnostics = block.diagnostics + tuple(problem.moved(block.formula_span.start) for problem in found)
        if has_error(diagnostics):
            return Checked(None, diagnostics, frozenset((name, *survey.names)))
        if block.kind != "requirement":
            return Checked(block.parsed.tree, diagnostics, frozenset((name, *survey.names)))
        if survey.holes:
            message = "This formula has a hole, so it is not checked. Fill it in, or learn it from logs."
            holes = (
                warning("incomplete", span.moved(block.formula_span.start), message)
                for span in dict.fromkeys(survey.holes)
            )
            return Checked(
                None,
                (*diagnostics, *islice(holes, MOST_REPORTED)),
                frozenset((name, *survey.names)),
                is_incomplete=True,
            )
        if problem := first_row_only(block.parsed, block.english, self.scope, self.is_req):
            diagnostics += (problem.moved(block.formula_span.start),)
        return Checked(block.parsed.tree, diagnostics, frozenset((name, *survey.names)), tuple(survey.assumptions))

    def _masks_by_name(self, parsed: Parsed, text: str, survey: Survey) -> Iterator[Diagnostic]:
        """`flags & MASK != 0`, unless the signal is declared to be a condition."""
        constants = {name: self.scope.constants[name].value for name in survey.names & self.scope.constants.keys()}
        conditions = {
            name
            for name in survey.names
            if name in self.scope.lets or name in self.first and self.scope.sort_of_name(name) == "condition"
        }
        code = [token for token in parsed.tokens if token.type != "COMMENT"]
        return islice(bit_masks(text, code, constants, conditions), MOST_REPORTED)
