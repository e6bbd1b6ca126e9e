"""The language server as an editor meets it: a real process, over pipes, with its background work running."""

import argparse
import random
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.support.timing import percentile, print_table
from tests.support.client import Client, Json
from tests.support.specs import log_for, requirement_file
from tests.support.storm import storm

OPTIONS = {"clientCommands": True}
_SENTENCES = (
    "The pump0 speed shall never exceed {}.",
    "When pump0_fault goes high, pump0_pressure shall drop below 2 bar within {} ms.",
    "If pump0_current has been above {} A for 2 s while mode is ACTIVE, mode shall become STANDBY within 1 s.",
)


class Sample(NamedTuple):
    wall: float
    cpu: float  # of the server without its workers, in the system's ticks: only a mean of many is exact


Timings = Iterator[tuple[str, list[Sample]]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="a storm of 10,000 steps")
    parser.add_argument("--sizes", type=int, nargs="+", default=[20, 2_000, 20_000], help="requirements in each file")
    parser.add_argument("--only", choices=["speed", "storm"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "storm":
            report_speed(Path(folder), arguments.sizes)
        if arguments.only != "speed":
            report_storm(Path(folder), 10_000 if arguments.full else 1_000)


def report_speed(folder: Path, sizes: list[int]) -> None:
    rows: dict[str, list[str]] = {}
    for size in sizes:
        path = folder / f"plant{size}.req"
        text = f'trace "plant{size}.csv"\n' + requirement_file(size)
        path.write_text(text)
        path.with_suffix(".csv").write_text(log_for(text, rows=100))
        starts = [start_time(path) for _ in range(5 if size < 10_000 else 1)]
        rows.setdefault("Start to first diagnostics", []).append(summary(starts))
        with Client(OPTIONS) as client:
            session = Session(client, client.open(path), 200 if size < 10_000 else 40)
            for name, taken in (*session.typing(), *session.requests(), *session.suggestions()):
                rows.setdefault(name, []).append(summary(taken))
            rows.setdefault("Memory with the model loaded, MB", []).append(f"{client.megabytes():.0f}")
    headers = ["ms: median / 95th percentile (mean CPU)", *(f"{size:,} requirements" for size in sizes)]
    print_table(headers, ([name, *cells] for name, cells in rows.items()))


def report_storm(folder: Path, steps: int) -> None:
    tally = storm(folder, steps)
    print(f"Storm of {steps:,} steps: no crash, no unanswered request, no stale diagnostic.\n")
    print_table(list(tally.counts), [list(tally.counts.values())])
    tenths = range(1, 11)
    memory = [tally.megabytes[len(tally.megabytes) * tenth // 10 - 1] for tenth in tenths]
    print_table(["After", *(f"{10 * tenth}%" for tenth in tenths)], [["Memory, MB", *memory]])


def summary(taken: list[Sample]) -> str:
    walls = [sample.wall for sample in taken]
    seconds = statistics.median(walls), percentile(walls, 95), statistics.mean(sample.cpu for sample in taken)
    return "{} / {} ({})".format(*(f"{1000 * value:,.{int(value < 0.1)}f}" for value in seconds))


def start_time(path: Path) -> Sample:
    started = time.perf_counter()
    with Client(OPTIONS) as client:
        client.diagnostics(client.open(path))
        return Sample(time.perf_counter() - started, cpu_time(client))


def timed(client: Client, call: Callable[[], object]) -> Sample:
    cpu, started = cpu_time(client), time.perf_counter()
    call()
    return Sample(time.perf_counter() - started, cpu_time(client) - cpu)


def cpu_time(client: Client) -> float:
    return sum(psutil.Process(client.process.pid).cpu_times()[:2])


class Session:
    def __init__(self, client: Client, uri: str, samples: int) -> None:
        self.client, self.uri, self.samples, self.chance = client, uri, samples, random.Random(1)
        client.diagnostics(uri)

    def typing(self) -> Timings:
        yield "Diagnostics after a keystroke in a formula", self.type_at(r"stl: always\(", "mode == OFF or ")
        yield "… in a sentence", self.type_at(r"shall ", "at all times ")
        yield "… in a declaration", self.type_at(r"signal \w+", "_new")

    def requests(self) -> Timings:
        name, whole = r"stl: always\([a-z]+\d+_\w", {"options": {"tabSize": 2, "insertSpaces": True}}
        for title, method, pattern, more, samples in (
            ("Hover on a formula", "hover", r"stl: al|-> ev|[<>]= ", {}, self.samples),
            ("Completion", "completion", r"stl: always\([a-z]?", {}, self.samples),
            ("Definition", "definition", name, {}, 20),
            ("Code actions", "codeAction", name, {"context": {"diagnostics": []}}, 20),
            ("References", "references", name, {"context": {"includeDeclaration": True}}, 5),
            ("Rename in a quarter of the formulas", "rename", r"\+ mar", {"newName": "renamed"}, 5),
            ("Code lenses", "codeLens", name, {}, 3),
            ("Outline", "documentSymbol", name, {}, 3),
            ("Semantic tokens", "semanticTokens/full", name, {}, 3),
            ("Formatting", "formatting", name, whole, 3),
        ):
            taken = []
            for count, offset in enumerate(self.places(pattern, samples)):
                if count % 20 == 0:
                    self.restart_background_work()
                time.sleep(0.02)  # so that the request finds that work running, not paused for the last one
                taken.append(self.ask(method, offset, more))
            yield title, taken

    def restart_background_work(self) -> None:
        """A changed constant makes the server check, analyse and compare every requirement again."""
        start = self.client.texts[self.uri].index("const margin = ") + len("const margin = ")
        digit = int(self.client.texts[self.uri][start])
        self.edit(start, start + 1, str(digit % 9 + 1))
        time.sleep(0.45)

    def suggestions(self) -> Timings:
        """Each sentence is new, so none is answered from a cache. The first loads the model if nothing has yet."""
        taken = []
        for number in range(self.samples + 1):
            end = len(self.client.texts[self.uri])
            sentence = "\n" + _SENTENCES[number % len(_SENTENCES)].format(100 + number)
            self.edit(end, end, sentence)
            taken.append(self.ask("inlineCompletion", end + len(sentence), {"context": {"triggerKind": 2}}))
            self.edit(end, end + len(sentence), "")
        yield "Inline suggestion", taken[1:]

    def type_at(self, pattern: str, words: str) -> list[Sample]:
        """Types and takes back the words, with a typist's pauses, the longer of which let background work start."""
        taken = []
        for start in self.places(pattern, -(-self.samples // len(words))):
            for count, letter in enumerate(words):
                time.sleep(self.chance.choices([0.02, 0.35], weights=[7, 1])[0])
                taken.append(timed(self.client, partial(self.edit, start + count, start + count, letter)))
            self.edit(start, start + len(words), "")
        return taken

    def edit(self, start: int, end: int, text: str) -> None:
        self.client.change(self.uri, start, end, text)
        self.client.diagnostics(self.uri)

    def ask(self, method: str, offset: int, more: Json) -> Sample:
        params = self.client.at(self.uri, offset)
        params |= {"range": {"start": params["position"], "end": params["position"]}, **more}
        return timed(self.client, lambda: self.client.request(f"textDocument/{method}", params))

    def places(self, pattern: str, count: int) -> list[int]:
        return self.chance.choices(
            [match.end() for match in re.finditer(pattern, self.client.texts[self.uri])], k=count
        )


if __name__ == "__main__":
    main()
