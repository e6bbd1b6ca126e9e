import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stlsmith import InputError
from stlsmith.spec import parse_spec, write_text
from stlsmith.spec.formats.req.formatting import format_spec
from tests.language.formulas import seeded

UNTIDY = """

signal   speed :real [km/h]   # two  spaces
let  fast=speed>1e2#why
R-1:  The  speed
shall be low.\t
# about R-1
\tstl:G(speed<=130&&!fast)   # note



  stl:   always(fast ->
           # soon
           F[0,2] speed<1)
  stl:  always(speed <
"""
TIDY = """\
signal speed: real [km/h]   # two  spaces
let fast = speed > 100  #why
R-1:  The  speed
  shall be low.
# about R-1
  stl: always(speed <= 130 and not fast)  # note

  stl: always(fast ->
    # soon
    F[0,2] speed<1)
  stl: always(speed <
"""
LINES = ["R-1: Go", "far #2.", "  on.", "", "# c1", "  # c2", "  stl: G a # c3", "stl:", "   or b # c4", "and c"]
LINES += ["let p =", "  let p=x>1 # c5", "signal m :{A,", " B}", 'trace"a.csv"', "- It", "  stl: (", "é\x0c\u2028é"]


def test_layout():
    assert format_spec(UNTIDY) == TIDY


def test_line_ends_and_a_byte_order_mark_stay():
    assert format_spec("\ufeff" + UNTIDY.replace("\n", "\r\n")) == "\ufeff" + TIDY.replace("\n", "\r\n")


@pytest.mark.parametrize("number", ["1700000000123456789", "3.14159265358979323846", "1e-99999999999999999999"])
def test_no_digit_is_lost(number):
    assert format_spec(f"  stl: always(x < {number})\n") == f"  stl: always(x < {number})\n"


@seeded
@given(st.lists(st.sampled_from(LINES), max_size=10).map("\n".join))
def test_nothing_is_lost_and_a_second_run_changes_nothing(text):
    formatted = format_spec(text)
    assert format_spec(formatted) == formatted
    assert re.findall("# c.", formatted) == re.findall("# c.", text)
    before, after = ([(r.english, r.formula) for r in parse_spec(source).requirements] for source in (text, formatted))
    assert before == after


def test_an_interrupted_write_leaves_the_file_whole(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    file = tmp_path / "a.req"
    file.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match="No space"):
        write_text(file, "new")
    assert (file.read_text(), list(tmp_path.iterdir())) == ("old", [file])


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and modes")
def test_writing_keeps_links_and_permissions(tmp_path):
    file, link = tmp_path / "a.req", tmp_path / "link.req"
    file.write_text("old")
    file.chmod(0o640)
    link.symlink_to(file)
    write_text(link, "new\r\n")
    assert (link.is_symlink(), file.read_bytes(), file.stat().st_mode & 0o777) == (True, b"new\r\n", 0o640)
