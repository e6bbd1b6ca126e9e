"""Files past each stated limit."""

from collections.abc import Callable

OVERSIZED: dict[str, tuple[str, Callable[[], str]]] = {
    "a 6 MB file": (".req", lambda: "  stl: a\n" * 700_000),
    "a 4 MB formula": (".req", lambda: "  stl: " + "a or " * 800_000 + "a"),
    "a 4 MB formula, RTAMT": (".stl", lambda: "out = " + "a or " * 800_000 + "a"),
    "20,000 nested operators": (".req", lambda: "  stl: " + "not(" * 20_000 + "a" + ")" * 20_000),
    "20,000 nested operators, Breach": (".stl", lambda: "f := " + "not " * 20_000 + "a[t] > 0"),
    "lets that double 60 times": (".req", lambda: _lets(60, "let p{0} = p{1} or p{1}")),
    "definitions that double 60 times": (
        ".req",
        lambda: _lets(60, "let p{0}(a) = p{1}(a) or p{1}(a)") + "(x)\nlet p60(a) = a",
    ),
    "100 nested functions": (".req", lambda: "  stl: " + "floor(" * 100 + "1 [m]" + ")" * 100 + " < 1"),
    "functions nested through lets": (
        ".req",
        lambda: _lets(4, "let p{0} = " + "floor(" * 30 + "p{1}" + ")" * 30) + " < 1\nlet p4 = 1 [m]",
    ),
    "a chain of 2,000 lets": (".req", lambda: _lets(2000, "let p{0} = not p{1}")),
}


def _lets(number: int, line: str) -> str:
    return "\n".join([*(line.format(index, index + 1) for index in range(number)), "  stl: p0"])
