"""Runs the real command line in a process of its own."""

import subprocess
import sys


def command(*arguments, cwd=None):
    line = [sys.executable, "-m", "stlsmith", *map(str, arguments)]
    return subprocess.run(line, cwd=cwd, capture_output=True, encoding="utf-8")
