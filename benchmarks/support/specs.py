"""Seeded requirement files of any size, in which every requirement differs."""

import random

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
