"""`unresolved`: a blind spot that the contract accepts is a note, and one more is an error."""

import json
from subprocess import CalledProcessError

import pytest

NAME = "runtime.contract.json"


def function(name, body="requests.get({}_target)"):
    return f"\ndef {name}():\n    {name}_target = eval('{name}'); {body.format(name)}\n"


def contract(scratch):
    return json.loads((scratch.folder / NAME).read_text())


def report(scratch, *options):
    return json.loads(scratch.run("check", "--format", "json", *options).out)


@pytest.fixture
def service(scratch):
    scratch.write("hooks.py", "import requests\n" + function("first") + function("second"))
    scratch.write("store.py", function("keep", "open({}_target, 'w')"))
    assert "Accepted 3 blind spots" in scratch.run("init").out
    scratch.commit()
    return scratch


def test_init_accepts_them_and_leaves_only_notes(service):
    assert contract(service)["unresolved"] == {"hosts": {"hooks.py": 2}, "writes": {"store.py": 1}}
    found = report(service)
    assert (found["status"], found["warnings"]) == (0, [])
    assert [each["accepted"] for each in found["notes"]] == [True] * 3
    assert found["projects"][0]["sizes"]["hosts"]["unresolved"] == 2
    results = json.loads(service.run("check", "--format", "sarif").out)["runs"][0]["results"]
    assert [each["suppressions"][0]["kind"] for each in results] == ["external"] * 3


@pytest.mark.parametrize("is_committed", [False, True])
def test_the_error_stands_on_the_new_one(service, is_committed):
    parts = [function(name) for name in ("first", "added", "second")]
    service.write("hooks.py", "import requests\n" + "".join(parts))
    if is_committed:
        service.commit()
    for options in [], ["--since", "HEAD~1" if is_committed else "HEAD"]:
        (error,) = report(service, *options)["errors"]
        assert (error["rule"], error["line"]) == ("net.dynamic", 7)
        assert error["why"].endswith("a new blind spot")
    assert "= unresolved hosts hooks.py: 3" in service.run("update").out
    assert service.check()[0] == 0


def test_one_cause_counts_once_however_often_it_is_used(service):
    twice = function("second", "requests.get({0}_target); requests.post({0}_target)")
    service.write("hooks.py", "import requests\n" + function("first") + twice)
    assert service.check()[0] == 0


def test_renaming_and_moving_make_no_new_one(service):
    service.git("mv", "store.py", "storage.py")
    service.write("hooks.py", "import requests\n" + function("first"))
    service.write("more.py", "import requests\n" + function("second"))
    assert service.check("--fail-on", "warning")[0] == 0
    service.commit()
    assert service.check("--fail-on", "warning")[0] == 0
    service.run("update")
    moved = {"hosts": {"hooks.py": 1, "more.py": 1}, "writes": {"storage.py": 1}}
    assert contract(service)["unresolved"] == moved
    assert "No assumption changed" in service.run("diff", "HEAD~1").out


def test_one_that_went_does_not_pay_for_a_new_one_elsewhere(service):
    service.write("hooks.py", "import requests\n" + function("first"))
    service.write("more.py", "import requests\n" + function("other"))
    status, problems = service.check()
    assert (status, problems[:2]) == (
        1,
        ["error net.dynamic *", "warning contract.unused hooks.py"],
    )


def test_only_pruning_lowers_a_count(service):
    service.write("hooks.py", "import requests\n" + function("first"))
    service.run("update")
    assert contract(service)["unresolved"]["hosts"] == {"hooks.py": 2}
    service.run("update", "--prune")
    assert contract(service)["unresolved"]["hosts"] == {"hooks.py": 1}


@pytest.mark.parametrize("directive", ["allow net.dynamic", "assume hosts localhost"])
def test_a_comment_settles_one(service, directive):
    body = f"requests.get({{}}_target)  # portlint: {directive} -- a reason"
    service.write("more.py", "import requests\n" + function("other", body))
    assert "error net.dynamic *" not in service.check()[1]


def test_with_no_key_or_isolated_nothing_is_limited(service):
    service.write("more.py", "import acme, requests\nacme.go()\n" + function("other"))
    assert service.check()[0] == 1
    assert service.check("--isolated")[0] == 0
    service.write(NAME, {k: v for k, v in contract(service).items() if k != "unresolved"})
    assert service.check()[0] == 0
    assert "`acme`" in service.run("diff", "HEAD").out
    assert service.run("update", "--dry-run").status == 0


def test_an_unknown_variable_stays_a_warning(scratch):
    scratch.write("app.py", "import os\n" + function("read", "os.getenv({}_target)"))
    scratch.run("init")
    assert scratch.check() == (0, ["warning env.dynamic *"])
    assert "allow env.dynamic" in scratch.run("check").out


def test_a_severity_that_the_user_set_applies_to_a_new_one(service):
    service.write("more.py", "import requests\n" + function("other"))
    assert service.check("--severity", "net.dynamic=warning")[0] == 0


def test_a_new_package_is_named_by_check_diff_and_exports(service):
    service.write("billing.py", "import paywell\n\npaywell.Client().charge()\n")
    (error,) = report(service)["errors"]
    assert (error["rule"], error["value"], error["line"]) == ("package.unknown", "paywell", 3)
    assert "undeclared" in (out := service.run("diff", "HEAD").out) and "paywell" in out
    service.run("update")
    assert contract(service)["unresolved"]["packages"] == ["paywell"]
    changes = json.loads(service.run("diff", "HEAD", "--format", "json").out)["changes"]
    assert [(c["verdict"], c["value"]) for c in changes] == [("silenced", "paywell")]
    assert "`paywell`" in service.run("export", "cilium", "--allow-unknown").out


def test_a_package_of_the_browser_or_of_a_tool_is_none(scratch):
    scratch.write("package.json", {"scripts": {"start": "node server.js"}})
    scratch.write(
        "server.js", "import serve from 'served';\nimport type from 'node:fs';\nserve();\n"
    )
    scratch.write("typed.ts", "import type { T } from 'only-types';\nexport let a: T;\n")
    scratch.write("vite.config.js", "import plugin from 'bundler-plugin';\nplugin();\n")
    page = "import { createRoot } from 'react-dom/client';\nimport chart from 'charts';\n"
    scratch.write("main.jsx", page + "createRoot(document.body).render(chart());\n")
    scratch.run("init")
    assert contract(scratch)["unresolved"] == {"packages": ["served"]}


def test_diff_calls_a_newly_accepted_one_silenced(service):
    service.write("more.py", "import requests\n" + function("other"))
    service.run("update")
    assert service.run("diff", "HEAD", "--fail-on", "silenced").status == 1


def test_why_lists_those_with_most_sites_first(service):
    twice = function("busy", "open({0}_target, 'w')\n    open({0}_target, 'a')")
    service.write("zebra.py", twice)
    headings = [x for x in service.run("why", "unresolved").out.splitlines() if "site" in x]
    assert headings[0].startswith("writes zebra.py:3") and "(2 sites)" in headings[0]


def test_branches_that_both_changed_a_count_merge(service):
    def branch(name, *added):
        service.git("checkout", "-b", name, "start")
        text = (service.folder / "hooks.py").read_text()
        extra = "".join(map(function, added))
        service.write(
            "hooks.py", text + extra if name == "ours" else text.replace("\n", "\n" + extra, 1)
        )
        service.run("update")
        service.commit()

    service.git("tag", "start")
    branch("theirs", "a", "b")
    branch("ours", "c")
    with pytest.raises(CalledProcessError):
        service.git("merge", "theirs")
    assert service.run("update").status == 0
    assert contract(service)["unresolved"]["hosts"] == {"hooks.py": 5}


@pytest.mark.parametrize(
    ("unresolved", "message"),
    [
        ([], "must be a JSON object"),
        ({"host": {}}, "did you mean `hosts`"),
        ({"hosts": ["a.py"]}, "must give each file a count"),
        ({"hosts": {"a.py": "1"}}, "a whole number"),
        ({"hosts": {"a.py": -1}}, "a whole number"),
        ({"hosts": {"a.py": 1, "./a.py": 1}}, "is repeated"),
        ({"packages": {"a": 1}}, "must be a list"),
    ],
)
def test_a_faulty_key_is_refused_with_its_cause(scratch, unresolved, message):
    scratch.code()
    scratch.contract(unresolved=unresolved)
    outcome = scratch.run("check")
    assert outcome.status == 2 and message in outcome.err


def test_hosts_in_doubt_are_listed_with_the_edit_that_marks_a_link(scratch):
    scratch.code(
        "ABOUT = 'https://about.vendor.io'", "urllib.request.urlopen('https://api.vendor.io')"
    )
    out = scratch.run("init").out
    assert "about.vendor.io  app.py:" in out and "api.vendor.io" not in out
    assert '{"value": "about.vendor.io", "link": true}' in out
    assert "Widened: `about.vendor.io`," in scratch.run("export", "cilium").out


def test_a_new_family_of_variables_from_an_old_helper_is_a_new_blind_spot(scratch):
    helper = ["def numbered(prefix):", "    return os.getenv(prefix + str(eval('1')))"]
    scratch.code(*helper, 'numbered("REPLICA_")')
    scratch.run("init")
    scratch.commit()
    scratch.code(*helper, 'numbered("REPLICA_")', 'numbered("REPORTS_")')
    assert "error env.dynamic REPORTS_*" in scratch.check()[1]
