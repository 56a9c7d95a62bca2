"""Everything that a deployed service runs is followed, and not only its main command."""

import pytest

IMAGE = 'FROM python\nWORKDIR /app\nCOPY . .\nCMD ["python", "app.py"]\n'
UNIT = "[Service]\nExecStart=/usr/bin/python3 /srv/app.py\n"
JOB = "sh ops/job.sh"


def compose(lines):
    return {"Dockerfile": IMAGE, "compose.yaml": f"services:\n  web:\n    build: .\n    {lines}\n"}


def image(lines, files=()):
    return {"Dockerfile": IMAGE + lines, **dict(files)}


def npm(command, **scripts):
    return image(f"CMD {command}", {"package.json": {"scripts": scripts}})


def unit(line):
    return {"shop.service": UNIT + line}


WAYS = {
    "HEALTHCHECK": image(f"HEALTHCHECK --interval=5s \\\n  CMD {JOB} || exit 1"),
    "HEALTHCHECK as a list": image('HEALTHCHECK CMD ["ops/job.sh"]'),
    "healthcheck": compose(f"healthcheck: {{test: {JOB}}}"),
    "healthcheck CMD": compose("healthcheck: {test: [CMD, bash, -eo, pipefail, ops/job.sh]}"),
    "healthcheck CMD-SHELL": compose("healthcheck: {test: [CMD-SHELL, cd ops && ./job.sh]}"),
    "post_start": compose(f"post_start: [{{command: {JOB}}}]"),
    "pre_stop": compose("pre_stop: [{command: [ops/job.sh]}]"),
    **{
        key: unit(f"{key}=-/bin/{JOB}")
        for key in ("ExecCondition", "ExecStartPre", "ExecStartPost", "ExecReload", "ExecStop")
    },
    "several commands": unit("ExecStopPost=/bin/true ; @/bin/sh name ops/job.sh"),
    "an earlier ExecStart": {"shop.service": UNIT.replace("\n", f"\nExecStart={JOB}\n", 1)},
    "a drop-in": {**unit(""), "shop.service.d/a.conf": f"[Service]\nExecStart=\nExecStart={JOB}"},
    "npm chain": npm("npm start", start="npm run-script -s a", a="yarn b", postb=JOB, b="true"),
    "npm arguments": npm("npm run a -- ops/job.sh", a="sh"),
    "npm-run-all": npm("node --run a", a="run-p 'b:*'", **{"b:1": JOB}),
    "concurrently": npm("pnpm a", a="concurrently -n x,y 'npm:b' true", b=JOB),
    "another package.json": image(
        "CMD npm --prefix ops start", {"ops/package.json": {"scripts": {"start": "./job.sh"}}}
    ),
    "a wrapper script": image("CMD ./as.sh sh ops/job.sh", {"as.sh": 'exec gosu app "$@"'}),
    "a hidden folder": image("CMD .docker/go.sh", {".docker/go.sh": JOB}),
    "a default command": image(f"CMD exec ${{COMMAND:-{JOB}}}"),
    "a circle": npm("npm start", start=f"{JOB}; cd a && npm start"),
    "a sourced file": image("CMD . ops/lib && go", {"ops/lib": f"go() {{ {JOB}; }}"}),
    "supervisord's include": image(
        "COPY ops/a.ini /etc/s.d/\nCMD supervisord -c s.conf",
        {
            "s.conf": "[supervisord]\n[include]\nfiles = none/*\n  /etc/s.d/*.ini",
            "ops/a.ini": f"[program:a]\ncommand: {JOB}",
        },
    ),
    "Debian's supervisord": image(
        "COPY a.conf /etc/supervisor/conf.d/b.conf\nCMD supervisord -n",
        {"a.conf": f"[program:a]\n  command={JOB}\n  user=app"},
    ),
    "uWSGI's include": image(
        "CMD uwsgi a.ini",
        {"a.ini": "[uwsgi]\nini = b.ini", "b.ini": f"[uwsgi]\ncron = 0 -1 -1 -1 -1 {JOB}"},
    ),
    "cron": image("COPY jobs /etc/cron.d/\nCMD cron -f", {"jobs": f"A=1\n0 3 * * * root {JOB}"}),
    "a table from the build": image("RUN crontab a.cron\nCMD cron", {"a.cron": f"@daily {JOB}"}),
    "supercronic": image("CMD supercronic ./crontab", {"crontab": f"@daily {JOB}"}),
}


@pytest.mark.parametrize("files", WAYS.values(), ids=WAYS)
def test_a_script_is_followed(deployed, files):
    script = "curl -o /var/out https://api.example.org/$KEY\npython /app/scripts/job.py\n"
    deployment = deployed({**files, "ops/job.sh": script, "scripts/job.py": ""})
    service = deployment.services[-1]
    assert deployment.unreadable == ()
    assert "scripts/job.py" in service.entries
    assert {"KEY", "api.example.org", "/var/out"} <= {each.value for each in service.startup}


@pytest.mark.parametrize(
    "files",
    [
        image('ENV NODE_OPTIONS="--no-warnings --require ./scripts/early.js"'),
        compose("environment: [NODE_OPTIONS=--import=/app/scripts/early.js]"),
        npm("npm start", start='NODE_OPTIONS="$NODE_OPTIONS -r ./scripts/early" next start'),
        image("HEALTHCHECK CMD node -e \"require('./scripts/early')\""),
        image('HEALTHCHECK CMD python -c "from scripts import early; early.go()"'),
    ],
)
def test_code_that_is_loaded_without_being_the_program(deployed, files):
    name = "scripts/early.py" if "python -c" in str(files) else "scripts/early.js"
    assert name in deployed({**files, name: ""}).services[-1].entries


@pytest.mark.parametrize(
    ("check", "is_kept"),
    [("{interval: 5s}", True), ("{disable: true}", False), ("{test: [NONE]}", False)],
)
def test_a_service_keeps_its_images_health_check_unless_it_says_otherwise(deployed, check, is_kept):
    files = compose(f"healthcheck: {check}") | image("HEALTHCHECK CMD touch /up")
    assert bool(deployed(files).services[-1].startup) == is_kept


def test_a_health_check_may_call_its_own_service(deployed):
    check = "HEALTHCHECK CMD curl -f http://localhost:80/up && wget --spider 127.0.0.1 db:80"
    assert [each.value for each in deployed(image(check)).findings] == ["db"]


def test_a_hook_does_not_get_what_the_main_command_exported(deployed):
    files = image("CMD ./a.sh\nHEALTHCHECK CMD echo $A > up", {"a.sh": "export A=1; cd /b"})
    assert [each.value for each in deployed(files).findings] == ["./up", "A"]


def test_a_broken_package_json_is_reported(deployed):
    [fault] = deployed(image("CMD npm run a", {"package.json": "{,}"})).unreadable
    assert (fault.site.file, fault.reason) == ("package.json", "not valid JSON")


@pytest.mark.parametrize(
    ("command", "entries"),
    [
        ("/bin/proxy --root /srv/www", ()),
        ("node /srv/shop", ("index.js",)),
        ("pm2-runtime /srv/shop", ("index.js",)),
        ("launch /srv/shop/worker", ("worker/index.js",)),
    ],
)
def test_a_path_leads_to_an_index_file_only_if_it_may_be_its_folder(deployed, command, entries):
    files = {"Procfile": f"web: {command}", "index.js": "", "worker/index.js": ""}
    [service] = deployed(files).services
    assert service.entries == entries


def test_the_log_of_an_included_program_is_a_write(deployed):
    [service] = deployed(
        {
            "Dockerfile": "FROM python\nCOPY . .\nCMD supervisord -c supervisord.conf",
            "supervisord.conf": "[supervisord]\n[include]\nfiles = conf.d/*.conf",
            "conf.d/a.conf": "[program:a]\ncommand=python app.py\nstdout_logfile=/var/log/a.log",
        }
    ).services
    assert "/var/log/a.log" in {each.value for each in service.startup if each.kind == "writes"}
