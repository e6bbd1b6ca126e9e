"""Seeded requirement files of any size, in which every requirement differs."""

import random
import re

_PARTS = "pump valve motor brake fan heater cell rotor hoist boiler".split()
_QUANTITIES = {"speed": "rpm", "pressure": "bar", "current": "A", "voltage": "V"}


def requirement_file(count: int, seed: int = 0) -> str:
    """One signal is declared for every ten requirements, and at least five."""
    chance = random.Random(seed)
    lines, systems = ["# Generated plant", "signal mode: {OFF, STANDBY, ACTIVE}", "const margin = 5"], []
    for number in range(max(1, count // 50)):
        part = f"{_PARTS[number % len(_PARTS)]}{number}"
        systems.append(part)
        lines += [f'signal {part}_{name}: real [{unit}] "{part} {name}"' for name, unit in _QUANTITIES.items()]
        lines.append(f'signal {part}_fault: bool "{part} has failed"')
    for number in range(1, count + 1):
        part, limit = chance.choice(systems), 10 + number
        signal, flag, delay = f"{part}_{chance.choice(list(_QUANTITIES))}", f"{part}_fault", chance.randrange(1, 900)
        english, formula = chance.choice(
            [
                (f"The {signal} shall never exceed {limit}.", f"always({signal} <= {limit})"),
                (
                    f"While {flag} is true, {signal} shall be at most {limit} plus margin.",
                    f"always({flag} -> {signal} <= {limit} + margin)",
                ),
                (
                    f"When {flag} goes high, {signal} shall be below {limit}\n  within {delay} ms.",
                    f"always(rise({flag}) -> eventually[0:{delay}ms]({signal} < {limit}))",
                ),
                (
                    f"If {signal} is above {limit} while mode is ACTIVE, {flag} shall be true within {delay} s.",
                    f"always({signal} > {limit} and mode == ACTIVE -> eventually[0:{delay}s]({flag}))",
                ),
            ]
        )
        lines += ["", f"REQ-{number}: {english}", f"  stl: {formula}"]
    return "\n".join(lines) + "\n"


def log_for(requirements: str, rows: int, seed: int = 0) -> str:
    """A CSV log at 10 Hz with a column for each signal that the file declares."""
    chance = random.Random(seed)
    cells = {"real": [f"{value}.5" for value in range(12)], "bool": ["true", "false"], "{": ["OFF", "ACTIVE"]}
    signals = re.findall(r"^signal (\w+): (real|bool|\{)", requirements, re.MULTILINE)
    lines = [["time", *(name for name, _ in signals)]]
    lines += [[str(row / 10), *(chance.choice(cells[kind]) for _, kind in signals)] for row in range(rows)]
    return "".join(",".join(line) + "\n" for line in lines)
