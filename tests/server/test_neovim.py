"""A real editor, with the configuration that the manual gives."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pages import snippets


@pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim is not installed")
def test_neovim_shows_a_typed_variable_and_its_quick_fix_edits_the_contract(
    scratch, tmp_path, monkeypatch
):
    scratch.code("os.environ['SAVED']")
    scratch.commit()
    (tmp_path / "init.lua").write_text(*snippets("docs/editors.md", "lua"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    script = Path(__file__).with_name("neovim.lua")
    command = ["nvim", "-n", "-u", tmp_path / "init.lua", "-l", script]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == [
        'env.static os.environ["TYPED"]',
        "env `TYPED` (required): covered by `TYPED`, runtime.contract.json:4",
        'runtime.contract.json    "TYPED"',
        'print("😀", os.environ["TYPED"])',
    ]
    assert json.loads(Path("runtime.contract.json").read_text())["env"] == ["SAVED", "TYPED"]
