"""ReqIF, the exchange format of DOORS, Polarion and others, bare or zipped."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from reqif.models.reqif_types import SpecObjectAttributeType
from reqif.parser import ReqIFParser

from stlsmith.errors import InputError
from stlsmith.importing.column_choice import ColumnChoice, choose_columns
from stlsmith.importing.contents import OBLIGATION, Contents, archive_of, one_line, text_of
from stlsmith.importing.rich_text import cell_text, html_text
from stlsmith.importing.tables import ASIDE_KIND, HEADING_KIND

_MEMBERS = (".reqif", ".xml")


class _Object(NamedTuple):
    identifier: str
    module: str
    level: int
    kind: str
    values: dict[str, str]


def read(content: bytes, name: str, choice: ColumnChoice) -> Contents:
    objects = _objects(content, name)
    header = list(dict.fromkeys(["ReqIF.Text", *(key for each in objects for key in each.values)]))
    rows = [[each.values.get(key, "") for key in header] for each in objects]
    columns = choose_columns(header, rows, choice, name)
    foreign = [row[columns.id] if columns.id is not None else "" for row in rows]
    # DOORS numbers each module from 1, and some exports give no usable ID at all.
    owners = {each.identifier: (each.module, id) for each, id in zip(objects, foreign, strict=True)}
    uses = Counter(owners.values())
    modules_using = Counter(id for _, id in uses)
    has_modules = len({each.module for each in objects}) > 1
    contents = Contents(name)
    above: list[tuple[int, str]] = []
    module = None
    for each, row, id in zip(objects, rows, foreign, strict=True):
        if each.module != module:
            module, above = each.module, [(0, each.module)] if has_modules and each.module else []
        above = [(level, title) for level, title in above if level < each.level]
        text, heading = row[columns.text], "" if columns.heading is None else row[columns.heading]
        if not text and OBLIGATION.search(heading):
            text = heading
        if each.values.get("ReqIF.ForeignDeleted") == "true":
            continue
        if (heading or text) and HEADING_KIND.fullmatch(each.kind) or heading and not text:
            above.append((each.level, heading or text))
            contents.add_heading(tuple(title for _, title in above))
        elif not text or ASIDE_KIND.fullmatch(each.kind):
            contents.remark(
                f"Left out, as {'its type is no requirement' if text else 'it has no sentence'}", id or each.identifier
            )
        else:
            if not id or uses[owners[each.identifier]] > 1:
                id = each.identifier
                contents.remark("Has no ID of its own, so its ReqIF identifier is used", id)
            elif id.isdigit() and modules_using[id] > 1:
                id = f"{owners[each.identifier][0]}-{id}"
            contents.add(id, text, tuple(title for _, title in above), f"object {each.identifier}")
    return contents


def _objects(content: bytes, name: str) -> list[_Object]:
    try:
        parts = [content]
        if content.startswith(b"PK"):
            archive = archive_of(content, name, _MEMBERS)
            members = [each for each in archive.namelist() if not each.startswith("__MACOSX")]
            found = ([each for each in members if each.lower().endswith(suffix)] for suffix in _MEMBERS)
            parts = [archive.read(each) for each in next(filter(None, found), [])]
        # The library encodes the text as UTF-8, whatever it declares.
        texts = (re.sub(r"\A\s*<\?xml[^>]*>", "", text_of(part, name)) for part in parts)
        return [each for text in texts for each in _in_order(ReqIFParser.parse_from_string(text))]
    except (InputError, MemoryError):
        raise
    except Exception as failure:  # the library reports a damaged file in many ways
        raise InputError(
            f"{name} is not a whole ReqIF file ({one_line(str(failure))[:150]}). Export it again."
        ) from None


def _in_order(bundle: Any) -> Iterator[_Object]:
    """As its specifications list them, and then those that none does."""
    content = bundle.core_content.req_if_content
    kinds = {kind.identifier: one_line(kind.long_name or "") for kind in content.spec_types or ()}
    names = {
        attribute.identifier: attribute.long_name or attribute.identifier
        for kind in content.spec_types or ()
        for attribute in getattr(kind, "attribute_definitions", None) or ()
    }
    places = [
        (node.spec_object, one_line(module.long_name or ""), node.level)
        for module in content.specifications or ()
        for node in bundle.iterate_specification_hierarchy(module)
    ]
    listed = {identifier for identifier, _, _ in places}
    places += [(each.identifier, "", 1) for each in content.spec_objects or () if each.identifier not in listed]
    for identifier, module, level in places:
        found = bundle.get_spec_object_by_ref(identifier)
        values = {
            one_line(names.get(each.definition_ref, each.definition_ref)): _text(each)
            for each in found.attributes or ()
            if isinstance(each.value, str)
        }
        yield _Object(one_line(identifier), module, level, kinds.get(found.spec_object_type, ""), values)


def _text(attribute: Any) -> str:
    return (html_text if attribute.attribute_type == SpecObjectAttributeType.XHTML else cell_text)(attribute.value)
