"""Logs and requirement files in the encodings that Windows tools write."""

import random

import pytest

from stlsmith import InputError
from stlsmith.charsets import decode
from stlsmith.spec import read_spec, read_text, write_text

WORDS = [*"Arrêt °C µs Größe m/s² ±5 € “x” – Öl é ÉTÉ año ‰ «\xa0été\xa0» x 1,5 ————".split(" "), "\x1b[31mA\x1b[0m"]
SPEC = "signal temp: real [°C]\r\nR-1: Größe.\r\n  stl: always(temp < 90)\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le", "utf-16-be"])
def test_short_western_files_are_never_misread(encoding):
    choose = random.Random(11)
    for _ in range(150):
        mark = choose.choice(["", "\ufeff"]) if encoding != "cp1252" else ""
        text = mark + "time;x\n" + "".join(word + choose.choice(";\n ") for word in choose.sample(WORDS, 2))
        assert decode(text.encode(encoding)).text == text


@pytest.mark.parametrize(
    ("mark", "encoding"), [("", "cp1252"), ("", "utf-8"), *(("\ufeff", f"utf-{n}") for n in ("8", "16-le", "16-be"))]
)
def test_a_file_is_written_back_in_its_own_encoding(tmp_path, mark, encoding):
    path = tmp_path / "a.req"
    path.write_bytes((mark + SPEC).encode(encoding))
    spec = read_spec(path)
    assert (spec.scope.signals["temp"].unit, spec.requirements[0].english) == ("°C", "Größe.")
    write_text(path, read_text(path).replace("90", "95"))
    assert path.read_bytes() == (mark + SPEC.replace("90", "95")).encode(encoding)


def test_a_letter_that_the_encoding_lacks_leaves_the_file_alone(tmp_path):
    path = tmp_path / "a.req"
    path.write_bytes(SPEC.encode("cp1252"))
    with pytest.raises(InputError, match="no 'Ω'"):
        write_text(path, SPEC + "# Ω")
    assert path.read_bytes() == SPEC.encode("cp1252")


@pytest.mark.parametrize("content", ["# ok\n# Авария".encode("cp1251"), "# ok\n# °C".encode() + b" \xb0C"])
def test_other_and_mixed_encodings_are_refused(tmp_path, content):
    (tmp_path / "a.req").write_bytes(content)
    with pytest.raises(InputError, match=r"a.req is not UTF-8, UTF-16 or Windows-1252 text \(line 2\)"):
        read_text(tmp_path / "a.req")
