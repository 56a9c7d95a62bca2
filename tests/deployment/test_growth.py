"""Work follows the number of variables. It is counted in function calls, and never timed."""

import cProfile
import json

import pytest

from portlint.deployment.code import Code

COMPOSE = "services:\n  app:\n    build: .\n    environment:\n"


def calls(work):
    with cProfile.Profile() as profile:
        work()
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize(
    ("file", "head", "line", "rule"),
    [
        (".env.example", "", "SERVICE_SETING_{}_VALUE=\n", "deploy.unread"),
        ("compose.yaml", COMPOSE, "      SERVICE_SETING_{}_NAME: a\n", "deploy.missing"),
    ],
    ids=["sample", "compose"],
)
def test_names_that_are_all_alike_and_never_the_same(scratch, file, head, line, rule):
    def check(size):
        scratch.code(*(f"os.environ['SERVICE_SETTING_{n}_NAME']" for n in range(size)))
        scratch.write(file, head + "".join(map(line.format, range(size))))
        assert sum(rule in each for each in scratch.check("--no-cache", "-j1")[1]) == size

    scratch.write("Dockerfile", 'FROM python\nCOPY . .\nCMD ["python", "app.py"]\n')
    scratch.contract()
    check(1)  # Imports are not to count.
    assert calls(lambda: check(250)) < 12 * calls(lambda: check(25))


def test_the_name_that_was_meant_is_found_among_many_like_it(scratch):
    scratch.code(*(f"os.getenv('SERVICE_SETTING_{n}_NAME')" for n in range(300)))
    scratch.write(".env.example", "SERVICE_SETING_7_NAME=\nSERVICE_SETTING_288=\n")
    scratch.contract(env=["SERVICE_*"])
    warnings = json.loads(scratch.run("check", "--format", "json").out)["warnings"]
    meant = [each["why"].split("`")[3] for each in warnings if each["rule"] == "deploy.unread"]
    assert meant == ["SERVICE_SETTING_7_NAME", "SERVICE_SETTING_288_NAME"]


def test_many_names_are_looked_up_in_one_pass_with_the_same_answers():
    files = {"a": b"""'A'B" $C ${D} env.E $ENV.F "G H" I $JJ "K-L" """, "b": b"`M`"}

    def spelled(code):
        return "".join(name for name in [*"ABCDEFGHIJM", "K-L"] if code.is_quoted(name, True))

    few, many = (Code(["a"], ["b"], files.get) for _ in range(2))
    with cProfile.Profile() as profile:
        assert not any(many.is_quoted(f"V{n}") for n in range(300))
    assert sum(e.callcount for e in profile.getstats() if "'search'" in str(e.code)) < 100
    assert spelled(few) == spelled(many) == "ABCDEFMK-L"
    assert not many.survives(b"", b"'V299'")
