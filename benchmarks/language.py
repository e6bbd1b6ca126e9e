"""Reading files, re-reading them after a keystroke, command start-up, and refusing oversized input."""

import compileall
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import stlsmith
from benchmarks.support.timing import best_time, command_time, percentile, print_table
from stlsmith.spec import ParseCache, parse_spec
from stlsmith.spec.formats.req.formatting import format_spec
from tests.language.oversized import OVERSIZED
from tests.support.paths import STLSMITH
from tests.support.specs import requirement_file

MEMORY_CAP = 300 * 2**20


def main() -> None:
    print("Reading a .req file in Python, CPU ms; keystrokes: median / 95th percentile")
    headers = [
        "Requirements",
        "First reading",
        "Key in English",
        "Key in a formula",
        "Key in a signal's name",
        "format",
    ]
    print_table(headers, map(_reading, (200, 2000, 20_000)))
    compileall.compile_dir(Path(stlsmith.__file__).parent, quiet=1)  # as installing a wheel does
    with tempfile.TemporaryDirectory() as folder:
        print("Whole commands, best of 5, seconds")
        print_table(["Command", "Wall", "CPU"], _commands(Path(folder)))
        print(
            f"Refusals by `stlsmith convert`, with {MEMORY_CAP // 2**20} MB of address space where that can be capped"
        )
        print_table(["Input", "Wall", "CPU"], (_refusal(Path(folder), name) for name in OVERSIZED))


def _reading(requirements: int) -> list[object]:
    text = requirement_file(requirements, seed=1)
    cache = ParseCache()
    parse_spec("signal a: bool\n  stl: b")  # load the grammars
    first = best_time(lambda: parse_spec(text, cache=cache), repeats=1)
    keystrokes = [_keystrokes(text, cache, after) for after in (r"shall ", r"stl: always\(", r"signal ")]
    return [f"{requirements:,}", 1000 * first, *keystrokes, 1000 * best_time(lambda: format_spec(text), repeats=1)]


def _keystrokes(text: str, cache: ParseCache, after: str) -> str:
    places, chance, times = [match.end() for match in re.finditer(after, text)], random.Random(0), []
    for _ in range(10):
        at = chance.choice(places)
        parse_spec(text, cache=cache)
        for typed in ("n", "no", "not", "not "):
            edited, started = text[:at] + typed + text[at:], time.process_time()
            parse_spec(edited, cache=cache)
            times.append(time.process_time() - started)
    return " / ".join(f"{1000 * percentile(times, rank):.1f}" for rank in (50, 95))


def _commands(folder: Path) -> list[list[object]]:
    file = folder / "small.req"
    file.write_text(requirement_file(20), encoding="utf-8")
    commands: dict[str, list[str | Path]] = {
        "--help": ["--help"],
        "explain": ["explain", "always(rise(brake) -> eventually[0:100ms](speed < 5))"],
        "format, 20 requirements": ["format", file],
        "convert --to rtamt, 20 requirements": ["convert", file, "--to", "rtamt"],
    }
    return [[label, *min(command_time(*arguments) for _ in range(5))] for label, arguments in commands.items()]


def _refusal(folder: Path, name: str) -> list[object]:
    suffix, make = OVERSIZED[name]
    file = folder / f"large{suffix}"
    file.write_text(make(), encoding="utf-8")
    before, started = sum(os.times()[2:4]), time.perf_counter()
    finished = subprocess.run(
        [STLSMITH, "convert", file, "--to", "rtamt"],
        capture_output=True,
        text=True,
        preexec_fn=_cap_memory if sys.platform == "linux" else None,
    )
    if finished.returncode != 2 or not re.search("too-large|larger than", finished.stderr):
        raise RuntimeError(f"{name} was not refused: {finished.stderr[-500:]}")
    return [name, time.perf_counter() - started, sum(os.times()[2:4]) - before]


def _cap_memory() -> None:
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


if __name__ == "__main__":
    main()
