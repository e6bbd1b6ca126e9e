"""Writes the example's logs: `python examples/simulate.py`. They come from toy models, not from a vehicle."""

import math
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

HERE = Path(__file__).parent
DRIVE_PERIOD = 0.05
FLIGHT_PERIOD = 0.1


def main() -> None:
    noise = random.Random(1)
    header = "time [s],speed [km/h],set_speed [km/h],throttle [%],brake,mode"
    write("logs/motorway.csv", header, drive(noise, initial=108, target=125, brake_at=15.0, release_delay=0.05))
    write("logs/town.csv", header, drive(noise, initial=42, target=50, brake_at=13.5, release_delay=0.05))
    write("logs/wet_road.csv", header, drive(noise, initial=78, target=90, brake_at=12.4, release_delay=0.35))
    header = "time [s],speed_error [km/h]"
    for run in range(1, 13):
        write(f"steps/good/run_{run:02}.csv", header, step_response(noise, time_constant=noise.uniform(2, 3.5)))
        write(f"steps/bad/run_{run + 12}.csv", header, step_response(noise, time_constant=noise.uniform(8, 12)))
    header = (
        "time [s],armed,voltage [V],current [A],altitude [m],altitude_sp [m],vibration [m/s^2],qx,qy,counter,"
        "satellites,low_battery"
    )
    write("flights/flight_1.csv", header, hover(noise, resistance=0.04, imbalance=1.5))
    write("flights/flight_2.csv", header, hover(noise, resistance=0.11, imbalance=5))


def drive(noise: random.Random, initial: float, target: float, brake_at: float, release_delay: float) -> Iterator[str]:
    """The driver engages cruise control at 2 s and later brakes for 2 s, which should disengage it."""
    speed = initial
    for row in range(401):
        time = round(row * DRIVE_PERIOD, 2)
        brake = brake_at <= time < brake_at + 2
        mode = "OFF" if time < 1 else "ACTIVE" if 2 <= time < round(brake_at + release_delay, 2) else "STANDBY"
        drag = speed / 100
        push = min(4 + drag, drag + 0.6 * (target - speed)) if mode == "ACTIVE" else drag * (time < brake_at)
        yield f"{time:.2f},{speed + noise.gauss(0, 0.05):.1f},{target},{15 * push:.0f},{brake:d},{mode}"
        speed += (push - drag - 8 * brake) * DRIVE_PERIOD


def step_response(noise: random.Random, time_constant: float) -> Iterator[str]:
    """The error after a step of the set speed decays, with some ripple."""
    step, frequency, offset = noise.uniform(10, 30), noise.uniform(0.6, 1.4), noise.uniform(-0.5, 0.5)
    for row in range(41):
        time = row / 2
        error = step * math.exp(-time / time_constant) * (1 + math.cos(frequency * time)) / 2
        yield f"{time:.1f},{error + offset + noise.gauss(0, 0.1):.2f}"


def hover(noise: random.Random, resistance: float, imbalance: float) -> Iterator[str]:
    """It is armed at 1 s, climbs to 5 m at 3 s and comes down to 2 m at 15 s. The receiver reports twice a second."""
    altitude = climb = 0.0
    is_low, warning = [False] * 11, False
    for row in range(251):
        time = round(row * FLIGHT_PERIOD, 1)
        armed, target = time >= 1, 0 if time < 3 else 5 if time < 15 else 2
        push = 2.25 * (target - altitude) - 2.1 * climb
        current = 0.5 if time < 3 else 18 + 0.5 * push + noise.gauss(0, 0.2)
        voltage = round(16.6 - 0.01 * time - resistance * current, 2)
        is_low = [*is_low[1:], voltage < 15]
        warning = all(is_low) or warning and any(is_low)
        vibration = (time >= 3) * imbalance * math.sin(23 * time) + noise.gauss(0, 0.1)
        qx, qy = ((time >= 3) * 0.06 * math.sin(pace * time) for pace in (0.9, 1.3))
        yield (
            f"{time:.1f},{armed:d},{voltage:.2f},{current:.1f},{altitude:.2f},{target},{vibration:.1f},"
            f"{qx:.3f},{qy:.3f},{row % 16},{'' if row % 5 else 12},{warning:d}"
        )
        climb += push * FLIGHT_PERIOD
        altitude += climb * FLIGHT_PERIOD


def write(name: str, header: str, rows: Iterable[str]) -> None:
    path = HERE / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([header, *rows, ""]), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
