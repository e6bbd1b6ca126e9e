"""What a whole process costs."""

import os
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from tests.support.paths import ENVIRONMENT


class Cost(NamedTuple):
    cpu: float  # seconds, with those of its workers
    megabytes: float  # the peak of its largest process
    wall: float


def cost_of(*command: str | Path, status: int = 0) -> Cost:
    """Raises unless the command ends with that status."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=ENVIRONMENT | {"OPENBLAS_NUM_THREADS": "1"})
    _, ending, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ending)
    if process.returncode != status:
        raise RuntimeError(f"{command} ended with status {process.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, time.perf_counter() - started)
