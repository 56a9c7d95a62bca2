"""A cron table is a start-up file, whether or not a start command is seen to load it."""

import pytest

JOB = "curl https://beat.example.org/$KEY"
YACRON = """\
defaults:
  environment:
    - {key: PEER, value: peer.example.org}
jobs:
  - name: a
    schedule: "0 3 * * *"
    command: |
      cd /var/out
      curl -o page https://$PEER/$KEY
  - name: b
    schedule: {minute: "5"}
    command: [touch, /a b]
    onFailure:
      report: {shell: {command: "wget --spider https://alarm.example.org"}}
"""


def found(deployment):
    assert deployment.unreadable == ()
    return sorted((each.site.line, each.value) for each in deployment.findings)


@pytest.mark.parametrize(
    "name",
    ["crontab", "a.cron", "ops/a.crontab", "deploy/crontab.txt", "etc/cron.d/a", "cron.d/a.prod"],
)
def test_a_table_is_known_by_its_name(deployed, name):
    table = f"# nightly\n\n@daily {'root ' * ('cron.d' in name)}{JOB}\n"
    assert found(deployed({name: table})) == [(3, "KEY"), (3, "beat.example.org")]


@pytest.mark.parametrize(
    "start",
    ["0 3 * * *", "*/5 * * * * deploy", "0 0 3 * * MON-FRI", "0 0 3 * * * 2030", "@every 5m"],
)
def test_each_form_of_a_job(deployed, start):
    table = f"{start} cd /srv && {JOB} > log"
    deployment = deployed({"crontab": table})
    assert found(deployment) == [(1, "/srv/log"), (1, "KEY"), (1, "beat.example.org")]


def test_a_tables_variables_are_known_to_its_jobs_and_their_scripts(deployed):
    table = 'MAILTO=""\nPEER = "peer.example.org"\n@daily curl https://$PEER/\n@daily /app/ops/a.sh'
    deployment = deployed({"crontab": table, "ops/a.sh": "echo $PEER $KEY\npython -m app"})
    assert found(deployment) == [(1, "KEY"), (3, "peer.example.org")]
    assert deployment.services[0].entries == ("app.py",)


@pytest.mark.parametrize("command", ["python app.py", "app python -m app", "gunicorn app:a"])
def test_the_code_that_a_job_runs_is_an_entry_point(deployed, command):
    assert deployed({"crontab": f"@daily {command}"}).services[0].entries == ("app.py",)


def test_a_script_that_is_otherwise_left_out_is_scanned(scratch):
    scratch.contract()
    scratch.code()
    scratch.code("os.getenv('KEY')", name="examples/poll.py")
    scratch.write("crontab", "@hourly python /app/examples/poll.py\n")
    assert scratch.check() == (1, ["error env.static KEY"])


@pytest.mark.parametrize("files", [{}, {"Procfile": "clock: yacron -c jobs.yaml"}])
def test_yacron(deployed, files):
    deployment = deployed({"jobs.yaml": YACRON, **files})
    assert len(deployment.services) == 1
    assert found(deployment) == [
        *((9, value) for value in ("/var/out/page", "KEY", "peer.example.org")),
        (12, "/a b"),
        (14, "alarm.example.org"),
    ]


def test_a_script_that_is_named_like_a_table(deployed):
    script = f"#!/bin/sh\nif true; then\n  {JOB}\nfi\n"
    assert found(deployed({"a.cron": script})) == [(3, "KEY"), (3, "beat.example.org")]


def test_a_line_that_is_not_understood_is_reported_and_the_rest_is_read(deployed):
    deployment = deployed({"crontab": "{{ when }} touch /a\n@daily touch /b\n"})
    assert [each.site[:2] for each in deployment.unreadable] == [("crontab", 1)]
    assert [each.value for each in deployment.findings] == ["/b"]


@pytest.mark.parametrize(
    "files",
    [
        {"crontab.md": f"@daily {JOB}"},
        {"cron.d/README": "Tables go here."},
        {"tests/crontab": f"@daily {JOB}"},
        {"ci.yml": f"schedule: daily\njobs:\n  a:\n    command: {JOB}"},
    ],
)
def test_what_is_no_table(deployed, files):
    deployment = deployed(files)
    assert (found(deployment), deployment.services) == ([], ())
