"""What start commands and the files behind them read, connect to and write."""

import json

import pytest

from portlint.deployment.startup.programs import rows
from portlint.rules.deploy.names import is_read_by_others, readers


def found(scratch):
    findings = json.loads(scratch.run("scan", "--format", "json").out)["findings"]
    return sorted({f"{f['kind']} {f['value']}" for f in findings if f["rule"].startswith("deploy")})


def effects_of(scratch, script):
    scratch.code()
    scratch.write("supervisord.conf", "[supervisord]\n")
    scratch.write("start.sh", script + "\n")
    return found(scratch)


@pytest.mark.parametrize("row", rows()["program"], ids=lambda row: row["example"])
def test_a_program_does_what_its_example_says(scratch, deployed, row):
    command, _, wanted = row["example"].partition("  # want: ")
    adjusted = wanted.removeprefix("adjusts ")
    listens = [each for each in wanted.split("; ") if each.startswith("listens ")]
    declared = [each for each in wanted.split("; ") if each not in ("writes <tmp>", *listens)]
    assert effects_of(scratch, command) == (sorted(declared) if adjusted == wanted else [])
    if "listens" in row:
        [service] = deployed({}).services
        assert [f"listens {each.text}" for each in service.listeners] == listens
    if adjusted != wanted:
        scratch.contract()
        assert f"`{adjusted}`" in scratch.run("export", "compose").out


@pytest.mark.parametrize("row", rows()["wrapper"], ids=lambda row: row["example"])
def test_a_wrapper_runs_its_command(scratch, row):
    assert "writes ./a" in effects_of(scratch, row["example"])


def test_each_reader_has_its_example():
    assert all(is_read_by_others(row["example"]) for row in readers())
    assert not is_read_by_others("DATABASE_URL")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ('echo "${PORT:-80}" > boot.log 2>&1', ["env PORT", "writes ./boot.log"]),
        ("A=1; for B in x; do read -r C; echo $A $B $C $1 $UID >/dev/null; done", []),
        ('A="${A:-x}"; echo $A', ["env A"]),
        ("f() { echo $A $B; }\nA=1\nf", ["env B"]),
        ("echo '$A'; cat <<'END'\n$B\nEND\ncat <<END\n$C\nEND", ["env C"]),
        ('D=${D:-/d}; mkdir "$D/x"', ["env D", "writes ${D}/x", "writes /d/x"]),
        ("(cd /a; touch b); touch c; cd d; touch e", ["writes ./c", "writes ./d/e", "writes /a/b"]),
        ('cd "$(dirname "$0")"; touch a', ["writes ./a"]),
        (
            'touch "$(mktemp)"; curl "$URL" "https://$NAME/x"',
            ["env NAME", "env URL", "writes <tmp>/*"],
        ),
        ("bash -ec 'touch a'; eval \"touch b\"", ["writes ./a", "writes ./b"]),
        ("touch a; ./start.sh", ["writes ./a"]),
        ("echo é → $NAME", ["env NAME"]),
    ],
)
def test_a_script(scratch, script, expected):
    assert effects_of(scratch, script) == expected


def test_a_command_leads_through_scripts_package_json_and_servers(scratch):
    scratch.code()
    scratch.write("Dockerfile", 'FROM node\nCOPY . /app\nCOPY ops/boot /bin/go\nCMD ["go"]\n')
    scratch.write(
        "ops/boot", "#!/bin/sh\nexport INNER=1\n. /app/ops/lib.sh\necho $SET\nnpm start\n"
    )
    scratch.write("ops/lib.sh", "SET=$FROM_LIB$INNER\nuwsgi ops/u.ini\ngunicorn -c ops/g.py a:b\n")
    scratch.write("ops/u.ini", "[uwsgi]\nhttp = :$(HTTP_PORT)\nlogto = /var/log/u.log\n")
    scratch.write("ops/g.py", 'pidfile = "/run/g.pid"\naccesslog = "-"\n')
    scratch.write("ops/unused.sh", "echo $NEVER_RUN\n")
    scratch.write("package.json", {"scripts": {"prestart": "echo $BEFORE", "start": "date > up"}})
    scratch.write("Procfile", "web: python app.py --port $WEB_PORT\n")
    assert found(scratch) == [
        *("env BEFORE", "env FROM_LIB", "env HTTP_PORT", "env WEB_PORT"),
        *("writes ./up", "writes /run/g.pid", "writes /var/log/u.log"),
    ]


def test_the_contract_learns_of_a_start_script(scratch):
    effects_of(scratch, 'echo "${SHOP_PORT:-8000}" > boot.log')
    scratch.contract()
    wanted = ["warning deploy.undeclared SHOP_PORT", "warning deploy.undeclared ./boot.log"]
    assert scratch.check() == (0, wanted)
    assert scratch.check("--severity", "deploy.*=off") == (0, [])
    assert "start.sh:1" in scratch.run("why", "SHOP_PORT").out
    scratch.run("update")
    assert scratch.check() == (0, [])
