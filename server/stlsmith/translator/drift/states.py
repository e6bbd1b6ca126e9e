"""Finds a condition that the sentence has on and the formula off, or the other way round."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import Compare, Connective, Name, Node, Number, Text, Truth, Unary, Window
from stlsmith.translator.drift.clauses import COPULAS, MODALS, NEGATIONS, OPENERS, Clause, Role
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
_LEVELS = _stems("high low")
# Words that leave a statement as it is.
_NEUTRAL = _stems(
    " ".join(COPULAS | MODALS | NEGATIONS)
    + " the a an its been to in at of for within least always also still immediately eventually next step cycle turn "
    "switch driven held kept keep come signal flag output input mode state enter satisfy hold detected issue sound"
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
                atom, holds = atom.operand, holds == (atom.op == "rise")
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
    owners = [each for each in map(pair.scope.signals.get, pair.written.names) if each and name in each.values]
    if signal and signal.type not in (None, "bool") or name in pair.scope.constants:
        return None
    is_named = any(pair.words[n].text == name and pair.words[n].kind is Kind.IDENTIFIER for n in clause.positions)
    terms = _terms(clause, name if is_named else None, pair)
    own = [*pair.own_terms(name), *(term for owner in owners for term in pair.own_terms(owner.name))]
    phrases = [[]] if is_named else [content_terms(terms_of(text)) for text in (signal and signal.about, name) if text]
    for phrase in filter(lambda phrase: phrase or is_named, phrases):
        unsaid = [term for term in phrase if not any(_is_same(each, term) for each in terms)]
        if len(unsaid) < min(len(phrase), 2) or is_named:
            rest = [] if is_named else own
            others = [_root(each) for each in _predicate(terms, own) if not any(_is_same(each, term) for term in rest)]
            others = [each for each in others if each not in _NEUTRAL]
            holds = _holds(others, unsaid, name, is_named, pair) if not (owners and (others or unsaid)) else None
            negations = sum(pair.texts[n] in NEGATIONS for n in clause.positions)
            is_whole = clause.has_verb or is_named and clause.role == "condition" or clause.link in OPENERS
            if is_whole and holds is not None and negations < 2 and not NEGATIONS & set(own):
                return _Claim(clause, holds != bool(negations))
            if not unsaid:
                return _Claim(clause, None)
    return None


def _terms(clause: Clause, left_out: str | None, pair: Pair) -> list[str]:
    words = (pair.words[n] for n in clause.positions if pair.texts[n : n + 2] != ["set", "to"])
    return [term for word in words if word.text != left_out and not word.is_duration for term in word_terms(word)]


def _predicate(terms: list[str], own: list[str]) -> list[str]:
    """Without a subject such as "the controller", which only does what is demanded."""
    modal = next((n for n, term in enumerate(terms) if term in MODALS), 0)
    is_doer = "be" not in terms[modal:] and not any(_is_same(each, term) for each in terms[:modal] for term in own)
    return terms[modal:] if is_doer else terms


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
