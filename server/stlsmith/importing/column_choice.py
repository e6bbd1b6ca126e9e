"""Which column of a table holds the sentences, and which their IDs. A doubt is put to the user."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from stlsmith.errors import InputError
from stlsmith.importing.contents import OBLIGATION
from stlsmith.logic.diagnostic import listed, quoted

_OWNER = r"(?:(?:sw|hw|sys|system|software|functional) )?(?:req|reqs|requirements?|anforderungs?)"
# Headings, the most telling first.
_ID_NAMES = (
    rf"{_OWNER} ?(?:id|identifier|key|no|nr|num|number|ref|tag|#)|reqif foreign ?id",
    r"(?:object |item |work item |unique |issue |ie )?(?:id|uid|puid|identifier|key)|kennung",
    rf"{_OWNER}|ref|reference|tag|absolute number",
    r"no|nr|num|number|item|#",
)
_TEXT_NAMES = (
    rf"reqif text|(?:object|primary|{_OWNER}) ?(?:text|statement|description|wording)",
    rf"{_OWNER}|text|statement|sentence|english|wording|shall statement|exigence",
    r"(?:reqif )?description|specification|contents?|details?|beschreibung",
    r"title|summary|(?:reqif )?name",
)
_OTHER_NAMES = {
    "heading": r"(?:object )?heading|header|reqif chapter ?name",
    "section": r"section|chapter|(?:section|chapter) (?:name|title)",
    "kind": r"(?:object |artifact |item |work item |req |requirement )?type|kind",
}
_ASIDE = re.compile(r"rationale|comment|note|remark|verif|test|parent|trace|link|source|accept|justif|satisf|derive")
_ID_LIKE = re.compile(r"(?=.*\d)[^\W\d][\w./-]*(?: \d+)?")


class ColumnChoice(NamedTuple):
    """What the user said: a heading, a letter or a number from 1."""

    id: str | None = None
    text: str | None = None


class ColumnDoubt(InputError):
    """`option` is the parameter of `import_document` that settles it, with one of `columns`."""

    def __init__(self, message: str, option: str, columns: list[str]) -> None:
        super().__init__(message, option, columns)
        self.option, self.columns = option, columns

    def __str__(self) -> str:
        choices = listed([quoted(column) for column in self.columns], 12)
        return f"{self.args[0]} Name one of {choices} with --{self.option.replace('_', '-')}."


class MissingColumn(ColumnDoubt):
    """This table does not hold requirements, though another of the document may."""


class Columns(NamedTuple):
    id: int | None
    text: int
    heading: int | None
    section: int | None
    kind: int | None


def heading_score(cells: Sequence[str], choice: ColumnChoice) -> int:
    """How many of the two columns this row names."""
    names = [_plain(cell) for cell in cells if 0 < len(cell) <= 60]
    texts = {name for name in names if _rank(name, _TEXT_NAMES) or name == _plain(choice.text or "")}
    ids = {name for name in names if _rank(name, _ID_NAMES) or name == _plain(choice.id or "")}
    return min(bool(texts) + bool(ids), len(texts | ids))


def is_id_like(cell: str) -> bool:
    return len(cell) <= 60 and _ID_LIKE.fullmatch(cell) is not None


def choose_columns(header: Sequence[str], rows: Sequence[Sequence[str]], choice: ColumnChoice, where: str) -> Columns:
    """Every row is as wide as the header, whose cells may be empty."""
    table = _Table(header, rows, where)
    id = None if choice.id is None else table.named(choice.id, "id_column")
    text = table.text_column(id) if choice.text is None else table.named(choice.text, "text_column")
    others = {
        role: next((at for at, name in enumerate(table.names) if at != text and re.fullmatch(pattern, name)), None)
        for role, pattern in _OTHER_NAMES.items()
    }
    return Columns(table.id_column(text) if id is None else id, text, **others)


class _Table:
    def __init__(self, header: Sequence[str], rows: Sequence[Sequence[str]], where: str) -> None:
        self._where, self.names = where, [_plain(cell) for cell in header]
        self._labels = [cell if cell and header.count(cell) == 1 else str(at + 1) for at, cell in enumerate(header)]
        self._cells = [[row[at] for row in rows if row[at]] for at in range(len(header))]

    def named(self, wanted: str, option: str) -> int:
        letters = [chr(ord("A") + at) if at < 26 else None for at in range(len(self.names))]
        numbers = [str(at + 1) for at in range(len(self.names))]
        ways: list[tuple[Sequence[str | None], str]] = [(self._labels, wanted), (self.names, _plain(wanted) or "?")]
        for spellings, spelt in [*ways, (letters, wanted), (numbers, wanted)]:
            if spellings.count(spelt) == 1:
                return spellings.index(spelt)
        raise MissingColumn(f"{self._where} has no column {quoted(wanted)}.", option, self._filled())

    def text_column(self, id: int | None) -> int:
        scores = {}
        for at, (name, cells) in enumerate(zip(self.names, self._cells, strict=True)):
            obliges = sum(bool(OBLIGATION.search(cell)) for cell in cells) * 5 > len(cells) and not _ASIDE.search(name)
            has_words = sum(" " in cell and not is_id_like(cell) for cell in cells) * 2 > len(cells)
            rank = _rank(name, _TEXT_NAMES)
            is_prose = has_words and sum(cell.endswith(".") for cell in cells) * 2 > len(cells)
            if at != id and (obliges or rank or is_prose and not _ASIDE.search(name)):
                # A "Requirement" beside a "Description" may be an ID or a title; if both oblige, either may be meant.
                rank = 3 if obliges and rank == 2 else rank
                scores[at] = obliges, bool(cells), rank == 4, rank > 1, has_words, rank
        if not scores:
            message = f"No column of {self._where} seems to hold requirements."
            raise MissingColumn(message, "text_column", self._filled())
        return self._best(scores, "the sentences", "text_column")

    def id_column(self, text: int) -> int | None:
        scores = {}
        for at, (name, cells) in enumerate(zip(self.names, self._cells, strict=True)):
            if at == text or sum(cell.count(" ") > 2 for cell in cells) * 2 >= len(cells):
                continue
            looks_so = sum(map(is_id_like, cells)) * 2 > len(cells) and len(set(cells)) * 2 > len(cells)
            covers = len(cells) * 2 >= len(self._cells[text])
            rank = _rank(name, _ID_NAMES)
            if (
                rank > 2
                or covers
                and (rank == 1 or looks_so and not _ASIDE.search(name) or rank == 2 and name != "ref")
            ):
                scores[at] = covers, rank > 2, looks_so, rank
        return self._best(scores, "the IDs", "id_column") if scores else None

    def _best(self, scores: Mapping[int, tuple[int, ...]], what: str, option: str) -> int:
        best = [at for at, score in scores.items() if score == max(scores.values())]
        if any(self._cells[at] != self._cells[best[0]] for at in best):
            message = f"Several columns of {self._where} could hold {what}."
            raise ColumnDoubt(message, option, [self._labels[at] for at in best])
        return best[0]

    def _filled(self) -> list[str]:
        return [label for label, cells in zip(self._labels, self._cells, strict=True) if cells] or self._labels


def _plain(heading: str) -> str:
    spaced = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z]|ID)", " ", re.sub(r"\([^()]*\)", "", heading[:100]))
    return " ".join(re.findall(r"[^\W_]+|#", spaced.casefold()))


def _rank(name: str, patterns: Sequence[str]) -> int:
    return next((len(patterns) - at for at, pattern in enumerate(patterns) if re.fullmatch(pattern, name)), 0)
