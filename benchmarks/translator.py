"""Time to translate, from Python and from the command line. `benchmarks.server` times the editor's request."""

import tempfile
import time
from itertools import islice
from pathlib import Path

from benchmarks.support.timing import command_time, percentile, print_table
from stlsmith.translator import suggest, warm_up
from training.corpus.crowd import crowded
from training.corpus.pair import DATA, read_pairs, to_line


def main() -> None:
    pairs = list(islice(read_pairs(DATA / "blind/development_2.jsonl"), 200))
    declared = [pair for pair in pairs if pair.scope.signals]
    warm_up()
    rows = []
    for name, chosen in (
        ("signals named in the sentence", [pair for pair in pairs if pair.group == "named"]),
        ("3 to 6 signals declared", declared),
        ("2,000 signals declared", [crowded(pair, 2000) for pair in declared[:40]]),
        ("20,000 signals declared", [crowded(pair, 20000) for pair in declared[:10]]),
    ):
        times = []
        for pair in chosen:
            suggest("x", pair.scope)  # a file's declarations are indexed once, not for each sentence
            started = time.perf_counter()
            suggest(pair.english, pair.scope)
            times.append(1000 * (time.perf_counter() - started))
        rows.append((f"Python, {name}", percentile(times, 50), percentile(times, 95)))
    print_table(("One sentence", "median, ms", "95th percentile, ms"), rows)

    with tempfile.TemporaryDirectory() as folder:
        lines = Path(folder) / "sentences.jsonl"
        lines.write_text("\n".join(map(to_line, pairs)), encoding="utf-8")
        one = min(command_time("translate", pairs[0].english) for _ in range(5))
        many = command_time("translate", "--jsonl", lines)
    print_table(("Whole command", "wall, s", "CPU, s"), [("one sentence", *one), (f"{len(pairs)} sentences", *many)])


if __name__ == "__main__":
    main()
