"""The manual's commands print what it shows, give or take spacing and `...`, and end as it says."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests import commands

ROOT = Path(__file__).parents[2]
PAGES = ("README.md", "docs/tutorial.md", "docs/analysis.md", "docs/commands.md")
MANUAL = "".join((ROOT / page).read_text(encoding="utf-8") for page in PAGES)
STEPS = re.findall(r"^\$ stlsmith ([^\n]*)\n(.*?)(?:\$ echo \$\?\n(\d)\n)?(?=```|^\$ stlsmith)", MANUAL, re.M | re.S)


def test_every_command_is_a_step():
    assert len(STEPS) == MANUAL.count("$ stlsmith") > 0


@pytest.mark.parametrize(("command", "shown", "status"), STEPS, ids=[command.split()[0] for command, *_ in STEPS])
def test_step(command, shown, status, tmp_path):
    folder = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    run = commands.command(*shlex.split(command), cwd=folder)
    assert run.returncode == int(status or 0), run.stderr
    pattern = ".*".join(re.escape(" ".join(part.split())) for part in (shown or "...").split("..."))
    assert re.fullmatch(pattern, " ".join(run.stdout.replace("\\", "/").split())), run.stdout
    assert all((folder / name).exists() for name in re.findall(r"--(?:out|html|junit) (\S+)", command))


def test_the_python_example():
    results = doctest.testfile(str(ROOT / "docs/commands.md"), module_relative=False, encoding="utf-8")
    assert results.attempted and not results.failed
