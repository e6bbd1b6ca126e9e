"""Finds a condition that the sentence has on and the formula off, or the other way round."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import Compare, Connective, Name, Node, Number, Text, Truth, Unary, Window
from stlsmith.translator.drift.assertions import COPULAS, MODALS, NEGATIONS, OPENERS, Clause, Role
from stlsmith.translator.drift.pair import Pair
from stlsmith.translator.english.sentence import Kind
from stlsmith.translator.linking.entries import content_terms, likeness, stem, terms_of, word_terms


def _root(word: str) -> str:
    return word if len(word) <= 3 else stem(word)  # or "off" would be "of"


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(_root, words.split()))


# Words for a state or for bringing it about, each beside its opposites.
_ON = _stems("on high true asserted set active activate enabled lit illuminated energised energized raised start")
_OFF = _stems(
    "off low false deasserted negated cleared inactive deactivate disabled unlit extinguished deenergised deenergized "
    "stop"
)
_OPPOSITES = [
    (_ON | _stems("running run"), _OFF),
    *(
        (_stems(this), _stems(that))
        for this, that in (
            ("open", "closed shut"),
            ("locked", "unlocked"),
            ("pressed applied engaged", "released disengaged"),
            ("connected", "disconnected"),
            ("valid", "invalid"),
            ("armed", "disarmed"),
            ("extended", "retracted"),
            ("present", "absent"),
            ("available", "unavailable"),
        )
    ),
]
_STATES = frozenset().union(*(this | that for this, that in _OPPOSITES))
_CIRCUMSTANCES = frozenset("above below by".split())
_LEVELS = _stems("high low")
# Words that leave a statement as it is.
_NEUTRAL = _stems(
    " ".join(COPULAS | MODALS | NEGATIONS)
    + " the a an its been to in at of for within least always also still immediately eventually next step cycle turn "
    "switch driven held kept keep come signal flag output input mode state enter satisfy hold detected issue sound "
    "continuously continually permanently automatically already currently now again back first "
    "made operated occur happen get"
)
_ACTIVE_LOW = re.compile(r"(?i:_[nbl]i?o?$|^n_|(?<!o)(?<!ope)(?<!ru)(?<!_e)(?<!_i)(?<!dow)n$)|^n[A-Z]|^/|#$")
# Wording after which a formula may rightly say the opposite of the words.
_ROUNDABOUT = re.compile(
    r"\b(?:only|unless|except|otherwise|even|regardless|before|prevent\w*|prohibit\w*|forbid\w*|never the case|"
    r"for (?:at most|more|longer|no|up)|other than|instead|rather|whether|impossible|violation|illegal)\b"
)


class _Claim(NamedTuple):
    clause: Clause
    holds: bool | None  # None if that cannot be made out


def reversed_states(pair: Pair) -> Iterator[str]:
    if _ROUNDABOUT.search(pair.sentence):
        return
    literals = list(_literals(pair.formula, "demand"))
    for name in pair.written.names:
        own = [(role, holds, node) for each, role, holds, node in literals if each == name]
        uses = sum(isinstance(node, Name | Text) and _text(node) == name for node in pair.written.nodes)
        if not own or len(own) != uses or len({(role, holds) for role, holds, _ in own}) > 1:
            continue
        role, holds, node = own[0]
        claims = [claim for clause in pair.clauses if (claim := _claim(name, clause, pair))]
        if claims and all(claim.clause.role == role and claim.holds == (not holds) for claim in claims):
            said = " ".join(pair.words[n].text for n in claims[0].clause.positions)
            yield f'The sentence says "{said}", but the formula has {to_text(node)}.'


def _literals(node: Node, role: Role) -> Iterator[tuple[str, Role, bool, Node]]:
    """The conditions and modes that a reader meets with at most their own negation."""
    match node:
        case Connective("->", left, right) if role == "demand":
            yield from _literals(left, "condition")
            yield from _literals(right, role)
        case Connective("and" | "or", left, right):
            yield from _literals(left, role)
            yield from _literals(right, role)
        case Window(_, operand) | Unary("next" | "s_next", operand):
            yield from _literals(operand, role)
        case _:
            atom: Node = node
            holds = True
            while isinstance(atom, Unary) and atom.op in ("not", "rise", "fall"):
                holds = holds == (atom.op == "rise")
                atom = atom.operand
            match atom:
                case Name(name):
                    yield name, role, holds, node
                case Compare("==" | "!=" as op, Name(name), Truth(value) | Number(0 | 1 as value)):
                    yield name, role, holds == ((op == "==") == bool(value)), node
                case Compare(op) if mode := _mode_of(atom):
                    yield mode, role, holds == (op == "=="), node


def _mode_of(test: Compare) -> str | None:
    return _text(test.right) if test.op in ("==", "!=") and isinstance(test.right, Name | Text) else None


def _text(node: Name | Text) -> str:
    return node.name if isinstance(node, Name) else node.value


def _claim(name: str, clause: Clause, pair: Pair) -> _Claim | None:
    """What a clause says of a condition or a mode, if it spells out its name or its description."""
    signal = pair.scope.signals.get(name)
    if signal and signal.type not in (None, "bool") or name in pair.scope.constants:
        return None
    owners = [each for each in map(pair.scope.signals.get, pair.written.names) if each and name in each.values]
    is_named = any(pair.words[n].text == name and pair.words[n].kind is Kind.IDENTIFIER for n in clause.positions)
    is_whole = clause.has_verb or is_named and clause.role == "condition" or clause.link in OPENERS
    own = [*pair.own_terms(name), *(term for owner in owners for term in pair.own_terms(owner.name))]
    terms = _terms(clause, name if is_named else None, pair)
    negations = sum(pair.texts[n] in NEGATIONS for n in clause.positions)
    for unsaid in [[]] if is_named else _left_unsaid(name, terms, pair):
        spare = (each for each in _predicate(terms, own) if is_named or not any(_is_same(each, term) for term in own))
        others = [root for root in map(_root, spare) if root not in _NEUTRAL]
        holds = None if owners and (others or unsaid) else _holds(others, unsaid, name, is_named, pair)
        if is_whole and holds is not None and negations < 2 and NEGATIONS.isdisjoint(own):
            return _Claim(clause, holds != bool(negations))
        if not unsaid:
            return _Claim(clause, None)
    return None


def _left_unsaid(name: str, terms: list[str], pair: Pair) -> Iterator[list[str]]:
    """Where the terms all but spell out its description or its name: the word that is lacking, if it matters."""
    signal = pair.scope.signals.get(name)
    for text in (signal.about if signal else "", name):
        phrase = content_terms(terms_of(text))
        unsaid = [term for term in phrase if not any(_is_same(each, term) for each in terms)]
        if len(unsaid) < min(len(phrase), 2):
            is_qualifier = len(phrase) > 2 and unsaid == phrase[:1] and _root(phrase[0]) not in _STATES
            yield [] if is_qualifier else unsaid


def _terms(clause: Clause, left_out: str | None, pair: Pair) -> list[str]:
    """Up to where it goes on to say when, as in "the heater is off above 65 °C"."""
    texts, stop = pair.texts, clause.positions.stop
    verb = next((n for n in clause.positions if texts[n] in COPULAS or texts[n] in MODALS), stop)
    end = next((n for n in range(verb + 2, stop) if texts[n] in _CIRCUMSTANCES), stop)
    words = (pair.words[n] for n in range(clause.positions.start, end) if texts[n : n + 2] != ["set", "to"])
    return [term for word in words if word.text != left_out and not word.is_duration for term in word_terms(word)]


def _predicate(terms: list[str], own: list[str]) -> list[str]:
    """Without a subject such as "the controller", which only does what is demanded."""
    verb = next((n for n, term in enumerate(terms) if term in MODALS or term == "turns"), 0)
    is_doer = "be" not in terms[verb:] and not any(_is_same(each, term) for each in terms[:verb] for term in own)
    return terms[verb:] if is_doer else terms


def _is_same(word: str, term: str) -> bool:
    return word == term or likeness(word, term) >= 0.7 and "off" not in (word, term)


def _holds(others: list[str], unsaid: list[str], name: str, is_named: bool, pair: Pair) -> bool | None:
    """Whether the condition is true, given the clause's other words, and what it leaves out of the name."""
    if not others:
        return None if unsaid else True
    if len(set(others)) > 1:
        return None
    state, own = others[0], {_root(term) for term in pair.own_terms(name)}
    if unsaid:
        for sides in _OPPOSITES:
            if state in sides[0] | sides[1] and _root(unsaid[0]) in sides[0] | sides[1] and state not in _LEVELS:
                return (state in sides[0]) == (_root(unsaid[0]) in sides[0])
        return None
    if state in _stems("true false") or is_named and state in _LEVELS:
        return state in _ON  # the level of a wire, whatever it means
    if _ACTIVE_LOW.search(name) or own & _OFF:
        return None
    return state in _ON if state in _ON | _OFF else None
