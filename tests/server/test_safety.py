"""What the server runs, what it prints, and what it outlives."""

import asyncio
import subprocess
import sys

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidRequest
from server.editor import CONTRACT

PLUGIN = '''\
import os, pathlib, sys
from portlint.api import Problem, project_rule

pathlib.Path(__file__).with_name("ran").touch()
print("noise", flush=True), os.system("echo more noise"), sys.stdin.read()

@project_rule("local.count", severity="warning")
def count(survey):
    """Objects to some variables."""
    for each in survey.findings:
        if each.value == "FAILS":
            raise ValueError("no")
        if each.value == "BANNED":
            yield Problem("banned", "drop it", site=each.site)
        if each.value == "CORRUPTS":
            yield Problem("corrupt", "", site="nowhere")
'''


@pytest.fixture
def with_plugin(scratch):
    scratch.contract(env=["BANNED", "IDLE"])
    scratch.code("os.environ['BANNED']")
    scratch.write(".tools/rule.py", PLUGIN)
    scratch.write(
        "portlint.toml", 'plugins = [".tools/rule.py"]\nseverity."local.count" = "error"\n'
    )
    return scratch


@pytest.mark.asyncio
async def test_plugins_are_not_run_without_trust(with_plugin, editor):
    await editor.start(trusted="false")
    assert await editor.problems() == ["portlint.toml:1 source.unreadable"]
    (with_plugin.folder / CONTRACT).unlink()
    command = types.ExecuteCommandParams("portlint.init", [str(with_plugin.folder)])
    await editor.client.workspace_execute_command_async(command)
    assert (with_plugin.folder / CONTRACT).exists()
    assert not (with_plugin.folder / ".tools/ran").exists()


@pytest.mark.asyncio
async def test_trust_ends_with_the_workspace(with_plugin, editor):
    editor.folder = with_plugin.folder.with_name("elsewhere")
    editor.folder.mkdir()
    await editor.start(trusted=True)
    editor.replace(with_plugin.folder / "app.py", "BANNED", "NEW")
    assert [each.split()[1] for each in await editor.problems()] == [
        "env.static",
        "source.unreadable",
    ]
    assert not (with_plugin.folder / ".tools/ran").exists()


@pytest.mark.asyncio
async def test_trusted_plugins_run_as_saved_and_cannot_stop_the_server(with_plugin, editor):
    await editor.start(trusted=True)
    usual = ["app.py:2 local.count", f"{CONTRACT}:4 contract.unused"]
    assert await editor.problems() == usual

    editor.replace("app.py", "BANNED", "FAILS")
    (item,) = (await editor.diagnostics())[CONTRACT]
    assert item.message == "the rule `local.count` failed: ValueError: no"
    editor.replace("app.py", "FAILS", "CORRUPTS")
    (item,) = (await editor.diagnostics())[CONTRACT]
    assert "internal error: AttributeError" in item.message
    assert "Traceback" in editor.logged.pop().message
    editor.replace("app.py", "CORRUPTS", "BANNED")
    assert await editor.problems() == usual

    editor.replace(".tools/rule.py", '"BANNED"', '"OTHER"')
    assert await editor.problems() == usual
    with_plugin.write(".tools/rule.py", editor.text(".tools/rule.py"))
    editor.notice(".tools/rule.py")
    assert await editor.problems() == usual[1:]


@pytest.mark.asyncio
async def test_what_is_no_file_is_ignored_and_a_shutdown_is_clean(scratch, editor):
    scratch.contract()
    scratch.code()
    await editor.start()
    for uri in ("untitled:Untitled-1", f"git:{scratch.folder}/app.py?HEAD"):
        item = types.TextDocumentItem(uri, "python", 1, "import os\nos.environ['A']\n")
        editor.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    editor.type("odd.py", "x = '\ud800'\n")
    assert await editor.problems() == []
    await editor.client.shutdown_async(None)
    try:
        with pytest.raises(JsonRpcInvalidRequest):
            await asyncio.wait_for(editor.hover("odd.py", "x"), 30)
    finally:
        editor.client.capabilities = None  # so that it is not shut down again
        editor.client.exit(None)
    assert await editor.client._server.wait() == 0


def test_it_ends_when_the_editor_is_gone():
    command = [sys.executable, "-m", "portlint", "server", "--stdio"]
    done = subprocess.run(command, input=b"", capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (1, b"", b"")
