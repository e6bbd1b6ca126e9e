"""Both ways of installing give a whole product, in a clean environment outside the checkout and without torch."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def last_commit(_):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, last_commit])
def test_the_installed_command_translates_checks_and_learns(source, tmp_path):
    home = shutil.copytree(ROOT / "examples", tmp_path / "José Müller")
    venv.create(home / "env")
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": home / "env"}))
    python = shutil.which("python", path=scripts)
    install = ["install", "--quiet", "--no-compile", source(tmp_path)]
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *install], check=True)

    user = tmp_path / "user"
    environment = os.environ | {"HOME": str(user), "XDG_CACHE_HOME": str(user)}
    for name in ("ORT_DISABLE_TELEMETRY", "CI"):  # either would turn the telemetry off for us
        environment.pop(name, None)

    def stlsmith(*arguments, status=0):
        command = [shutil.which("stlsmith", path=scripts), *arguments, "--json"]
        run = subprocess.run(command, cwd=home, env=environment, capture_output=True, encoding="utf-8")
        assert run.returncode == status, run.stderr
        return json.loads(run.stdout)

    assert stlsmith("translate", "The speed shall never exceed 130.")["candidates"][0]["stl"] == "always(speed <= 130)"
    results = stlsmith("check", "cruise.req", status=1)["results"]
    assert [result["id"] for result in results if result["verdict"] != "pass"] == ["CC-2"]
    assert stlsmith("learn", "--good", "steps/good/*.csv", "--bad", "steps/bad/*.csv")["loss"] == 0
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": home / "env"}))
    assert not list(packages.glob("torch*"))
    assert {file.name for file in packages.glob("stlsmith-*/licenses/*")} == {"LICENSE", "NOTICE"}
    assert not list(user.glob("**/.onnxruntime")), "ONNX Runtime's telemetry was left on"
    shutil.rmtree(home / "env")
