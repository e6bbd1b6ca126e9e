"""Bringing a .req file's text into step with a document. Only sentences are replaced; all else is added to."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from stlsmith.errors import InputError
from stlsmith.importing.contents import Contents, one_line
from stlsmith.importing.placing import additions
from stlsmith.importing.record import listing_of, record_line, records_in
from stlsmith.logic.diagnostic import Edit, apply_edits, insertion, listed, quoted
from stlsmith.logic.tree import Span
from stlsmith.spec import ParseCache, Requirement, Spec, parse_spec
from stlsmith.spec.files import MAX_FILE_SIZE, TOO_LARGE
from stlsmith.spec.fingerprints import newline_of, status_edits
from stlsmith.spec.formats.req.layout import ENDS_SENTENCE
from stlsmith.spec.formats.req.status_lines import REMOVED_FROM

_TEXT_FOLLOWS = re.compile(r"[^\S\r\n]*+(?:(?:\r\n?|\n)[^\S\r\n]*+#[^\r\n]*+)*+(?=(?:\r\n?|\n)[^\S\r\n]*+\S)")


@dataclass(frozen=True)
class Imported:
    """The new text, and the IDs to which each thing happened."""

    text: str
    added: list[str]
    changed: list[str]
    removed: list[str]  # newly marked as such
    restored: list[str]  # back in the document
    unchanged: list[str]
    notes: list[str]

    def summary(self) -> str:
        """Such as "1 added (R-7), 2 changed (R-1, R-4), 97 unchanged." """
        groups = {"added": self.added, "changed": self.changed, "marked as removed": self.removed}
        parts = [
            f"{len(ids)} {what} ({listed(ids)})" for what, ids in (groups | {"restored": self.restored}).items() if ids
        ]
        parts += [f"{len(self.unchanged)} unchanged"] if self.unchanged else []
        return f"{', '.join(parts)}." if parts else "There are only headings, and no requirement."


def merged(old_text: str, contents: Contents) -> Imported:
    entries = contents.distinct()
    wanted = {entry.id: entry.text for entry in entries if entry.text}
    name, cache = one_line(contents.name), ParseCache()
    text, gone = _with_record(old_text, parse_spec(_within_limit(old_text), cache=cache), name, wanted)
    if not entries or gone and not wanted:
        raise InputError(" ".join([f"No requirement was found in {name}, so nothing was changed.", *contents.notes]))
    spec = parse_spec(_within_limit(text), cache=cache)
    present = _present(spec, wanted)
    changed = [id for id, each in present.items() if one_line(each.english) != wanted[id]]
    restored = [id for id, each in present.items() if each.block.status("removed")]
    removed = [each for each in spec.requirements if each.block.name in gone and not each.block.status("removed")]
    edits = [edit for id in changed for edit in _rewording(spec, present[id], wanted[id])]
    edits += (_unmarking(spec, present[id]) for id in restored)
    edits += (edit for each in removed for edit in status_edits(spec, each, removed=f"{REMOVED_FROM} {name}"))
    text = _within_limit(apply_edits(text, [*edits, *additions(spec, entries, present)]))
    _confirm(spec, parse_spec(text, cache=cache), wanted)
    added = [id for id in wanted if id not in present]
    unchanged = sorted(present.keys() - {*changed, *restored}, key=lambda id: present[id].start)
    return Imported(text, added, changed, [each.id for each in removed], restored, unchanged, contents.notes)


def _with_record(text: str, spec: Spec, name: str, wanted: dict[str, str]) -> tuple[str, set[str]]:
    """The text with its record of this document up to date, and the IDs that have left the document."""
    in_file = {each.block.name for each in spec.requirements if each.block.name}
    records, listing = list(records_in(text, in_file)), listing_of(wanted)
    # A document keeps its name, or else some of its IDs.
    own = max(records, key=lambda each: (each.name == name, len(each.ids & wanted.keys())), default=None)
    if own and not (own.name == name or own.ids & wanted.keys() or own.listing == listing):
        own = None
    elsewhere = {id for each in records if each is not own for id in each.ids}
    missing = in_file - wanted.keys() - elsewhere
    if own:
        edits = [Edit(own.span, record_line(name, listing))] if own.listing != listing else []
        return apply_edits(text, edits), missing & own.ids
    # With no record, only the form of an ID tells that it belongs to this document.
    forms = {_form(id) for id in wanted.keys() & in_file}
    start = int(text.startswith("\ufeff"))
    lead = record_line(name, listing) + newline_of(text) * (2 if text[start:].strip() else 1)
    return text[:start] + lead + text[start:], {id for id in missing if _form(id) in forms}


def _form(id: str) -> str:
    return re.sub(r"\d+", "0", id)


def _present(spec: Spec, wanted: dict[str, str]) -> dict[str, Requirement]:
    present: dict[str, Requirement] = {}
    for each in spec.requirements:
        if each.block.name in wanted and (first := present.setdefault(each.id, each)) is not each:
            raise InputError(
                f"The .req file uses the ID {quoted(first.id)} twice, so nothing was changed. Give each its own."
            )
    return present


def _rewording(spec: Spec, requirement: Requirement, sentence: str) -> list[Edit]:
    newline, span = newline_of(spec.text), requirement.english_span
    if span is None:
        colon = (requirement.id_span or requirement.span).end + 1
        span, sentence = Span(colon, colon), f" {sentence}"
    later_lines = re.split(r"\r\n?|\n", spec.text[span.start : span.end])[1:]
    comments = "".join(newline + line for line in later_lines if line.lstrip().startswith("#"))
    edits = [Edit(span, sentence + comments)]
    # A sentence that has not ended would run on into an unindented line below.
    is_last = span.end >= requirement.span.end
    if is_last and not ENDS_SENTENCE.search(sentence[-16:]) and (rest := _TEXT_FOLLOWS.match(spec.text, span.end)):
        edits.append(insertion(rest.end(), newline))
    return edits


def _unmarking(spec: Spec, requirement: Requirement) -> Edit:
    line = requirement.block.status("removed")
    assert line is not None
    span = line.span.moved(requirement.start)
    before = spec.text[requirement.start : span.start].rstrip(" \t")
    if span.end < requirement.span.end or not _TEXT_FOLLOWS.match(spec.text, span.end):  # else a blank line parts them
        before = before.removesuffix("\n").removesuffix("\r")
    return Edit(Span(requirement.start + len(before), span.end), "")


def _within_limit(text: str) -> str:
    if len(text.encode(errors="replace")) > MAX_FILE_SIZE:
        raise InputError(f"The .req file, with the import, {TOO_LARGE}")
    return text


def _confirm(old: Spec, new: Spec, wanted: dict[str, str]) -> None:
    """The last guard: the new text must read as the document's sentences, and as all else that the old one held."""

    def sentences(spec: Spec) -> dict[str, str]:
        return {each.id: one_line(each.english) for each in spec.requirements if each.block.name in wanted}

    def rest(spec: Spec) -> Counter[object]:
        held = Counter[object](each.block.text for each in spec.declarations)
        for each in spec.requirements:
            kept = [line[:2] for line in each.block.status_lines if line.kind != "removed"]
            own = "" if each.block.name in wanted else each.english
            if own or kept or each.formula_text:
                held[each.block.name, own, each.formula_text, *kept] += 1
        return held

    if sentences(new) != wanted or rest(new) != rest(old) or len(new.traces) != len(old.traces):
        raise InputError("The import would change how the .req file is read, so it is left alone. Format it first.")
