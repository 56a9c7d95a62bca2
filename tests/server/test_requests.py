"""Quick fixes, hovers and jumps."""

import json

import pytest
from lsprotocol import types
from server.editor import CONTRACT

pytestmark = pytest.mark.asyncio


async def test_quick_fixes_edit_the_contract_as_update_would(scratch, editor):
    scratch.write(CONTRACT, '{\r\n  "env": ["😀", "OLD"]\r\n}\r\n')
    scratch.code(
        "os.environ['😀'], os.environ['ONE']",
        "open('out/a', 'w'), open('out/b', 'w'), time.time()",
        "urllib.request.urlopen('https://api.vendor.io/')",
    )
    await editor.start()
    await editor.fix("app.py", "ONE", 'Add "ONE" to "env"')
    await editor.fix(CONTRACT, "OLD", 'Remove "OLD"')
    assert editor.text(CONTRACT) == '{\r\n  "env": ["😀", "ONE"]\r\n}\r\n'

    scratch.write(CONTRACT, editor.text(CONTRACT))
    await editor.fix("app.py", "out/a", "Declare everything")
    assert await editor.problems() == []
    assert scratch.run("update").status == 0
    updated = (scratch.folder / CONTRACT).read_bytes()
    assert editor.text(CONTRACT).encode() == updated.replace(b',\r\n  "unresolved": {}', b"")


async def test_a_directive_goes_where_it_is_a_comment(scratch, editor):
    files = {
        "a.py": 'import os\r\nif 1:\r\n    x = f"""\r\n{os.environ[\'A\']}"""\r\n',
        "b.py": "import os\nx = 1, \\\n  os.environ['A']\n",
        "c.jsx": "function f() {\n\treturn <p>\n{process.env.A}</p>\n}\n",
        "d.ts": "const x = `\n${process.env.A}`\n",
    }
    scratch.contract()
    scratch.write("portlint.toml", 'languages = ["python", "javascript"]\n')
    for name, text in files.items():
        scratch.write(name, text)
    await editor.start()
    for name in files:
        await editor.fix(name, "env", "Allow")
    allow = "portlint: allow env.static -- TODO: say why"
    assert editor.texts == {
        "a.py": files["a.py"].replace("    x", f"    # {allow}\r\n    x"),
        "b.py": files["b.py"].replace("x =", f"# {allow}\nx ="),
        "c.jsx": files["c.jsx"].replace("\t", f"\t// {allow}\n\t"),
        "d.ts": f"// {allow}\n{files['d.ts']}",
    }
    assert await editor.problems() == []


async def test_hovers_and_jumps_join_a_site_and_its_entry(scratch, editor):
    env = ["APP_*", {"value": "HIDDEN", "secret": True}]
    scratch.contract(env=env, hosts=["*.vendor.io"], writes=["./out/"], clock="system")
    scratch.code(
        "PREFIX, FOLDER = 'APP_', 'out'",
        "os.getenv(PREFIX + 'PORT', '80'), os.environ['APP_HOST'], os.environ['HOME']",
        "os.getenv('HIDDEN', 'swordfish'), os.environ['LACKING'], time.time()",
        "open(f'{FOLDER}/log.txt', 'w')",
        "urllib.request.urlopen('https://me:swordfish@api.vendor.io/v1')",
    )
    await editor.start()
    words = ["PORT", "HOME", "HIDDEN", "LACKING", "log.txt", "/v1", "time()", "import"]
    assert [await editor.hover("app.py", word) for word in words] == [
        f'env `APP_PORT` (int, default "80"): covered by `APP_*`, {CONTRACT}:3',
        "env `HOME` (path, required): ambient, so it needs no entry",
        f"env `HIDDEN` (has a default): covered by `HIDDEN`, {CONTRACT}:4",
        "env `LACKING` (required): no entry covers it",
        f"writes `./out/log.txt`: covered by `./out/`, {CONTRACT}:13",
        f"hosts `api.vendor.io`: covered by `*.vendor.io`, {CONTRACT}:10",
        "clock `time.time`: the contract's mode is `system`",
        None,
    ]
    assert await editor.hover(CONTRACT, "APP_") == "env `APP_*` is needed at 2 sites in 1 file"

    assert await editor.go("definition", "app.py", "PORT") == [(CONTRACT, '"APP_*"')]
    assert await editor.go("definition", "app.py", "PREFIX +") == []
    assert await editor.go("declaration", "app.py", "PREFIX +") == [(CONTRACT, '"APP_*"')]
    assert await editor.go("declaration", "app.py", "time()") == [(CONTRACT, '"system"')]
    assert await editor.go("references", CONTRACT, "system") == [("app.py", "time.time()")]
    assert await editor.go("references", CONTRACT, "APP_") == [
        ("app.py", "os.getenv(PREFIX + 'PORT', '80')"),
        ("app.py", "os.environ['APP_HOST']"),
    ]


async def test_without_a_contract_it_is_quiet_and_offers_one(scratch, editor):
    scratch.code("os.environ['PORT']")
    scratch.write("broken.py", "def (")
    await editor.start()
    editor.replace("app.py", "]\n", "]\nos.environ['UNSAVED']\n")
    (offer,) = (await editor.actions("app.py", "PORT")).values()
    assert (offer.title, editor.published, editor.shown) == (
        f"Write {CONTRACT} for project/",
        [],
        [],
    )

    command = types.ExecuteCommandParams("portlint.init", [str(scratch.folder)])
    await editor.client.workspace_execute_command_async(command)
    assert editor.shown.pop().message.startswith("no contract was written\nbroken.py:1")
    (scratch.folder / "broken.py").unlink()
    await editor.client.workspace_execute_command_async(command)
    assert json.loads(editor.text(CONTRACT))["env"] == ["PORT"]
    assert await editor.problems() == ["app.py:3 env.static"]
    assert offer.title not in await editor.actions("app.py", "PORT")


async def test_a_call_is_moved_as_fix_would(scratch, editor):
    scratch.contract(clock={"mode": "injected", "providers": ["clock.py"]})
    scratch.write("main.py", "import time\r\n\r\nx = '😀', time.time()")
    await editor.start()
    actions = await editor.actions("main.py", "time.time")
    created, *changes = actions["Call it through the contract's provider"].edit.document_changes
    assert (created.kind, editor.name(created.uri)) == ("create", "clock.py")
    before = {"clock.py": scratch.write("clock.py"), "main.py": scratch.folder / "main.py"}
    edited = {editor.name(each.text_document.uri): editor.edited(each) for each in changes}
    before["clock.py"].unlink()
    assert scratch.run("check", "--fix").status == 0
    assert edited == {name: path.read_bytes().decode() for name, path in before.items()}
