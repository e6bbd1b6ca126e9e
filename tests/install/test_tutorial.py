"""The tutorial's commands print what it shows, give or take spacing and `...`, and end as it says."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TUTORIAL = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
STEPS = re.findall(r"^\$ stlsmith ([^\n]*)\n(.*?)(?:\$ echo \$\?\n(\d)\n)?```", TUTORIAL, re.M | re.S)


def test_every_command_is_a_step():
    assert len(STEPS) == TUTORIAL.count("$ stlsmith") > 0


@pytest.mark.parametrize(("command", "shown", "status"), STEPS, ids=[command.split()[0] for command, *_ in STEPS])
def test_step(command, shown, status, tmp_path):
    folder = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    arguments = shlex.split(command)
    run = subprocess.run([sys.executable, "-m", "stlsmith", *arguments], cwd=folder, capture_output=True, text=True)
    assert run.returncode == int(status or 0), run.stderr
    pattern = ".*".join(re.escape(" ".join(part.split())) for part in (shown or "...").split("..."))
    assert re.fullmatch(pattern, " ".join(run.stdout.replace("\\", "/").split())), run.stdout
    assert all((folder / name).exists() for name in re.findall(r"--(?:out|html|junit) (\S+)", command))
