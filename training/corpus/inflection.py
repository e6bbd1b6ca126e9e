"""English verb forms for the frames."""

from __future__ import annotations

import re

_FORMS = ("VERBS", "VERBING", "VERBED", "VERBEN")
_IRREGULAR = {
    line.split()[0]: dict(zip(_FORMS, line.split()[1:], strict=True))
    for line in """be is being was been; have has having had had; go goes going went gone; get gets getting got got
    ; rise rises rising rose risen; fall falls falling fell fallen; become becomes becoming became become
    ; come comes coming came come; keep keeps keeping kept kept; hold holds holding held held; run runs running ran run
    ; leave leaves leaving left left; sink sinks sinking sank sunk; set sets setting set set
    ; reset resets resetting reset reset; shut shuts shutting shut shut; hit hits hitting hit hit
    ; lie lies lying lay lain; cut cuts cutting cut cut
    ; let lets letting let let; sit sits sitting sat sat; read reads reading read read; meet meets meeting met met
    ; bring brings bringing brought brought; drive drives driving drove driven; make makes making made made
    ; take takes taking took taken; begin begins beginning began begun; arise arises arising arose arisen
    ; build builds building built built; light lights lighting lit lit; lose loses losing lost lost
    ; break breaks breaking broke broken; stand stands standing stood stood; ring rings ringing rang rung
    ; undo undoes undoing undid undone; withdraw withdraws withdrawing withdrew withdrawn""".split(";")
}
_DOUBLES = frozenset("stop drop trip dip cap flag plug unplug occur permit transmit cancel".split())


def inflect(verb: str, form: str) -> str:
    if form == "VERB":
        return verb
    if verb in _IRREGULAR:
        return _IRREGULAR[verb][form]
    if form == "VERBS":
        return re.sub(r"(?<=[^aeiou])y$", "ie", verb) + ("es" if verb.endswith(("s", "sh", "ch", "x")) else "s")
    stem = verb + verb[-1] if verb in _DOUBLES else verb.removesuffix("e")
    return stem + "ing" if form == "VERBING" else re.sub(r"(?<=[^aeiou])y$", "i", stem) + "ed"
