"""Fuzz every parser: `pip install atheris`, then `python -m tests.language.fuzz -max_total_time=60`.

The first byte picks the parser. Keep what it finds in `test_fuzz_findings.py`.
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

SEEDS = {
    "formula": 'G(rise(`a`) && 1 < x[t-2ms] ≤ 3 -> F_{[0,T]} (m == "A") U[1:inf] |y| / -2 > 1e3) # c',
    ".req": 'signal v: real [km/h] "a"\nsignal m: {A, B}\nconst T = 1 s\nconst w = 2 m/s\nlet p = m == A\n'
    'trace "a" + "b" time t [ms] good\n# c\n- R-1: Go\n far.\n  stl: always[0:T](p and\n  v < w) # c\n',
    "rtamt": "specification S\nfrom m import M\ninput M q\n@ topic(q, a/b)\nfloat a\nconst float k = -1\n"
    "/* c */ d = a - 1 + q.v; // c\nout = G[0,2ms] d > k xor pow(a, 2) U once[1:1](a) > 0",
    "breach": "input signal x, y\nparam k = 1, d = 2*k # c\nf := x[t-2*d] > k\n"
    "g := alw_[0, d+1] (f => f until_[0 inf] f)",
    "values": "signal v: real [km/h]\nsignal m: {A, B}\nsignal p: bool\nlet f(x, W) = once[0:W](x ^ 2 % 3 > ?)\n"
    "let g(x) = if p then x else B\n  stl: always(m == g(A) and max[since rise(p)](rate(v)) < mean[0:2s](v) / time)\n"
    "R-2:\n  stl: f(prev(v), 2s) or bit(at(p, v), 2) or v & 4 != 0 or sin(atan2(v, 1)) < min(count(p), 2, age(m))",
    "unit": "km/h²|m / s^2",
}


def exercise(kind, text):
    """Anything but a clean result or an InputError is a finding."""
    from stlsmith import InputError
    from stlsmith.logic.printer import to_text
    from stlsmith.logic.readback import explain, outline
    from stlsmith.logic.resolve import resolve
    from stlsmith.logic.syntax.parser import parse_tolerant
    from stlsmith.logic.units.unit import convert
    from stlsmith.spec import parse_spec
    from stlsmith.spec.formats.req.formatting import format_spec
    from stlsmith.spec.formats.to_req import to_req
    from stlsmith.spec.formats.to_rtamt import to_rtamt

    if kind == "unit":
        with suppress(InputError):
            convert(1.0, *text.partition("|")[::2])
        return
    if kind == "formula":
        parsed = parse_tolerant(text)
        assert explain(parsed.tree) and outline(parsed.tree)
        assert not parsed.ok or parse_tolerant(to_text(parsed.tree))[:2] == (parsed.tree, ())
        text = f"  stl: {text}"
    spec = parse_spec(text, "fuzz.stl" if kind in ("rtamt", "breach") else None)
    for diagnostic in spec.diagnostics:
        for span in (diagnostic.span, *(edit.span for fix in diagnostic.fixes for edit in fix.edits)):
            assert 0 <= span.start <= span.end <= len(text)
    formulas = [resolve(found.formula, spec.scope) for found in spec.requirements if found.formula]
    assert all(explain(found.tree, spec.scope) for found in spec.requirements if found.tree)
    with suppress(InputError):
        to_rtamt(spec, list(spec.requirements))
    if spec.dialect == "req":
        formatted = format_spec(text)
        assert format_spec(formatted) == formatted
    elif spec.dialect != "mesh" and not spec.diagnostics:
        converted = parse_spec(to_req(spec).text)
        assert [
            resolve(found.formula, converted.scope) for found in converted.requirements if found.formula
        ] == formulas


def main():
    import atheris

    with atheris.instrument_imports(include=["stlsmith"]):
        for kind, text in SEEDS.items():
            exercise(kind, text)
    kinds = list(SEEDS)
    corpus = tempfile.mkdtemp(prefix="stlsmith-fuzz-")
    for index, text in enumerate(SEEDS.values()):
        Path(corpus, str(index)).write_bytes(bytes([index]) + text.encode())
    atheris.Setup(
        [*sys.argv, corpus, "-max_len=400", "-timeout=10"],
        lambda data: exercise(kinds[data[0] % len(kinds)], data[1:].decode(errors="ignore")) if data else None,
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
