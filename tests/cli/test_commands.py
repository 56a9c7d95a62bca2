import json
import subprocess
import sys

import pytest

import portlint


def test_init_writes_a_contract_that_check_passes(scratch):
    scratch.code('open("out/a", "w")', 'open("out/b", "w")', 'open("c", "w")', "time.time()")
    scratch.code('os.environ["B"]', 'os.environ["A"]', name="scripts/seed.py")
    scratch.code("import scripts.seed", name="jobs.py")  # or its entries would be marked `dev`
    assert "portlint init" in scratch.run("check").err
    assert 'extend-exclude = ["/scripts/"]' in scratch.run("init").out
    expected = {"env": ["A", "B"], "hosts": [], "writes": ["./c", "./out/"], "clock": "system"}
    written = (scratch.folder / "runtime.contract.json").read_text()
    assert written == json.dumps(expected | {"unresolved": {}}, indent=2) + "\n"
    assert scratch.check() == (0, [])
    assert scratch.run("init").status == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_update_keeps_the_layout_and_is_idempotent(scratch, encoding):
    scratch.code('os.environ["A"]', 'os.environ["B"]', 'open(sys.argv[1], "w")')
    before = '{\r\n\t"env": [\r\n\t\t"B",\r\n\t\t"OLD"\r\n\t],\r\n\t"writes": ["x"]\r\n}'
    after = '{\r\n\t"env": [\r\n\t\t"A",\r\n\t\t"B"\r\n\t],\r\n\t"writes": ["<dynamic>"],'
    after += '\r\n\t"unresolved": {}\r\n}'
    path = scratch.write("runtime.contract.json", before.encode(encoding))
    preview = scratch.run("update", "--prune", "--dry-run")
    assert (preview.status, path.read_bytes()) == (1, before.encode(encoding))
    assert '+\t\t"A",' in preview.out
    assert scratch.run("update", "--prune").status == 0
    assert path.read_bytes() == after.encode(encoding)
    assert scratch.run("update", "--prune", "--dry-run")[:2] == (0, "")


def test_since_reports_only_what_is_new(scratch):
    scratch.code("time.time()", 'os.environ["A"]')
    scratch.contract(env=["A"], clock="system")
    assert scratch.run("check", "--since", "HEAD").status == 2
    scratch.commit()
    scratch.git("mv", "app.py", "moved.py")
    scratch.contract(env=["A"])
    assert scratch.check("--since", "HEAD") == (0, [])
    scratch.code("new = time.time()", "time.time()", 'os.environ["A"]', name="moved.py")
    scratch.contract()
    (project,) = portlint.check(since="HEAD").projects
    assert [(d.rule, d.site.line) for d in project.diagnostics] == [
        ("clock.now", 2),
        ("env.static", 4),
    ]
    assert "does not know `nope`" in scratch.run("check", "--since", "nope").err


def test_a_shallow_clone_is_told_how_to_fetch(scratch):
    scratch.contract()
    for line in ("a = 1", "a = 2"):
        scratch.code(line)
        scratch.commit()
    scratch.git("clone", "--depth=1", scratch.folder.as_uri(), "../clone")
    assert "--unshallow" in scratch.run("check", "../clone", "--since", "HEAD~1").err


def test_files_narrow_the_report(scratch):
    scratch.code('os.environ["A"]')
    scratch.code('os.environ["B"]', name="b.py")
    scratch.contract(env=["C"])
    assert scratch.check("b.py") == (1, ["error env.static B"])
    assert len(scratch.check("runtime.contract.json")[1]) == 3
    scratch.write("other.json", {"env": ["A", "B"]})
    assert scratch.check("--contract", "other.json") == (0, [])


def test_why_finds_the_sites(scratch):
    scratch.code('open("out/a", "w")')
    found = scratch.run("why", "out/")
    assert (found.status, "app.py:2" in found.out) == (0, True)
    assert scratch.run("why", "PORT").status == 1


def test_python_m_runs_none_of_the_projects_files_and_needs_no_environment(scratch):
    for name in ("argparse.py", "json.py", "typing.py"):
        scratch.write(name, "raise SystemExit(9)")
    done = subprocess.run([sys.executable, "-m", "portlint", "rules"], env={}, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_ctrl_c_exits_130(scratch):
    scratch.write("plugin.py", "import signal\nsignal.raise_signal(signal.SIGINT)")
    scratch.write("portlint.toml", 'plugins = ["plugin.py"]')
    assert scratch.run("init") == (130, "", "")
    assert not (scratch.folder / "runtime.contract.json").exists()
