"""What a contract makes of a host that is connected to, linked to, or either."""

import json

import pytest

HOST = "docs.example.org"
LINK = {"value": HOST, "link": True}
PLUGIN = """
from portlint.api import Found, on_call

@on_call("sdk.reach")
def reach(call):
    yield Found("hosts", "net.literal", "docs.example.org", contact=call.argument(0).constants()[0])
"""


@pytest.fixture
def project(scratch):
    def with_contact(contact, comment=""):
        scratch.write("hooks.py", PLUGIN)
        scratch.write("portlint.toml", 'plugins = ["hooks.py"]\n')
        scratch.code("import sdk", f"sdk.reach({contact!r}){comment}")
        return scratch

    return with_contact


@pytest.mark.parametrize(
    ("contact", "hosts", "severity"),
    [
        ("link", [], "note"),
        ("unknown", [], "error"),
        ("connects", [], "error"),
        ("link", [HOST], None),
        ("link", [LINK], None),
        ("unknown", [LINK], None),
        ("connects", [LINK], "error"),
        (None, [LINK], "error"),
        ("connects", [LINK, "*.example.org"], None),
    ],
)
def test_a_host_by_its_contact(project, contact, hosts, severity):
    scratch = project(contact)
    scratch.contract(hosts=hosts)
    expected = [f"{severity} net.literal {HOST}"] if severity else []
    assert scratch.check() == (severity == "error", expected)


def test_a_severity_that_the_user_set_applies_to_links_too(project):
    scratch = project("link")
    scratch.contract()
    assert scratch.check("--severity", "net.*=error") == (1, [f"error net.literal {HOST}"])


def test_init_leaves_a_link_out(project):
    scratch = project("link")
    assert scratch.run("init").status == 0
    assert json.loads((scratch.folder / "runtime.contract.json").read_text())["hosts"] == []


def test_a_comment_that_allows_a_link_is_still_used(project):
    scratch = project("link", "  # portlint: allow net.literal -- the footer")
    scratch.contract()
    assert scratch.check() == (0, [])
