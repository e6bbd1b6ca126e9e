"""Headless Neovim, set up with the lines in the manual."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.editor.launching import ROOT

NVIM = ROOT / ".tools/nvim/bin/nvim"


@pytest.mark.skipif(not NVIM.exists(), reason="needs Neovim: run `make test-editor`")
def test_ghost_text_diagnostic_and_hover(tmp_path):
    (setup,) = re.findall(r"```lua\n(.*?)```", (ROOT / "docs/editor.md").read_text(encoding="utf-8"), re.S)
    (tmp_path / "init.lua").write_text(setup)
    environment = os.environ | {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    environment["SESSION"] = str(Path(__file__).with_name("neovim_session.lua"))
    command = [NVIM, "--headless", "-n", "-u", "init.lua", "-c", "lua dofile(vim.env.SESSION)", "café menu.req"]
    subprocess.run(command, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, check=True, timeout=180)

    seen = json.loads((tmp_path / "seen.json").read_text(encoding="utf-8"))
    assert seen["accepted"] == ["The speed shall never exceed 130.", "  stl: always(speed <= 130)"]
    assert re.search(r"speed.* at most 130", seen["hover"])
    assert seen["underlined"] == "$"
