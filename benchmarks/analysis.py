"""Wall time to analyse a specification and to make examples. No peer that does either runs offline."""

import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.support.timing import best_time, command_time, print_table
from stlsmith.checking.proved_faults import specification_faults
from stlsmith.checking.witnesses import difference_between, examples_of
from stlsmith.logic.syntax.parser import parse
from stlsmith.workspace.job import Job
from stlsmith.workspace.state import Workspace, open_document
from tests.support.client import Client

_SETTLE = "always(rise(x{0} > 5) -> eventually[0:5us](always[0:2h](not on{0})))"
_PLANTED = "LAST-1:\n  stl: always(z -> always[0:1h](w))\nLAST-2:\n  stl: always(z -> eventually[0:5us](not w))\n"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        faults(Path(folder))
        examples(Path(folder))


def faults(folder: Path) -> None:
    rows = []
    for count, signals in ((200, 200), (200, 30), (2000, 2000)):
        path, text = folder / f"{count}-{signals}.req", tangled_file(count, signals)
        path.write_text(text, encoding="utf-8")
        times, workspace = [], Workspace()
        for version in (text, text + "EDIT-1:\n  stl: always(b1 -> x1 < 5)\n"):
            started = time.perf_counter()
            found = specification_faults(workspace.open(version, path), Job())
            times.append(time.perf_counter() - started)
        with Client() as client:
            started = time.perf_counter()
            client.diagnostics(client.open(path), until=lambda shown: any("LAST-1" in d["message"] for d in shown))
            served = time.perf_counter() - started
        rows.append((count, signals, len(found), *times, served, command_time("check", path)[0]))
    print_table(
        ("requirements", "signals", "findings", "Python, s", "after an edit, s", "server, s", "`check`, s"), rows
    )


def examples(folder: Path) -> None:
    """The server compares a formula with the translator's reading of its sentence; the others, with a near copy."""
    rows = []
    for count in (1, 10):
        text = " and ".join(_SETTLE.format(n) for n in range(count))
        rival, document = text.replace("> 5", ">= 5", 1), open_document("")
        python: dict[str, Callable[[], object]] = {
            "examples": partial(examples_of, document, parse(text), Job()),
            "compare": partial(difference_between, document, parse(text), parse(rival), Job()),
        }
        with Client() as client:
            uri = client.open(folder / "examples.req", f"R-1: x0 shall never exceed 5.\n  stl: {text}\n")
            for name, arguments in (("examples", [text]), ("compare", [text, rival])):
                served = partial(client.request, f"stlsmith/{name}", {"uri": uri, "id": "R-1"})
                times = [best_time(call, 2, time.perf_counter) for call in (python[name], served)]
                rows.append((f"`{name}`", count, *times, command_time(name, *arguments)[0]))
    print_table(("task", "conjuncts", "Python, s", "server, s", "command, s"), rows)


def tangled_file(count: int, signals: int) -> str:
    """Random requirements of the usual shapes over shared signals, then one conflict to wait for."""
    rng = random.Random(count + signals)

    def atom() -> str:
        n, m = rng.sample(range(signals // 2), 2)
        limit = f"{rng.choice('<>')} {rng.randrange(100)}"
        return rng.choice([f"b{n}", f"b{n}", f"not b{n}", f"x{n} {limit}", f"x{n} {limit}", f"x{n} - x{m} {limit}"])

    def window() -> str:
        return f"[0:{rng.randint(1, 500)}{rng.choice(['us', 'ms', 's', 'min', 'h'])}]"

    def formula() -> str:
        trigger = rng.choice([atom(), f"rise({atom()})", f"{atom()} and {atom()}", f"historically{window()}({atom()})"])
        goal = atom()
        settle, wait = f"eventually{window()}(always{window()}({goal}))", f"({goal}) until{window()} ({atom()})"
        response = rng.choice([goal, f"eventually{window()}({goal})", f"always{window()}({goal})", settle, wait])
        return (
            f"always({trigger} -> {response})"
            if rng.random() < 0.9
            else f"always(x{rng.randrange(signals // 2)} < 150)"
        )

    return "".join(f"R-{n}:\n  stl: {formula()}\n" for n in range(count - 2)) + _PLANTED


if __name__ == "__main__":
    main()
