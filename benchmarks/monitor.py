"""The monitor beside sentil, from Python, through the server, and from the command line."""

import compileall
import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import psutil

import stlsmith
from benchmarks.support.timing import best_time, command_time, percentile, print_table
from stlsmith import traces
from tests.support.client import Client
from tests.support.paths import STLSMITH

SAMPLES = 1_000_000
SIZES = (SAMPLES, 10 * SAMPLES)
EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "cruise.req"
FORMULAS = {
    "always[0:10]": "always[0:10](x > 0)",
    "always[0:1000]": "always[0:1000](x > 0)",
    "response, window 1000": "always((x > 1) -> eventually[0:1000](y > 1))",
    "until[0:10]": "(x > -1) until[0:10] (y > 1)",
    "until[0:1000]": "(x > -1) until[0:1000] (y > 1)",
}
# Each function's operand, and what pandas and Polars call the nearest thing. Theirs weigh rows, not time.
WINDOWED = {
    "mean": ("x", "mean"),
    "rms": ("x", "mean"),
    "integral": ("x", "sum"),
    "min": ("x", "min"),
    "max": ("x", "max"),
    "duration": ("x > 1", "sum"),
    "count": ("x > 1", "sum"),
}
RESPONSE = "always(rise(s0 > 2) -> eventually[0:{window}ms](s1 > 1 and s2 < 3))"


def main() -> None:
    compileall.compile_dir(Path(stlsmith.__file__).parent, quiet=1)  # as installing does
    _beside_sentil()
    _beside_data_frames()
    _window_lengths()
    _from_python()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows, is_even in product(SIZES, (True, False)):
            _write_log(_log(folder, rows, is_even), rows, is_even)
        _through_the_server(folder)
        _long_logs(folder)
        _small_commands(folder)


def _signals(is_even: bool, is_noise: bool = True, samples: int = SAMPLES) -> dict[str, np.ndarray]:
    """Noise changes direction all the time; waves seldom do. Each is the hard case for some window algorithm."""
    random = np.random.default_rng(1)
    times = np.cumsum(np.ones(samples) if is_even else random.uniform(0.5, 1.5, samples))
    x, y = random.normal(size=(2, samples)) if is_noise else (2 * np.sin(times / 3000), 2 * np.cos(times / 700))
    return {"time": times, "x": x, "y": y}


def _spacing(is_even: bool) -> str:
    return "even" if is_even else "uneven"


def _beside_sentil() -> None:
    if importlib.util.find_spec("sentil") is None:
        print("sentil is not installed, so that comparison is skipped: pip install -e '.[benchmarks]'\n")
        return
    import sentil

    rows = []
    for is_noise, is_even in product((True, False), repeat=2):
        data = _signals(is_even, is_noise)
        loaded = sentil.Trace(data["time"], {"x": data["x"], "y": data["y"]})
        run = traces.load(data)
        for name, text in FORMULAS.items():
            theirs = partial(sentil.Formula.parse(text.replace(":", ",")).robustness_signal, loaded)
            ours = partial(stlsmith.robustness, text, data)
            if is_even and not text.startswith("always(("):
                np.testing.assert_array_equal(ours()[:-1000], theirs()[:-1000])
            their_time, our_time = best_time(theirs, 1 if "until[0:1000]" in text else 5), best_time(ours, 9)
            case = "noise" if is_noise else "waves", _spacing(is_even), name
            alone = best_time(partial(stlsmith.robustness, text, run), 9)
            rows.append((*case, their_time * 1e3, our_time * 1e3, their_time / our_time, their_time / alone))
    print(f"Robustness of {SAMPLES:,} samples, CPU time\n")
    timed = "sentil, evaluation alone (ms)", "stlsmith, from arrays (ms)"
    print_table(("Signals", "Times", "Formula", *timed, "Ratio", "Ratio, both loaded"), rows)


def _beside_data_frames() -> None:
    rows = []
    for is_even, window in product((True, False), (10, 1000)):
        data = _signals(is_even)
        stamps = (data["time"] * 1e9).astype("datetime64[ns]")
        series, frame = pd.Series(data["x"], stamps), pl.DataFrame({"time": stamps, "x": data["x"]}).set_sorted("time")
        loaded = traces.load(data, time_unit="s")
        for function, (operand, _) in WINDOWED.items():
            ours = partial(stlsmith.robustness, f"{function}[0:{window}]({operand}) > 0", loaded)
            theirs = (
                partial(_with_pandas, series, function, window, is_even),
                partial(_with_polars, frame, function, window, is_even),
            )
            if is_even:  # a held value counts from its row on, so a weighted window is theirs of a row earlier
                lag = int(function not in ("min", "max", "count"))
                for call in theirs:
                    np.testing.assert_allclose(ours()[2000:], np.roll(np.asarray(call()), lag)[2000:], 0, 1e-8)
            *peers, our_time = (best_time(call, 9) * 1e3 for call in (*theirs, ours))
            rows.append((_spacing(is_even), window, function, *peers, our_time, min(peers) / our_time))
    print(f"Windowed functions of {SAMPLES:,} samples of noise, CPU time\n")
    print_table(("Times", "Window", "Function", "pandas (ms)", "Polars (ms)", "stlsmith (ms)", "Ratio"), rows)


def _with_pandas(series: pd.Series, function: str, window: int, is_even: bool) -> pd.Series:
    operand, method = WINDOWED[function]
    values = series**2 if function == "rms" else series if operand == "x" else series > 1
    result = getattr(values.rolling(_rows_in(window, function) if is_even else f"{window}s"), method)()
    return np.sqrt(result) if function == "rms" else result


def _with_polars(frame: pl.DataFrame, function: str, window: int, is_even: bool) -> pl.Series:
    operand, method = WINDOWED[function]
    x = pl.col("x")
    values = x * x if function == "rms" else x if operand == "x" else (x > 1).cast(pl.Int32)
    if is_even:
        result = getattr(values, f"rolling_{method}")(_rows_in(window, function))
    else:
        result = getattr(values, f"rolling_{method}_by")("time", f"{window}s")
    return frame.select(result.sqrt() if function == "rms" else result).to_series()


def _rows_in(window: int, function: str) -> int:
    return window + (function in ("min", "max", "count"))


def _window_lengths() -> None:
    windows, rows = (10, 1000, 100_000), []
    for is_even in (True, False):
        data = _signals(is_even)
        calls = [partial(stlsmith.robustness, f"(x > -1) until[0:{window}] (y > 1)", data) for window in windows]
        rows.append((_spacing(is_even), *(best_time(call) * 1e3 for call in calls)))
    print_table(("Times", *(f"until[0:{window}] (ms)" for window in windows)), rows)


def _from_python() -> None:
    formula, rows = FORMULAS["response, window 1000"], []
    for samples, is_even in product(SIZES, (True, False)):
        data = _signals(is_even, samples=samples)
        times = (best_time(partial(call, formula, data), 3) * 1e3 for call in (stlsmith.check, stlsmith.robustness))
        rows.append((f"{samples:,}", _spacing(is_even), *times))
    print("The response from Python, CPU time\n")
    print_table(("Samples", "Times", "stlsmith.check (ms)", "stlsmith.robustness (ms)"), rows)


def _log(folder: Path, rows: int, is_even: bool = True) -> Path:
    return folder / f"{rows}-{_spacing(is_even)}.csv"


def _write_log(path: Path, rows: int, is_even: bool = True) -> None:
    random = np.random.default_rng(2)
    with path.open("wb") as file:
        for start in range(0, rows, SAMPLES):
            ticks = np.arange(start, min(start + SAMPLES, rows))
            jitter = 0 if is_even else random.integers(0, 400, len(ticks)) / 1000
            signals = {f"s{index}": random.normal(size=len(ticks)).round(4) for index in range(9)}
            pl.DataFrame({"time": ((ticks + jitter) / 1000).round(6), **signals}).write_csv(
                file, include_header=not start
            )


def _through_the_server(folder: Path) -> None:
    table = []
    for rows, is_even in product(SIZES, (True, False)):
        with Client(options={"clientCommands": True}) as client:
            steps = _server_times(client, _log(folder, rows, is_even))
        table += [(f"{rows:,}", _spacing(is_even), *step) for step in steps]
    print("Through the server\n")
    print_table(("Rows", "Times", "Step", "Median (ms)", "95th percentile (ms)", "Server's CPU, mean (ms)"), table)


def _server_times(client: Client, log: Path) -> list[tuple[str, float, float, float]]:
    head = f'trace "{log.name}"\nR-1:\n  stl: '
    uri = client.open(log.with_suffix(".req"), head + RESPONSE.format(window=1))
    client.wait_for("stlsmith/plotChanged")

    def edit(index: int) -> None:
        client.change(uri, len(head), len(client.texts[uri]), RESPONSE.format(window=2 + index))
        client.wait_for("stlsmith/plotChanged")
        titles = [
            lens["command"]["title"] for lens in client.request("textDocument/codeLens", {"textDocument": {"uri": uri}})
        ]
        assert any("margin" in title for title in titles), titles

    def zoom(index: int) -> None:
        client.request("stlsmith/plot", {"uri": uri, "id": "R-1", "start": 0, "end": 1000 / (index + 1), "width": 1000})

    def measure(step: Callable[[int], None]) -> tuple[float, float, float]:
        step(99)
        server = psutil.Process(client.process.pid)
        before = sum(server.cpu_times()[:2])
        times = [best_time(partial(step, index), 1, time.perf_counter) * 1e3 for index in range(20)]
        return percentile(times, 50), percentile(times, 95), (sum(server.cpu_times()[:2]) - before) * 1e3 / len(times)

    return [("edit to new lens", *measure(edit)), ("zoom the plot", *measure(zoom))]


def _long_logs(folder: Path) -> None:
    spec, table = folder / "long.req", []
    limits = [f"R-{index}:\n  stl: always(abs(s{index}) < 4)\n" for index in range(3, 9)]
    spec.write_text(f"R-0:\n  stl: {RESPONSE.format(window=100)}\n" + "".join(limits))
    for rows, is_even in product(SIZES, (True, False)):
        log = _log(folder, rows, is_even)
        commands = {
            "polars.read_csv": [sys.executable, "-c", "import polars, sys; polars.read_csv(sys.argv[1])", str(log)],
            "stlsmith check": [STLSMITH, "check", str(spec), str(log)],
        }
        measured = {name: min(_measure_process(command) for _ in range(2)) for name, command in commands.items()}
        read_wall, read_cpu, _ = measured["polars.read_csv"]
        case = f"{rows:,}", _spacing(is_even), log.stat().st_size / 1e6
        for name, (wall, cpu, memory) in measured.items():
            table.append((*case, name, wall, wall / read_wall, cpu, cpu / read_cpu, memory))
    print("7 requirements on all 10 columns of a CSV file; whole processes\n")
    print_table(("Rows", "Times", "MB", "Command", "Wall (s)", "Ratio", "CPU (s)", "Ratio", "Peak memory (MB)"), table)


def _measure_process(command: list[str]) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds, and the most resident memory seen, in MB."""
    before, started, peak = os.times(), time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
    assert process.returncode in (0, 1), command
    wall, after = time.perf_counter() - started, os.times()
    return wall, sum(after[2:4]) - sum(before[2:4]), peak / 1e6


def _small_commands(folder: Path) -> None:
    no_logs = folder / "no-logs.req"
    no_logs.write_text(EXAMPLE.read_text().replace("trace ", "# trace "))
    rows = [
        ("no traces", *min(command_time("check", no_logs) for _ in range(3))),
        ("the example: 4 requirements, 3 small logs", *min(command_time("check", EXAMPLE) for _ in range(3))),
    ]
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "empty-cache")
    rows.append(("the example, nothing compiled yet", *command_time("check", EXAMPLE)))
    rows.append(
        ("a million rows, nothing compiled yet", *command_time("check", folder / "long.req", _log(folder, SAMPLES)))
    )
    del os.environ["NUMBA_CACHE_DIR"]
    print_table(("stlsmith check", "Wall (s)", "CPU (s)"), rows)


if __name__ == "__main__":
    main()
