"""Time to analyse a specification and to make examples. No peer that does either runs offline."""

import random
import tempfile
import time
from pathlib import Path

from benchmarks.support.client import Client
from benchmarks.support.timing import command_time, print_table
from stlsmith.editor.analysis import specification_faults
from stlsmith.editor.document import open_document
from stlsmith.editor.job import Job

_PLANTED = "LAST-1:\n  stl: always(z -> always[0:1h](w))\nLAST-2:\n  stl: always(z -> eventually[0:5us](not w))\n"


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


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for count, signals in ((200, 200), (200, 30), (2000, 2000)):
            path, text = Path(folder) / f"{count}-{signals}.req", tangled_file(count, signals)
            path.write_text(text, encoding="utf-8")
            times = []
            for version in (text, text + "EDIT-1:\n  stl: always(b1 -> x1 < 5)\n"):
                started = time.perf_counter()
                found = specification_faults(open_document(version, path), Job())
                times.append(time.perf_counter() - started)
            with Client() as client:
                started = time.perf_counter()
                client.diagnostics(client.open(path), until=lambda all: any("LAST-1" in d["message"] for d in all))
                served = time.perf_counter() - started
            rows.append(
                (f"{count} requirements, {signals} signals", len(found), *times, served, command_time("check", path)[0])
            )
    print_table(("File", "findings", "Python, s", "after an edit, s", "server, s", "`check`, s"), rows)
    settle = "always(rise(fault) and x > 5 -> eventually[0:5us](always[0:2h](not on)))"
    print_table(
        ("Whole command", "wall, s", "CPU, s"),
        [
            ("`examples`", *command_time("examples", settle)),
            ("`compare`", *command_time("compare", settle, settle.replace(">", ">=", 1))),
        ],
    )


if __name__ == "__main__":
    main()
