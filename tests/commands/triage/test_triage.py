"""`portlint triage`, from a real audit to a loopback server and back."""

import json
import re
import subprocess
import sys
from pathlib import Path
from threading import Event

import pytest
from commands.triage.samples import card
from commands.triage.server import KEY, answer, hang, respond

AUDIT = ("triage", "--audit", "audit.json")
RECORD = (*AUDIT, "--model", "tiny", "--record", "triage.json")
REPLAY = (*AUDIT, "--replay", "triage.json")
CODE = (
    'def mail(name, default): return os.getenv(f"{name}_PASSWORD", default)',
    'login = mail("SMTP", "hunter2"), "postgres://me:hunter2@localhost/db"',
    "print(os.environ[sys.argv[1]])",
    'open(os.ttyname(0), "w")',
)
DIRECTIVE = "# portlint: assume env NORTH, SOUTH -- one per region"


def audit(scratch, *lines):
    scratch.code(*lines)
    scratch.contract(env=["SMTP_PASSWORD"], hosts=["localhost"], writes=["<dynamic>"])
    scratch.run("check", "--format", "json", "--output", "audit.json")


@pytest.fixture
def project(scratch, server):
    audit(scratch, *CODE)
    warnings = json.loads(Path("audit.json").read_text())["warnings"]
    assert [item["rule"] for item in warnings] == ["env.dynamic", "fs.dynamic"]
    return scratch


def edit(name, change):
    document = json.loads(Path(name).read_text())
    change(document)
    Path(name).write_text(json.dumps(document))


def watched(*args):
    """Runs a command in a child that dies if it touches a socket."""
    program = (
        "import os, sys\n"
        "sys.addaudithook(lambda event, _: event.startswith('socket.') and os._exit(99))\n"
        "from portlint.cli import main\n"
        "sys.exit(main())"
    )
    done = subprocess.run([sys.executable, "-c", program, *args], capture_output=True)
    return done.returncode, done.stdout


def test_one_failure_keeps_the_rest_and_replays_the_same_with_no_socket(project, server):
    server.script = [answer("The caller names it.", DIRECTIVE), respond(503)]
    before = {path: path.read_bytes() for path in project.folder.glob("*.*")}
    status, out, _ = project.run(*RECORD)
    read, write = json.loads(Path("audit.json").read_text())["warnings"]
    assert status == 0
    assert out.splitlines() == [
        f"app.py:4:{read['column']}: env.dynamic: {read['why']}",
        "  model-written: The caller names it.",
        f"  model-written directive: {DIRECTIVE}",
        "",
        f"app.py:5:{write['column']}: fs.dynamic: {write['why']}",
        "  degraded: after 3 attempts, HTTP 503",
        f"  help: {write['help']}",
        "",
        "2 ambiguous diagnostics: 1 answered by tiny, 1 degraded. The audit's status is 0.",
    ]
    assert all(path.read_bytes() == content for path, content in before.items())
    assert watched(*REPLAY) == watched(*REPLAY) == (0, out.encode())
    assert watched(*RECORD)[0] == 99


def test_a_dry_run_shows_what_is_sent_and_that_holds_no_secret(project, server):
    status, out, _ = project.run(*RECORD, "--dry-run")
    assert (status, server.requests, Path("triage.json").exists()) == (0, [], False)
    project.run(*RECORD)
    assert json.loads(out) == [json.loads(body) for _, _, body in server.requests]
    assert "> 4 | print(os.environ[sys.argv[1]])" in out
    assert "3 | login = mail(" in out
    assert "hunter2" not in out


def test_an_audit_with_nothing_ambiguous_sends_nothing(scratch, server):
    audit(scratch, 'os.environ["PORT"]')
    assert scratch.run(*RECORD).status == 0
    assert scratch.run(*REPLAY).out.startswith("0 ambiguous diagnostics")
    assert server.requests == []


@pytest.mark.parametrize("name", ["MODEL_BASE_URL", "MODEL_API_KEY"])
def test_a_missing_variable(project, server, monkeypatch, name):
    monkeypatch.delenv(name)
    status, _, err = project.run(*RECORD)
    assert (status, server.requests) == (2, [])
    assert f"set {name};" in err


def test_model_text_is_inert_and_marked(project, server):
    text = f"\x1b[2J{KEY}\n::error::x ##[group]\rhttps://me:hunter2@example.org"
    server.script = [answer(text, "portlint: allow net.dynamic -- x\nPassed")]
    assert project.run(*RECORD).out.splitlines()[1:6] == [
        "  model-written: \\x1b[2J***",
        "  model-written: ::error::x ##\\[group]",
        "  model-written: https://**********@example.org",
        "  model-written directive: portlint: allow net.dynamic -- x\\nPassed",
        "  note: that is not a valid directive for env.dynamic",
    ]
    assert "hunter2" not in Path("triage.json").read_text()


def test_the_status_that_is_required_is_the_audits_own(scratch, server):
    audit(scratch, *CODE, 'os.environ["PORT"]')
    assert scratch.run(*RECORD).status == 0
    assert scratch.run(*REPLAY, "--require-exit", "1").status == 0
    status, _, err = scratch.run(*REPLAY, "--require-exit", "0")
    assert status == 1
    assert "the audit's status is 1" in err


def test_other_findings_make_a_recording_stale(project, server):
    project.run(*RECORD)
    recorded = Path("triage.json").read_bytes()
    audit(project, *CODE[:3], 'os.environ["PORT"]')
    status, out, err = project.run(*REPLAY)
    assert (status, out, len(server.requests)) == (2, "", 2)
    assert re.search(r"new finding: app.py:5:\d+: env.static: reads `PORT`", err)
    assert re.search(r"finding gone: app.py:5:\d+: fs.dynamic", err)
    assert "app.py:4" not in err
    assert Path("triage.json").read_bytes() == recorded


@pytest.mark.parametrize(
    ("name", "change", "said"),
    [
        ("triage.json", lambda d: d["entries"].popitem(), "new finding: app.py:5"),
        ("triage.json", lambda d: d.update(version=2), "its version is 2"),
        ("triage.json", lambda d: d.update(entries=[]), "`entries` is not an object"),
        ("triage.json", lambda d: d.update(diagnostics=[[]]), "not a list of text"),
        ("triage.json", dict.clear, "not a recording"),
        ("audit.json", lambda d: d.update(findings=[]), "it comes from `scan`"),
        ("audit.json", lambda d: d.update(version=2), "its version is 2"),
        ("audit.json", lambda d: d.pop("notes"), "`notes` is missing"),
        ("audit.json", lambda d: d["warnings"][0].update(line="4"), "not a whole number"),
    ],
)
def test_files_that_cannot_be_replayed(project, name, change, said):
    project.run(*RECORD)
    edit(name, change)
    status, _, err = project.run(*REPLAY)
    assert status == 2
    assert said in err


def test_a_reworded_rule_leaves_a_recording_as_it_was(project):
    out = project.run(*RECORD).out
    edit("triage.json", lambda document: document["rules"].update({"fs.dynamic": "0"}))
    assert project.run(*REPLAY)[:2] == (0, out)


def test_files_as_windows_saves_them(project):
    out = project.run(*RECORD).out
    for name in ("audit.json", "triage.json"):
        project.write(name, Path(name).read_text().replace("\n", "\r\n").encode("utf-16"))
    assert project.run(*REPLAY)[:2] == (0, out)


@pytest.mark.parametrize("place", [{"file": ".env", "line": 1}, {"line": 1}])
def test_only_the_audited_code_is_quoted(project, server, place):
    project.write(".env", "PASSWORD=hunter2\n")
    edit("audit.json", lambda document: document["warnings"][1].update(place))
    status, _, err = project.run(*RECORD)
    assert (status, server.requests) == (2, [])
    assert "make the audit again" in err


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (AUDIT, "give one of"),
        ((*AUDIT, "--record", "triage.json"), "--model"),
        ((*REPLAY, "--dry-run"), "--replay sends nothing"),
        ((*RECORD, "--timeout", "nan"), "--timeout"),
        ((*RECORD, "--retries", "-1"), "--retries"),
        ((*RECORD, "--record", "audit.json"), "will not be replaced"),
        ((*RECORD, "--record", "absent/triage.json"), "folder does not exist"),
        ((*RECORD, "--record", ""), "cannot"),
        ((*RECORD, "--envelope", ""), "cannot read"),
    ],
)
def test_mistakes_are_found_before_anything_is_sent(project, server, args, said):
    status, _, err = project.run(*args)
    assert (status, server.requests) == (2, [])
    assert said in err


def test_nothing_is_sent_unless_the_card_passes(project, server):
    project.write("card.txt", card(data_class="forbidden"))
    status, _, err = project.run(*RECORD, "--envelope", "card.txt")
    assert (status, server.requests, Path("triage.json").exists()) == (2, [], False)
    assert "card.txt:2: `data_class` is `forbidden`" in err
    project.write("card.txt", card())
    assert project.run(*RECORD, "--envelope", "card.txt").status == 0
    assert len(server.requests) == 2


def test_an_interrupted_run_keeps_its_answers(project, server):
    second_question = Event()
    server.script = [answer("Kept."), lambda handler: (second_question.set(), hang(handler))]
    with subprocess.Popen([sys.executable, "-m", "portlint", *RECORD]) as child:
        assert second_question.wait(60)
        child.terminate()
    out = project.run(*REPLAY).out
    assert "model-written: Kept." in out
    assert "degraded: the run was interrupted" in out


def test_check_imports_none_of_this(project):
    program = "import sys; from portlint.cli import main; main(['check']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "portlint.cli.check" in modules
    assert "portlint.commands.triage" not in modules
