"""Problems come and go as files are typed, broken, saved and moved."""

import asyncio
import json
import shutil
from contextlib import chdir

import pytest
from lsprotocol import types
from server.editor import CONTRACT

from portlint.driver.run import WORTH_A_PREVIEW

pytestmark = pytest.mark.asyncio

STORE = "def save(path):\n    open(path, 'w')\n"
GATE = """\
import os, time
from portlint.api import project_rule

@project_rule("local.gate", severity="note")
def gate(survey):
    "Holds up every check until it is opened."
    while not os.path.exists(".tools/open"):
        time.sleep(0.01)
"""
COMPOSE = """\
services:
  web:
    build: .
    environment:
      PORT: "80"
"""


async def test_a_problem_comes_with_its_trace_and_an_edit_elsewhere_settles_it(scratch, editor):
    scratch.contract(writes=["./out/"])
    scratch.write("store.py", STORE)
    scratch.write("paths.py", "REPORT = 'out/a.csv'\n")
    scratch.write("app.py", "from paths import REPORT\nfrom store import save\nsave(REPORT)\n")
    await editor.start()
    assert await editor.problems() == []
    assert editor.published == []

    editor.replace("paths.py", "out/", "tmp/")
    assert await editor.problems() == ["app.py:3 fs.write", f"{CONTRACT}:3 contract.unused"]
    (item,) = (await editor.diagnostics())["app.py"]
    (told,) = json.loads(saved_check(scratch, editor))["errors"]
    assert item.message == f"{told['why']}\nhelp: {told['help']}"
    assert item.severity == types.DiagnosticSeverity.Error
    related = [
        (editor.name(each.location.uri), each.location.range.start.line + 1, each.message)
        for each in item.related_information
    ]
    assert related == [(step["file"], step["line"], step["note"]) for step in told["trace"]]
    assert ("store.py", 2) in [each[:2] for each in related]

    editor.close("paths.py")
    assert await editor.problems() == []


def saved_check(scratch, editor):
    """The command line's report, were the buffers saved."""
    copy = shutil.copytree(scratch.folder, scratch.folder.with_name("saved"))
    for name, text in editor.texts.items():
        (copy / name).write_text(text)
    with chdir(copy):
        return scratch.run("check", "--format", "json").out


async def test_the_open_file_comes_first_and_unchanged_files_are_not_sent_again(scratch, editor):
    scratch.contract(env=["OLD"])
    scratch.code("os.environ['A']", name="a.py")
    scratch.code("os.environ['OLD']", name="z.py")
    await editor.start()
    await editor.problems()
    editor.published.clear()
    editor.replace("z.py", "OLD", "NEW")
    await editor.problems()
    assert [editor.name(each.uri) for each in editor.published] == ["z.py", CONTRACT]


async def test_a_burst_of_edits_is_not_answered_one_by_one(scratch, editor):
    scratch.contract()
    scratch.code()
    scratch.write("portlint.toml", 'plugins = [".tools/gate.py"]\n')
    scratch.write(".tools/gate.py", GATE)
    await editor.start(trusted=True)
    for number in range(100):
        editor.type("app.py", f"import os\nos.environ['NAME_{number}']\n")
    await editor.actions("app.py", "os", only=["refactor"])  # answered without waiting for a check
    scratch.write(".tools/open")
    (item,) = (await editor.diagnostics())["app.py"]
    assert "`NAME_99`" in item.message
    assert len(editor.published) == 1


@pytest.mark.parametrize(
    ("name", "sound", "other"),
    [
        (
            "names.py",
            "import os\nKEY = 'KEY'\nos.environ['PORT']\nos.environ['LACKING']\n",
            ("app.py", "import os, names\nos.environ[names.KEY]\n"),
        ),
        (
            "names.js",
            "//\nexport const KEY = 'KEY'\nprocess.env.PORT\nprocess.env.LACKING\n",
            ("app.js", "import {KEY} from './names.js'\nprocess.env[KEY]\n"),
        ),
    ],
)
async def test_half_typed_code_keeps_its_last_good_result(scratch, editor, name, sound, other):
    scratch.contract(env=["KEY", "PORT", "STALE"])
    scratch.write(name, sound)
    scratch.write(*other)
    await editor.start()
    stale = f"{CONTRACT}:5 contract.unused"
    assert await editor.problems() == [f"{name}:4 env.static", stale]

    editor.type(name, f"\n= 1\n{sound}")
    assert await editor.problems() == [f"{name}:2 source.unreadable", f"{name}:6 env.static", stale]
    editor.type(name, f"\n\n= 12\n{sound}")
    await editor.fix(name, "LACKING", "Add")
    editor.replace(CONTRACT, ',\n    "STALE"', "")
    assert await editor.problems() == [f"{name}:3 source.unreadable"]

    editor.type(name, sound.replace("PORT", "HOST"))
    assert await editor.problems() == [f"{name}:3 env.static", f"{CONTRACT}:5 contract.unused"]


async def test_a_file_that_was_never_sound_is_reported_as_on_the_command_line(scratch, editor):
    scratch.contract(env=["PORT"])
    scratch.code("os.environ['PORT'")
    await editor.start()
    editor.replace("app.py", "'PORT'", "'PORT', ")
    assert await editor.problems() == ["app.py:2 source.unreadable"]
    editor.replace("app.py", "'PORT', ", "'PORT']\ntype Newer = int")
    assert await editor.problems() == []


async def test_a_half_typed_contract_gets_its_error_and_the_last_good_one_holds(scratch, editor):
    scratch.contract(env=["PORT", "STALE"])
    scratch.code("os.environ['PORT']")
    await editor.start()
    await editor.problems()
    editor.replace(CONTRACT, '[\n    "PORT"', '[\n    NEW\n    "PORT"')
    editor.replace("app.py", "]\n", "]\nos.environ['NEW']\n")
    assert await editor.problems() == [
        "app.py:3 env.static",
        f"{CONTRACT}:3 source.unreadable",
        f"{CONTRACT}:5 contract.unused",
    ]
    assert list(await editor.actions("app.py", "NEW")) == ["Allow env.static on this statement"]
    assert await editor.go("definition", "app.py", "PORT") == [(CONTRACT, '"PORT"')]
    editor.replace(CONTRACT, "NEW", '"NEW",')
    assert await editor.problems() == [f"{CONTRACT}:5 contract.unused"]


async def test_deployment_files_are_judged_unsaved(scratch, editor):
    scratch.contract(env=["PORT"])
    scratch.code("os.environ['PORT']")
    scratch.write("Dockerfile", 'FROM python:3\nCOPY . .\nCMD ["python", "app.py"]\n')
    scratch.write("compose.yaml", COMPOSE)
    scratch.commit()
    await editor.start()
    assert await editor.problems() == []

    editor.type("compose.yaml", f"{COMPOSE}      SPARE: x\n")
    assert await editor.problems() == ["compose.yaml:6 deploy.unread"]
    editor.replace("compose.yaml", "    build: .\n", "    build: .\n    ports: ]\n")
    assert await editor.problems() == [
        "compose.yaml:4 deploy.unreadable",
        "compose.yaml:7 deploy.unread",
    ]
    editor.replace("compose.yaml", "    ports: ]\n", "")
    assert await editor.problems() == ["compose.yaml:6 deploy.unread"]

    before = (await editor.diagnostics())["compose.yaml"]
    editor.replace("app.py", "]\n", "]\nprint('SPARE')\n")  # code that spells the name may read it
    assert (await editor.diagnostics()).get("compose.yaml") != before
    editor.replace("app.py", "print('SPARE')", "")
    assert (await editor.diagnostics())["compose.yaml"] == before

    await editor.fix("compose.yaml", "SPARE", "Allow")
    assert await editor.problems() == []
    editor.replace("compose.yaml", '      PORT: "80"\n', "")
    assert [each.split()[1] for each in await editor.problems()] == ["deploy.missing"]


async def test_it_follows_files_folders_and_settings(scratch, editor):
    scratch.contract()
    scratch.code()
    scratch.commit()
    await editor.start()
    assert await editor.problems() == []
    assert editor.registered[0].registrations[0].method == "workspace/didChangeWatchedFiles"

    scratch.code("os.environ['A']", name="jobs/daily.py")
    editor.notice("jobs")
    assert await editor.problems() == ["jobs/daily.py:2 env.static"]
    (scratch.folder / "jobs").rename(scratch.folder / "tasks")
    editor.notice("jobs", "tasks")
    assert await editor.problems() == ["tasks/daily.py:2 env.static"]
    scratch.write(".gitignore", "tasks/\n")
    editor.notice(".gitignore")
    assert await editor.problems() == []

    editor.type("new/unsaved.py", "import os\nos.environ['B']\n")
    assert await editor.problems() == ["new/unsaved.py:2 env.static"]
    editor.type("portlint.toml", '[severity]\n"env.static" = "warning"\n')
    (item,) = (await editor.diagnostics())["new/unsaved.py"]
    assert item.severity == types.DiagnosticSeverity.Warning
    editor.replace("portlint.toml", '"warning"', '"of')
    assert await editor.problems() == [
        "new/unsaved.py:2 env.static",
        "portlint.toml:2 source.unreadable",
    ]
    editor.close("portlint.toml")
    editor.close("new/unsaved.py")
    assert await editor.problems() == []

    (scratch.folder / "app.py").unlink()
    editor.notice("app.py")
    (item,) = (await editor.diagnostics())[CONTRACT]
    assert "no source to scan" in item.message
    (scratch.folder / CONTRACT).unlink()
    editor.notice(CONTRACT)
    assert await editor.problems() == []


async def test_it_finds_changes_that_the_editor_does_not_tell(scratch, editor):
    scratch.contract()
    scratch.code()
    await editor.start("neovim@v0.8.0")
    assert await editor.problems() == []
    scratch.code("os.environ['A']")
    async with asyncio.timeout(60):
        while not editor.published:
            await asyncio.sleep(0.1)
    assert await editor.problems() == ["app.py:2 env.static"]
    assert not editor.registered


async def test_each_contract_of_a_workspace_judges_its_own_and_shared_files(scratch, editor):
    for name in ("api", "mail"):
        scratch.contract(name, env=[name.upper()])
        scratch.write(f"{name}/portlint.toml", 'roots = ["../shared"]\n')
        scratch.code(f"os.environ['{name.upper()}']", name=f"{name}/app.py")
    scratch.code(name="shared/tools.py")
    scratch.code("os.environ['STRAY']", name="stray.py")
    await editor.start()
    assert await editor.problems() == []
    editor.replace("api/app.py", "]\n", "]\nos.environ['MAIL']\n")
    editor.type("shared/tools.py", "import os\nos.environ['BOTH']\n")
    assert await editor.problems() == ["api/app.py:3 env.static", "shared/tools.py:2 env.static"]
    assert [
        title for title in await editor.actions("shared/tools.py", "BOTH") if "Add" in title
    ] == [
        'Add "BOTH" to "env" in api/',
        'Add "BOTH" to "env" in mail/',
    ]

    outside = scratch.folder.with_name("outside")
    scratch.contract(outside, env=["IDLE"])
    scratch.code(name=outside / "app.py")
    old, new = (types.WorkspaceFolder(each.as_uri(), "") for each in (scratch.folder, outside))
    editor.close("api/app.py")
    editor.close("shared/tools.py")
    event = types.WorkspaceFoldersChangeEvent([new], [old])
    editor.client.workspace_did_change_workspace_folders(
        types.DidChangeWorkspaceFoldersParams(event)
    )
    assert await editor.problems() == [f"{outside.as_uri()}/{CONTRACT}:3 contract.unused"]


async def test_positions_are_right_however_a_file_is_saved(scratch, editor):
    read, names = "os.environ['A']", []
    scratch.contract()
    await editor.start()
    for start in (
        "x = '😀é'; ",
        "\ufeffx = '😀'; ",
        "\f\nx = '\u2028'\r\n",
        "# coding: latin-1\n'é'; ",
    ):
        names.append(f"n{len(names)}.py")
        editor.type(names[-1], f"{start}import os; {read}\r\n")
    found = await editor.diagnostics()
    assert [editor.quote(name, found[name][0].range) for name in names] == [read] * len(names)
    for name in names:
        assert "`A`" in await editor.hover(name, "os.environ")
        assert await editor.hover(name, " os.environ") is None


async def test_a_folder_opened_through_a_link_keeps_its_name(scratch, editor):
    scratch.contract(env=["IDLE"])
    scratch.code(name="a b%.py")
    editor.folder = scratch.folder.with_name("link")
    editor.folder.symlink_to(scratch.folder)
    await editor.start()
    editor.type("a b%.py", "import os\nos.environ['A']\n")
    assert await editor.problems() == ["a%20b%25.py:2 env.static", f"{CONTRACT}:3 contract.unused"]


async def test_in_a_large_project_the_open_files_new_errors_come_first(scratch, editor):
    for number in range(WORTH_A_PREVIEW):
        scratch.write(f"idle{number}.py", "")
    scratch.contract(writes=["./out/"])
    scratch.write("store.py", f"{STORE}save('out/a')\n")
    scratch.write("names.py", "def read():\n    pass\n")
    scratch.write("far.py", "from names import read\nread('FAR')\n")
    await editor.start()
    editor.type("names.py", "import os\nos.getenv('OLD')\n")
    assert await editor.problems() == ["names.py:2 env.static"]

    editor.published.clear()
    new = "from store import save\nsave('new.txt')\ndef read(name='NEVER'):\n    os.getenv(name)\n"
    editor.replace("names.py", "import os\n", f"import os\n{new}")
    assert await editor.problems() == [
        "far.py:2 env.static",
        "names.py:3 fs.write",
        "names.py:6 env.static",
    ]
    first = editor.published[0]
    assert sorted(each.range.start.line + 1 for each in first.diagnostics) == [3, 6]
    assert len(editor.published) == 3


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("{project}/.git/info/exclude", "draft.py"),
        ("{home}/xdg/git/ignore", "draft.py"),
        ("{home}/chosen", "draft.py"),
        ("{home}/included", "[core]\nexcludesFile = ~/drafts"),
        ("{home}/gitconfig", "[core]\nexcludesFile = ~/drafts"),
        ("{project}/.git/config", "[core]\nexcludesFile = ~/drafts"),
    ],
)
async def test_it_follows_every_file_that_tells_git_what_to_ignore(
    scratch, editor, monkeypatch, tmp_path_factory, file, text
):
    home = tmp_path_factory.mktemp("home")
    (home / "xdg/git").mkdir(parents=True)
    (home / "drafts").write_text("draft.py")
    chosen = "[core]\nexcludesFile = ~/chosen\n" if "chosen" in file else ""
    (home / "gitconfig").write_text(f"[include]\npath = included\n{chosen}")
    scratch.contract()
    scratch.code()
    scratch.commit()
    scratch.code("os.environ['A']", name="draft.py")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "xdg"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
    await editor.start()
    assert await editor.problems() == ["draft.py:2 env.static"]
    with open(file.format(project=scratch.folder, home=home), "a") as opened:
        opened.write(f"\n{text}\n")
    editor.notice()
    assert await editor.problems() == []


async def test_it_follows_the_index_of_a_linked_worktree(scratch, editor, tmp_path_factory):
    scratch.contract()
    scratch.code()
    scratch.write(".gitignore", "draft.py\n")
    scratch.commit()
    editor.folder = tmp_path_factory.mktemp("linked")
    scratch.git("worktree", "add", str(editor.folder))
    (editor.folder / "draft.py").write_text("import os\nos.environ['A']\n")
    await editor.start()
    assert await editor.problems() == []
    scratch.git("-C", str(editor.folder), "add", "--force", "draft.py")
    editor.notice()
    assert await editor.problems() == ["draft.py:2 env.static"]


@pytest.mark.parametrize("name", ["C#", "100%25"])
async def test_a_folders_name_is_decoded_once(scratch, editor, tmp_path_factory, name):
    scratch.contract()
    scratch.code("os.environ['A']")
    editor.folder = tmp_path_factory.mktemp("above") / name
    shutil.copytree(scratch.folder, editor.folder)
    await editor.start()
    assert await editor.problems() == ["app.py:2 env.static"]


async def test_a_workspace_package_is_checked_as_it_is_typed(scratch, editor):
    scratch.contract("chat")
    scratch.write("chat/package.json", {"dependencies": {"log": "workspace:*"}})
    scratch.write("chat/server.js", 'import "log";\n')
    scratch.write("log/package.json", {"name": "log", "main": "dist/index.js"})
    scratch.write("log/src/index.ts", "console.log(1);\n")
    scratch.commit()
    await editor.start()
    assert await editor.problems() == []
    editor.replace("log/src/index.ts", "1", "process.env.LEVEL")
    assert await editor.problems() == ["log/src/index.ts:1 env.static"]
