"""`stlsmith import`: documents as people and tools save them, and what a second import keeps."""

import csv
import random
import zipfile

import pytest
import xlsxwriter

from stlsmith import InputError
from stlsmith.importing import ColumnDoubt, contents, import_document
from stlsmith.importing.record import listing_of, record_line, records_in
from stlsmith.spec import parse_spec
from stlsmith.spec.headings import heading_paths
from tests.support.paths import SHARED

A, B, C = "The pump shall stop, then vent.", "The fan shall run.", "The lid shall lock."
BOTH = [("R-1", A), ("R-2", B)]


@pytest.fixture
def run(tmp_path):
    def run(content, old="", name="spec.csv", **columns):
        path = tmp_path / name
        if isinstance(content, list):
            with path.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([("ID", "Text"), *content])
        elif content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        imported = import_document(old, path, **columns)
        assert import_document(imported.text, path, **columns).text == imported.text
        return imported

    return run


def sentences(imported):
    return [(each.id, each.english) for each in parse_spec(imported.text).requirements]


def sections(imported):
    return heading_paths(parse_spec(imported.text))


@pytest.mark.parametrize(
    "table",
    [
        f'Plant spec\nRev,3\n\nOwner,Requirement Text,Req. ID\nA,"{A}",R-1\n,,\nB,{B},R-2\n',
        f"sep=;\nID;Description;Rationale\nR-1;{A};It must be safe.\nR-2;{B};It must be cool.\n",
        f"Requirement\tTitle\tDescription\nR-1\tPump stop\t{A}\nR-2\tFan run\t{B}\n".encode("utf-16"),
        f'No.,Kürzel,Satz\r1,R-1,"{A}"\r2,R-2,{B}\r'.encode("cp1252"),
        f'SPEC-12,All parts shall comply.\nID,Text\nR-1,"{A}"\nR-2,{B}',
        f'R-1,"{A}"\nR-2,{B}',
        f'ID,Parent ID,Text\nR-1,S-1,"The pump shall\r\n stop,\u00a0then vent."\nID,Parent ID,Text\nR-2,S-2,<p>{B}</p>',
        f'ID,Type,Text\nR-0,Heading,Plant\nR-1,Safety,"{A}"\nR-9,Information,It will be big.\nR-2,Safety,{B}',
    ],
)
def test_tables_as_people_save_them(run, table):
    assert sentences(run(table)) == BOTH


def test_markup_in_a_cell_goes_but_comparisons_stay(run):
    cells = [("R-1", "<b>Always</b> x<y and z>0<br>for <speed>."), ("R-2", "a<b and c>d &amp; so on.")]
    assert sentences(run(cells)) == [("R-1", "Always x<y and z>0 for <speed>."), cells[1]]


def test_a_doubt_names_the_columns_and_an_option_settles_it(run):
    table = f"Ours;Theirs;Old;New\nR-1;K-1;{C};{A}\nR-2;K-2;{C};{B}\n"
    with pytest.raises(ColumnDoubt, match="'Old', 'New' with --text-column"):
        run(table)
    with pytest.raises(ColumnDoubt, match="'Ours', 'Theirs' with --id-column"):
        run(table, text_column="new")
    assert sentences(run(table, id_column="A", text_column="4")) == BOTH


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", f"ID,Text\nR-1,{A}\n", "line 2 has more cells"),
        ("a.csv", f'ID,Text\nR-1,"{B}\nR-2,{C}\n', "line 2: a cell cannot be read"),
        ("a.csv", f"ID,Text\nR-1,{B}\nR-1,{C}\n", "'R-1', at line 2 and line 3"),
        ("a.csv", f"{A}\n{B}\n", "line 1 has more cells"),
        ("a.csv", "time,speed\n0,1\n", "No column"),
        ("a.csv", "ID,Text\n", "No requirement"),
        ("a.csv", "", "empty"),
        ("a.md", "|ID|Text|\n|-|-|\n|R-1|The error |e| shall be small.|\n", "line 3 has more cells"),
        ("a.xlsx", "PK", "not a whole .xlsx"),
        ("a.reqif", "<REQ-IF>", "not a whole ReqIF"),
        ("a.docx", "", "Save it as"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(run, name, content, cause):
    with pytest.raises(InputError, match=cause):
        run(content, name=name)


def test_an_archive_that_unpacks_past_the_limit_is_refused_unread(run, tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "MOST_BYTES", 10_000)
    with zipfile.ZipFile(tmp_path / "a.reqifz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.reqif", " " * 20_000)
    with pytest.raises(InputError, match="unpacks to more"):
        run(None, name="a.reqifz")


def test_a_workbook_with_a_cover_rich_text_and_merged_cells(run, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        struck, raised = book.add_format({"font_strikeout": True}), book.add_format({"font_script": 1})
        book.add_worksheet("Cover").write_column(0, 0, ["Plant", "This document shall be kept."])
        drive, power, log = map(book.add_worksheet, ("Drive", "Power", "Changes"))
        drive.write(0, 1, "Drive requirements")
        drive.write_row(2, 1, ["Requirement", "ID"])
        drive.merge_range(3, 1, 3, 2, "1 Limits")
        drive.write_rich_string(4, 1, "Jerk shall be below ", struck, "3 ", "2 m/s", raised, "3", ".")
        drive.write(4, 2, 7, book.add_format({"num_format": '"D-"000'}))
        drive.write_column(5, 1, ["The pump shall stop,\r\n", "then vent."])
        drive.merge_range(5, 2, 6, 2, "D 8")
        drive.write_row(7, 1, [C, "D-9"], struck)
        for sheet, row in ((power, ["P-1", B]), (log, ["D-9", "Withdrawn in May"])):
            sheet.write_row(0, 0, ["ID", "Description" if sheet is log else "Text"])
            sheet.write_row(1, 0, row)
    imported = run(None, name="a.xlsx")
    assert sentences(imported) == [("D-007", "Jerk shall be below 2 m/s^3."), ("D-8", A), ("P-1", B)]
    assert sections(imported) == [("Drive", "1 Limits")] * 2 + [("Power",)]
    assert imported.notes == ["Left out, as it seems to hold no requirements: sheet 'Cover', sheet 'Changes'."]


def test_markdown_lists_tables_and_sections(run):
    document = f"""\
# Plant
The word shall marks an obligation.

## Lists
- **R-1**: The *pump* shall stop,
  then `vent`.
- [R-2] Power shall be ~~low~~ 2*u*i while <armed>:
  - in flight
  - on ground
1. R-3 – {B}

R-4: {B}
R-5: {C}

```
R-6: Code shall be skipped.
```
## Tables
| Text | ID |
|---|---|
| \\|e\\| shall be<br>small. | R-7 |

### R-8: Lid
{C}
"""
    imported = run(document, name="a.md")
    second = "Power shall be 2*u*i while <armed>: in flight; on ground"
    expected = [A, second, B, B, C, "|e| shall be small.", C]
    assert sentences(imported) == [(f"R-{n}", text) for n, text in zip("1234578", expected, strict=True)]
    assert sections(imported) == [("Plant", "Lists")] * 5 + [("Plant", "Tables")] * 2


def test_a_markdown_list_completes_the_sentence_that_introduces_it(run):
    imported = run(f"## ISO26262 Goals\nSYS 1: It shall:\n\n- stop\n- vent\n\nMore:\n•\u00a0**R2.** {B}\n", name="a.md")
    assert sentences(imported) == [("SYS-1", "It shall: stop; vent"), ("R2", B)]
    assert sections(imported) == [("ISO26262 Goals",)] * 2


def test_sentences_without_ids_get_ids_that_do_not_depend_on_their_place(run):
    first = run(f"- {A}\n- {B}\n", name="a.md")
    second = run(f"- {C}\n- {A}\n- {B}\n", first.text, name="a.md")
    assert [text for _, text in sentences(second)] == [C, A, B] and second.unchanged == first.added


def reqif(*objects):
    def value(name, text):
        return (
            f"<ATTRIBUTE-VALUE-XHTML><DEFINITION><ATTRIBUTE-DEFINITION-XHTML-REF>ReqIF.{name}"
            f"</ATTRIBUTE-DEFINITION-XHTML-REF></DEFINITION><THE-VALUE><x:div>{text}</x:div></THE-VALUE>"
            "</ATTRIBUTE-VALUE-XHTML>"
        )

    listed = "".join(
        f'<SPEC-OBJECT IDENTIFIER="_{n}"><VALUES>{"".join(value(*each) for each in values.items())}</VALUES>'
        "<TYPE><SPEC-OBJECT-TYPE-REF>t</SPEC-OBJECT-TYPE-REF></TYPE></SPEC-OBJECT>"
        for n, values in enumerate(objects)
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?><REQ-IF xmlns:x="http://www.w3.org/1999/xhtml"><CORE-CONTENT>'
        f"<REQ-IF-CONTENT><SPEC-OBJECTS>{listed}</SPEC-OBJECTS></REQ-IF-CONTENT></CORE-CONTENT></REQ-IF>"
    )


def test_reqif_bare_and_zipped(run, tmp_path):
    rich = "<x:p>Flow shall be &lt; 10<x:sup>3</x:sup> <x:del>l</x:del> if:</x:p>"
    rich += "<x:ul><x:li>hot</x:li><x:li>dry</x:li></x:ul>"
    document = reqif(
        {"ForeignID": 41, "Text": rich}, {"Text": B}, {"ForeignID": 43, "Text": C, "ForeignDeleted": "true"}
    )
    with zipfile.ZipFile(tmp_path / "a.reqifz", "w") as archive:
        archive.writestr("inner/a.reqif", document)
    expected = [("41", "Flow shall be < 10^3 if: hot; dry"), ("_1", B)]
    assert sentences(run(document, name="a.reqif")) == sentences(run(None, name="a.reqifz")) == expected


@pytest.mark.parametrize(
    ("name", "count", "heading"),
    [("doors.reqif", 0, "## CRC and CCA"), ("polarion.reqif", 58, "### aaa"), ("doorstop_exported.xlsx", 6, "")],
)
def test_real_exports(name, count, heading):
    if not (path := SHARED / "data/documents" / name).exists():
        pytest.skip("the shared exports are absent")
    imported = import_document("", path)
    assert len(sentences(imported)) == count and heading in imported.text
    assert import_document(imported.text, path).text == imported.text


def test_an_update_touches_only_what_changed(run):
    old = run([*BOTH, ("R-3", C)]).text.replace(B, "The fan\n  # why\n  shall run.\n  stl: always(fan)\n  reviewed: 0a")
    old += "\nR-9: Our own.\n"
    imported = run([("R-0", C), ("R-1", A), ("R-2", "The fan shall idle")], old, name="renamed.csv")
    assert imported.summary() == "1 added (R-0), 1 changed (R-2), 1 marked as removed (R-3), 1 unchanged."
    assert imported.text == (
        f"# Imported from renamed.csv; IDs: R-{{0..2}}\n\nR-0: {C}\n\nR-1: {A}\n\n"
        "R-2: The fan shall idle\n  # why\n  stl: always(fan)\n  reviewed: 0a\n\n"
        f"R-3: {C}\n  removed: no longer in renamed.csv\n\nR-9: Our own.\n"
    )
    back = run([*BOTH, ("R-3", C)], imported.text)
    assert back.restored == ["R-3"] and f"R-3: {C}\n\nR-9" in back.text


def test_two_documents_share_a_file_without_removing_each_other(run):
    both = run([("R-3", C)], run(BOTH).text, name="other.csv").text
    assert "removed" not in both and run(BOTH, both).text == both


def test_new_requirements_go_under_their_headings(run):
    old = run(f"# One\n- R-1: {A}\n# Three\n- R-5: {B}\n", name="a.md").text
    new = f"# One\n- R-0: {C}\n- R-1: {A}\n## Inner\n- R-2: {C}\n# Two\n- R-3: {C}\n# Three\n- R-4: {C}\n- R-5: {B}\n"
    assert run(new, old, name="a.md").text == run(new, name="a.md").text


def test_a_record_lists_exactly_its_ids():
    chance = random.Random(1)
    for _ in range(200):
        ids = {
            chance.choice(["R-", "", "a_b"]) + str(chance.randrange(14)).zfill(chance.randrange(3)) for _ in range(30)
        }
        own = {id for id in sorted(ids) if chance.random() < 0.7} | {"x-y"}
        assert next(records_in(record_line("a; b.csv", listing_of(own)), ids | own)).ids == own


def test_nothing_is_lost_and_imported_text_stays_text(run):
    chance = random.Random(0)
    cells = [A, "no full stop", 'trace "x.csv"', "a\n  stl: always(b)", "signal a: real", "# b", "x\n  verify: test"]
    cells += ["- 5 V", "R-1: again", "12:30 sharp", "x\u2028let a = 1", "and so on, e.g."]
    kept = [
        "  stl: always(x > {n})",
        "  # note {n}",
        "# remark {n}",
        "  reviewed: {n:08}",
        "  verify: way{n}",
        "",
        "## H{n}",
    ]
    kept += ["const c{n} = 1", "Free text {n}.", "OWN-{n}: Ours.", "  wrapped."]
    for _ in range(120):
        text, newline = chance.choice(["", "\ufeff"]), chance.choice(["\n", "\r\n"])
        for round in range(3):
            rows = [(f"R-{n}", chance.choice(cells)) for n in chance.sample(range(8), chance.randrange(1, 7))]
            before = parse_spec(text)
            imported = run(rows, text)
            after = parse_spec(imported.text)
            assert {(id, " ".join(cell.split())) for id, cell in rows} <= set(sentences(imported))
            assert not after.traces and len(after.declarations) == len(before.declarations)
            formulas = [
                [(each.block.name, each.formula_text) for each in spec.requirements if each.tree]
                for spec in (before, after)
            ]
            assert formulas[0] == formulas[1]
            lines = imported.text.splitlines()
            assert {line for line in text.splitlines()[1:] if line.lstrip().startswith(("#", "rev", "ver"))} <= set(
                lines
            )
            assert not round or imported.text.count("\n") == imported.text.count(newline)
            for n in range(5):
                lines.insert(chance.randrange(1, len(lines) + 1), chance.choice(kept).format(n=round * 5 + n))
            text = newline.join(lines) + chance.choice(["", newline])
