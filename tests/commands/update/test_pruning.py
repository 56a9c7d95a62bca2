"""`update --prune` drops what is dead, and nothing else."""

import json

import pytest

from portlint.commands.check.checker import checker_for, read_contract
from portlint.model.records import Cause, Finding, Inventory, Site
from portlint.project import DiskTree, open_project

SEEN, UNSEEN = "from os import getenv; from time import time", "from elsewhere import getenv, time"
VENDOR = 'urllib.request.urlopen("https://api.vendor.example/v1")'
OPEN = "def hook(url): urllib.request.urlopen(url)"


def pruned(scratch):
    outcome = scratch.run("update", "--prune")
    assert outcome.status == 0, outcome.err
    contract = json.loads((scratch.folder / "runtime.contract.json").read_text())
    return {key: value for key, value in contract.items() if value and key != "unresolved"}


def commit(scratch, *lines):
    scratch.code(*lines)
    scratch.commit()


@pytest.mark.parametrize("commits_since", [0, 1, 3, 6])
def test_an_entry_stays_while_its_line_does(scratch, commits_since):
    commit(scratch, "pass")
    scratch.contract(env=["DEAD", "LIVE", "NEVER"], clock="system")
    commit(scratch, SEEN, 'getenv("DEAD")', 'getenv("LIVE")', "time()")
    scratch.code(UNSEEN, 'getenv("LIVE")', "time()")
    for number in range(commits_since):
        scratch.write("notes.txt", str(number))
        scratch.commit()
    assert pruned(scratch) == {"env": ["LIVE"], "clock": "system"}
    assert "env `LIVE`: app.py:3 needed it at " in scratch.run("update", "--prune").out
    assert scratch.run("update", "--prune", "--dry-run")[:2] == (0, "")
    scratch.code()
    assert pruned(scratch) == {"clock": "none"}


def test_deleting_one_use_does_not_cost_another_that_was_lost_earlier(scratch):
    scratch.contract(env=["MODE"])
    commit(scratch, SEEN, 'getenv("MODE")', 'os.environ["MODE"]')
    commit(scratch, UNSEEN, 'getenv("MODE")', 'os.environ["MODE"]')
    scratch.code(UNSEEN, 'getenv("MODE")')
    assert pruned(scratch) == {"env": ["MODE"]}


def test_a_provider_whose_call_moved_is_dropped(scratch):
    scratch.contract(clock={"mode": "injected", "providers": ["app.py", "clock.py"]})
    commit(scratch, "time.time()")
    scratch.code()
    scratch.code("time.time()", name="clock.py")
    assert pruned(scratch)["clock"]["providers"] == ["clock.py"]


@pytest.mark.parametrize(
    ("kind", "entry", "value", "cause", "severity"),
    [
        ("env", "A", "*", "lost", "note"),
        ("env", "A", "*", "unknown", "warning"),
        ("env", "A", "*", "input", "warning"),
        ("writes", "./out/", "*/job.pid", "lost", "note"),
        ("writes", "./state.json", "*/job.pid", "lost", "warning"),
        ("hosts", "api.vendor.example", "*", "input", "note"),
        ("hosts", "api.vendor.example", "*.example", "unknown", "note"),
        ("hosts", "api.vendor.example", "*.org", "lost", "warning"),
        ("hosts", "api.vendor.example", "${MODEL_URL}", None, "note"),
        ("hosts", "api.vendor.example", "${FEEDBACK_URL}", None, "note"),
        ("hosts", "api.vendor.example", "${DATABASE_URL}", None, "warning"),
        ("hosts", "api.vendor.example", "${REDIS_HOST}", None, "warning"),
        ("hosts", "db.vendor.example", "${DATABASE_URL}", None, "note"),
        ("hosts", "orders.internal", "${PGHOST}", None, "note"),
    ],
)
def test_which_unknown_withholds_an_entry(scratch, kind, entry, value, cause, severity):
    scratch.contract(**{kind: [entry]})
    project = open_project(DiskTree(scratch.folder), scratch.folder)
    site = Site("app.py", 1, 1, 1, 2)
    rule = {"env": "env", "hosts": "net", "writes": "fs"}[kind] + ".dynamic"
    finding = Finding(site, kind, rule, value, cause=cause and Cause(cause, site))
    inventory = Inventory(("app.py",), (finding,), (), ())
    verdict = checker_for(project).judge(inventory, read_contract(project))
    (unused,) = (each for each in verdict.diagnostics if each.rule == "contract.unused")
    assert (unused.severity, unused in verdict.changes) == (severity, severity == "warning")


def test_a_dead_vendor_goes_though_an_old_destination_is_open(scratch):
    scratch.contract(hosts=["api.vendor.example", "typed.example.org"])
    commit(scratch, OPEN, VENDOR)
    commit(scratch, OPEN)
    assert pruned(scratch) == {"hosts": ["typed.example.org"]}


def test_a_host_stays_for_a_destination_that_came_as_it_went(scratch):
    scratch.contract(hosts=["api.vendor.example"])
    commit(scratch, VENDOR)
    scratch.code('urllib.request.urlopen(os.environ["VENDOR_URL"])')
    assert pruned(scratch)["hosts"] == ["api.vendor.example"]


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize("code", [OPEN, 'urllib.request.urlopen(os.environ["DATABASE_URL"])'])
def test_a_host_that_no_code_ever_named_stays_for_an_open_destination(scratch, code, is_committed):
    scratch.contract(hosts=["api.vendor.example"])
    commit(scratch, code, VENDOR)
    scratch.contract(hosts=["api.vendor.example", "ep-1.hosted.example"])
    if is_committed:
        scratch.commit()
    scratch.code(code)
    assert pruned(scratch)["hosts"] == ["ep-1.hosted.example"]
    assert "`ep-1.hosted.example`, unless" in scratch.run("update", "--prune").out


def test_a_scratch_file_leaves_nothing_behind(scratch):
    scratch.contract()
    commit(scratch, "pass")
    scratch.code('os.environ["FLAG"]')
    extra = scratch.code(VENDOR, name="scratch.py")
    assert "`portlint update --tracked`" in scratch.run("check", "--tracked").out
    assert "vendor" not in scratch.run("update", "--tracked").out
    assert "`scratch.py`, which git does not track" in scratch.run("update").out
    extra.unlink()
    assert pruned(scratch) == {"env": ["FLAG"]}


IMAGE = 'FROM python:3.12\nWORKDIR /app\nCOPY . .\nCMD ["./boot.sh"]\n'
BOOT = 'echo "$BOOT_KEY" > /var/lib/app/boot\ncurl https://init.example.org\nexec python app.py\n'
NEEDS = {"env": ["BOOT_KEY"], "hosts": ["init.example.org"], "writes": ["/var/lib/app/boot"]}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Dockerfile", f"<<<<<<< ours\n{IMAGE}=======\n>>>>>>> theirs\n"),
        ("Dockerfile", IMAGE.replace("boot.sh", "from-the-base-image.sh")),
        ("boot.sh", "if then ((\n"),
        ("compose.yaml", "services: [\n"),
    ],
)
def test_nothing_is_unused_while_a_deployment_file_is_unread(scratch, name, text):
    scratch.contract(**NEEDS, clock="system")
    scratch.code()
    scratch.write("Dockerfile", IMAGE)
    scratch.write("boot.sh", "exec python app.py\n")
    assert str(scratch.check()).count("contract.unused") == 4
    scratch.write(name, text)
    assert "contract.unused" not in str(scratch.check())
    assert pruned(scratch) == NEEDS | {"clock": "system"}
    assert "could not be followed in full" in scratch.run("update", "--prune").out


def test_a_latin_1_comment_in_the_dockerfile_costs_no_entry(scratch):
    scratch.contract(**NEEDS)
    scratch.code()
    scratch.write("boot.sh", BOOT)
    (scratch.folder / "Dockerfile").write_bytes(f"{IMAGE}# René\n".encode("latin-1"))
    assert (scratch.check(), pruned(scratch)) == ((0, []), NEEDS)


@pytest.mark.parametrize(
    ("name", "is_kept"),
    [
        *((name, True) for name in ("cron/nightly.sh", "static/page.js", "vendor/lib.py")),
        *((name, True) for name in ("app.min.js", "sidecar/main.go", ".ops/run")),
        *((name, False) for name in ("README.md", "tests/test_a.py", ".env", "scripts/old.sh")),
    ],
)
def test_an_entry_stays_if_a_file_outside_the_scan_may_need_it(scratch, name, is_kept):
    scratch.contract(**NEEDS | {"env": ["BOOT", "BOOT_KEY"]})
    scratch.code()
    scratch.write("portlint.toml", 'extend-exclude = ["/scripts/"]')
    scratch.write(name, BOOT)
    assert pruned(scratch) == (NEEDS if is_kept else {})


def test_an_entry_stays_for_code_that_the_image_takes_from_outside(scratch):
    scratch.contract("api", env=["DEAD", "SHARED_KEY"])
    scratch.code(name="api/app.py")
    scratch.code('os.environ["SHARED_KEY"]', name="shared/keys.py")
    scratch.write("api/Dockerfile", "FROM python\nCOPY api /app\nCOPY shared /app/shared\n")
    build = "{context: ., dockerfile: api/Dockerfile}"
    scratch.write("compose.yaml", f"services:\n  api:\n    build: {build}\n")
    scratch.commit()
    assert scratch.check("api") == (0, ["warning contract.unused DEAD"])


def test_an_export_keeps_no_entry_in_use(scratch):
    scratch.contract(hosts=["dead.example.org"])
    scratch.code()
    policy = scratch.write("policy.yaml", scratch.run("export", "cilium").out)
    assert "dead.example.org" in policy.read_text()
    assert pruned(scratch) == {}
