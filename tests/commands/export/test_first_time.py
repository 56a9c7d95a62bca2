"""What an export takes from the image and the env files, so that it works with no edit."""

import re
import subprocess
from pathlib import Path

import pytest
import yaml

import portlint

START = 'CMD ["python", "app.py"]\n'
IMAGE = f"FROM python:3.13\nWORKDIR /srv\nCOPY . .\n{{}}{START}"
STATIC = (
    'STATIC_ROOT = "/srv/built"',
    'INSTALLED_APPS = ["django.contrib.staticfiles", "compressor"]',
)


def targets(service):
    return [each.partition(":")[2] for each in service["volumes"] if isinstance(each, str)]


def pod_of(text):
    return yaml.safe_load(text)["spec"]["template"]["spec"]


def printed_command(text, start):
    return re.search(f"`({start}[^`]*)`", text)[1]


@pytest.mark.parametrize("entry", ["./built/", {"value": "./built/", "dev": True}])
def test_nothing_is_mounted_over_what_only_the_build_writes(scratch, locked, entry):
    scratch.write(
        "Dockerfile", IMAGE.format("RUN django-admin collectstatic && django-admin compress\n")
    )
    scratch.code(STATIC[0].replace("/srv/", ""), STATIC[1])
    scratch.contract(writes=[entry])
    service = locked()
    assert (targets(service), service["tmpfs"], scratch.check()) == ([], ["/tmp"], (0, []))


@pytest.mark.parametrize(
    ("step", "folder"),
    [
        ("RUN django-admin collectstatic", "/srv/built"),
        ("RUN python -m warm --into=cache/models", "/srv/cache"),
        ("COPY --from=busybox /seed /srv/cache/seed", "/srv/cache"),
    ],
)
def test_a_folder_that_the_build_fills_starts_with_its_files(scratch, locked, export, step, folder):
    scratch.write("Dockerfile", IMAGE.format(f"RUN mkdir logs\n{step}\n"))
    scratch.code(*STATIC, "open('cache/a', 'w'); open('logs/a', 'w')")
    service = locked()
    assert (folder in targets(service), "/srv/logs" in service["tmpfs"]) == (True, True)
    seeded = {each["command"][-1] for each in pod_of(export("kubernetes"))["initContainers"]}
    assert seeded == {"/srv/built", folder}


@pytest.mark.parametrize(("step", "seeded"), [("RUN npm run build\n", ["/srv/pages"]), ("", [])])
def test_a_claim_among_the_code_hides_nothing_that_a_build_may_make(
    scratch, locked, export, step, seeded
):
    scratch.write("Dockerfile", IMAGE.format(step))
    scratch.code("open('pages/a', 'w'); open('/data/a', 'w')")
    locked()
    assert [
        c["command"][-1] for c in pod_of(export("kubernetes")).get("initContainers", ())
    ] == seeded


def test_a_folder_that_a_run_left_is_not_taken_for_the_images(scratch, locked):
    scratch.write("Dockerfile", IMAGE.format("RUN useradd app && chown -R app /srv\nUSER app\n"))
    scratch.code("open('uploads/a', 'w')")
    Path("uploads").mkdir()
    assert "-R app /srv/uploads`" in locked()["notes"]


def test_a_volume_is_filled_only_once(scratch, locked, export, tmp_path):
    scratch.write("Dockerfile", IMAGE.format("RUN cp /seed data/a\n"))
    scratch.code("open('data/a', 'w')")
    locked()
    shell, option, script, _ = pod_of(export("kubernetes"))["initContainers"][0]["command"]
    (volume := tmp_path / "volume" / "lost+found").mkdir(parents=True)
    for text in ("first", "second"):
        image = scratch.write("../image/.a", text).parent
        subprocess.run(
            [shell, option, script.replace("/mnt", str(volume.parent)), image], check=True
        )
    assert (volume.parent / ".a").read_text() == "first"


@pytest.mark.parametrize(
    ("base", "folder", "is_assumed"),
    [
        ("python:3.13", "/logs", False),
        ("oven/bun:1", "/home/bun/app/logs", False),
        ("ours", "/logs", True),
    ],
)
def test_an_image_with_no_workdir(scratch, locked, base, folder, is_assumed):
    scratch.write("Dockerfile", f"FROM {base}\nCOPY app.py ./\n{START}")
    scratch.code("open('logs/run.log', 'a')")
    service = locked()
    assert (folder in service["tmpfs"], "Assumed" in service["notes"]) == (True, is_assumed)


@pytest.mark.parametrize(
    ("steps", "homes"),
    [
        ("", ["/root"]),
        ("RUN useradd -m -u 1000 -g staff app\nUSER 1000\n", ["/home/app"]),
        ("RUN adduser --home /var/app app\nUSER app:app\n", ["/var/app"]),
        ("USER 1000\n", []),
        ('RUN useradd -m app\nENTRYPOINT ["gosu", "app"]\n', ["/home/app", "/root"]),
        ('RUN useradd -m app\nENTRYPOINT ["chpst", "-u", "app"]\n', ["/home/app", "/root"]),
    ],
)
def test_the_home_folder_comes_from_the_image(scratch, locked, steps, homes):
    scratch.write("Dockerfile", IMAGE.format(steps))
    scratch.code("open(os.path.expanduser('~/.cache/shop/a'), 'w')")
    service = locked()
    assert {*service["tmpfs"]} == {"/tmp", *(f"{each}/.cache/shop" for each in homes)}
    assert service.get("read_only", False) == bool(homes)


def test_a_file_that_the_image_leaves_out_is_in_no_mounts_way(scratch, locked):
    scratch.write("Dockerfile", IMAGE.format(""))
    scratch.write(".dockerignore", "media\n")
    scratch.write("media/sample.png")
    scratch.code("open('media/a', 'w')")
    assert targets(locked()) == ["/srv/media"]


@pytest.mark.parametrize(
    ("steps", "is_roots"), [("", True), ("RUN mkdir data && chown app data\n", False)]
)
def test_a_new_volume_is_given_to_the_user(scratch, locked, export, steps, is_roots):
    scratch.write("Dockerfile", IMAGE.format(f"RUN useradd app\n{steps}USER app\n"))
    scratch.code("open('data/a', 'w')")
    assert ("--entrypoint chown project -R app /srv/data`" in locked()["notes"]) == is_roots
    (step, *_) = (pod := pod_of(export("kubernetes")))["initContainers"]
    assert (step["command"][-1], step["securityContext"]["runAsUser"]) == ("app", 0)
    assert step["volumeMounts"] == [
        {"name": "project-srv-data", "mountPath": "/mnt/project-srv-data"}
    ]
    assert "securityContext" not in pod


def test_an_image_with_no_shell_gets_its_claims_by_a_group(scratch, locked, export):
    base = "gcr.io/distroless/python3-debian12"
    last = IMAGE.format("USER 1000\n").replace("python:3.13", base)
    scratch.write("Dockerfile", f"FROM python:3.13\nRUN pip install flask\n{last}")
    scratch.code("open('data/a', 'w')")
    locked()
    pod = pod_of(export("kubernetes"))
    assert ("initContainers" in pod, "fsGroup" in pod["securityContext"]) == (False, True)


@pytest.mark.parametrize("given", [("--set", "app.data=/data"), ("--env-file", "prod.env")])
def test_a_place_that_is_asked_for_can_be_given(scratch, locked, given):
    scratch.write("prod.env")
    scratch.code()
    scratch.contract(writes=[{"value": "${app.data}/", "external": True, "reason": "WSGI"}])
    assert "--set app.data=PATH" in locked()["notes"]
    assert locked(*given)["read_only"]


def test_mount_points_are_made_in_source_that_is_mounted_read_only(scratch, locked, export):
    scratch.write("Dockerfile", IMAGE.format(""))
    scratch.write("compose.yaml", "services:\n  web:\n    build: .\n    volumes: ['.:/srv:ro']\n")
    scratch.code("open('cache/my pages/a', 'w')")
    assert locked()["tmpfs"] == ["/srv/cache/my pages", "/tmp"]
    subprocess.run(printed_command(export("compose"), "mkdir"), shell=True, check=True)
    assert Path("cache/my pages").is_dir()


@pytest.mark.parametrize(("mount", "is_open"), [(".:/srv", True), (".:/srv:ro", False)])
def test_source_that_stays_mounted_writable_is_an_alarm(scratch, locked, mount, is_open):
    scratch.write("Dockerfile", IMAGE.format(""))
    scratch.write("compose.yaml", f"services:\n  web:\n    build: .\n    volumes: ['{mount}']\n")
    scratch.code("open('data/a', 'w')")
    assert ("NOT READ-ONLY: compose.yaml:4 mounts the source" in locked()["notes"]) == is_open


def test_a_long_command_can_be_pasted(scratch, locked, export):
    scratch.code("open('app.log', 'a')")
    locked()
    text = export("compose", "--name", "a-service-with-a-long-name")
    subprocess.run(printed_command(text, "mkdir"), shell=True, check=True)
    assert Path("a-service-with-a-long-name-files/app.log").is_file()


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("app.py", "import os; os.replace('{0}in/a', '{0}done/a')"),
        ("app.py", "from pathlib import Path; Path('{0}in/a').rename('{0}done/a')"),
        ("app.js", "require('fs').renameSync('{0}in/a', '{0}done/a')"),
    ],
)
@pytest.mark.parametrize("folder", ["", "spool/"])
def test_folders_that_a_file_moves_between_share_a_mount(scratch, locked, file, line, folder):
    scratch.write(file, line.format(folder))
    service = locked()
    assert targets(service) == (["/app/spool"] if folder else ["/app/done", "/app/in"])
    assert (f"NOT MOVABLE: `{file}:1`" in service["notes"]) == (not folder)


def test_a_move_that_falls_back_to_copying_needs_no_shared_mount(scratch, locked):
    scratch.code("import shutil; shutil.move('in/a', 'done/a')")
    assert "NOT" not in locked()["notes"]


@pytest.mark.parametrize(
    ("line", "is_rotated"),
    [
        ("import logging.handlers as h; h.RotatingFileHandler('{}')", True),
        ("import logging; logging.FileHandler('{}')", False),
        ("H = {{'class': 'logging.handlers.TimedRotatingFileHandler', 'filename': '{}'}}", True),
        ("from loguru import logger; logger.add('{}', rotation='1 day')", True),
        ("from loguru import logger; logger.add('{}')", False),
    ],
)
@pytest.mark.parametrize("path", ["app.log", "logs/app.log"])
def test_a_rotated_log_needs_a_folder(scratch, locked, line, is_rotated, path):
    scratch.code(line.format(path))
    service = locked()
    assert ("/app/logs" in service["tmpfs"]) == ("/" in path)
    assert ("NOT WRITABLE" in service["notes"]) == (is_rotated and "/" not in path)


@pytest.mark.parametrize(
    ("limit", "is_rotated"), [("", True), ("stdout_logfile_maxbytes=0", False)]
)
def test_supervisord_rotates_its_logs(scratch, locked, limit, is_rotated):
    scratch.write("Dockerfile", IMAGE.format("") + 'CMD ["supervisord", "-c", "s.conf"]\n')
    own = "[supervisord]\nlogfile=/dev/null\npidfile=/tmp/s.pid\n"
    scratch.write(
        "s.conf", f"{own}[program:w]\ncommand=python app.py\nstdout_logfile=w.log\n{limit}"
    )
    scratch.code()
    assert ("rotates `./w.log`" in locked()["notes"]) == is_rotated


def test_the_node_script_warns_of_what_node_denies(service, export):
    assert "denies `fsync`" in export("node")


@pytest.fixture
def configured(scratch):
    scratch.write("Dockerfile", IMAGE.format(""))
    scratch.code(
        "open(os.environ['DATA'] + '/a', 'w'); os.environ['API_KEY']",
        "urllib.request.urlopen(os.environ['PEER_URL']); urllib.request.urlopen(os.getenv('HOOK'))",
    )
    values = "DATA=/data", "API_KEY=hunter2", "PEER_URL=https://ana:hunter2@peer.example.org:8443/x"
    scratch.write("prod.env", "\n".join([*values, "UNREAD=hunter2"]))
    assert scratch.run("init").status == 0


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("compose", "- project-data:/data\n    env_file:\n    - prod.env\n"),
        ("kubernetes", "mountPath: /data"),
        ("systemd", "ReadWritePaths=-/data"),
        (
            "cilium",
            "- matchName: peer.example.org\n    toPorts:\n    - ports:\n      - port: '8443'",
        ),
        ("deno", "--allow-net=peer.example.org"),
    ],
)
def test_an_env_file_gives_hosts_and_paths_and_no_secret(configured, export, target, expected):
    text = export(target, "--env-file", "prod.env")
    assert (expected in text, "hunter2" in text) == (True, False)
    assert ("no env file has them: `HOOK`" in text) == (target in ("cilium", "deno"))


@pytest.mark.parametrize(
    ("target", "expected"), [("systemd", "-/srv/own"), ("cilium", "serviceName: db")]
)
def test_the_compose_file_gives_them_to_every_target(scratch, configured, export, target, expected):
    values = {"DATA": "/srv/own", "PEER_URL": "http://db:8123", "HOOK": "http://db:8123/"}
    scratch.write(
        "compose.yaml", yaml.dump({"services": {"web": {"build": ".", "environment": values}}})
    )
    assert expected in export(target)


def test_an_env_file_does_not_move_the_services_data(scratch, configured, export):
    own = {"build": ".", "volumes": ["kept:/srv/own"]}
    own["environment"] = {"DATA": "/srv/own", "API_KEY": "example"}
    scratch.write("compose.yaml", yaml.dump({"services": {"web": own}}))
    text = export("compose", "--env-file", "prod.env")
    assert ("/data" in text, "overrules the env file's `DATA`, `API_KEY`" in text) == (False, True)


def test_a_secret_that_is_taken_for_a_host_is_not_written(scratch):
    scratch.code("urllib.request.urlopen(os.environ['API_KEY'])")
    scratch.contract(env=["API_KEY"])
    scratch.write("prod.env", "API_KEY=hunter2")
    outcome = scratch.run("export", "cilium", "--env-file", "prod.env", "--allow-unknown")
    assert (outcome.status, "hunter2" in outcome.out + outcome.err) == (0, False)


def test_a_missing_env_file_is_named(service):
    outcome = service.run("export", "compose", "--env-file", "gone.env")
    assert (outcome.status, "cannot read gone.env" in outcome.err) == (2, True)


def test_a_volume_that_is_left_behind_is_an_alarm(scratch, locked, export):
    scratch.write("Dockerfile", IMAGE.format("VOLUME /data\n"))
    scratch.code()
    locked()
    assert "NOT KEPT: `/data`" in export("kubernetes")


def test_the_other_services_of_the_project_are_named(scratch, locked):
    scratch.write("Dockerfile", IMAGE.format(""))
    scratch.write("compose.yaml", "services:\n  web: {build: .}\n  worker: {build: .}\n")
    scratch.code()
    assert "`worker`, which also run this code" in locked()["notes"]


def test_a_file_that_a_helper_writes_and_then_replaces(scratch, locked):
    scratch.code("def save(p): open(p, 'a'); os.replace('/tmp/new', p)", "save('app.log')")
    assert "renames or rotates `./app.log`" in locked()["notes"]


def test_a_log_is_not_rotated_from_one_of_its_possible_places_to_another(scratch, locked):
    scratch.code(
        "import logging.handlers as h",
        "h.RotatingFileHandler('/data/a.log' if sys.argv[1:] else '/config/a.log')",
    )
    service = locked()
    assert (service["tmpfs"], "NOT" in service["notes"]) == (["/config", "/data", "/tmp"], False)


@pytest.mark.parametrize("folder", ["os.path.dirname(__file__)", "'/srv/shop'", "'/etc'"])
def test_no_file_is_mounted_over_a_folder(scratch, locked, folder):
    scratch.write("Dockerfile", IMAGE.format(""))
    scratch.write("shop/views.py")
    scratch.code(f"import shutil; shutil.copy(sys.argv[1], {folder})")
    scratch.contract(writes=["./", "/srv/shop", "/etc"])
    service = locked()
    assert (service["volumes"], "NOT CREATED" in service["notes"]) == ([], False)


@pytest.mark.parametrize("file", ["/var/app.log", "/var/state", "/home/notes.txt"])
def test_no_folder_is_mounted_over_a_file_in_a_system_folder(scratch, locked, file):
    scratch.code(f"open('{file}', 'a')")
    scratch.contract(writes=[file])
    service = locked()
    assert (service["volumes"], service["tmpfs"]) == ([], ["/tmp"])
    assert "NOT READ-ONLY" in service["notes"]


def test_no_folder_is_mounted_in_a_databases_place(scratch, locked):
    scratch.code(
        "import sqlite3; path = 'app.db'",
        "if os.path.isdir(path): path += '/app.db'",
        "sqlite3.connect(path); open(os.path.dirname(path) + '/app.log', 'a')",
    )
    assert "/app/app.db" not in str(locked()["volumes"] + locked()["tmpfs"])


@pytest.mark.parametrize("marks", [{}, {"reason": "the key"}, {"persistent": True}])
def test_a_write_that_may_never_run_does_not_stop_the_start(scratch, locked, export, marks):
    scratch.code("os.path.exists('.key') or open('.key', 'w')")
    scratch.contract(writes=[{"value": "./.key", **marks}])
    service, is_mounted = locked(), bool(marks)
    assert ("/app/.key" in str(service["volumes"])) == is_mounted
    assert ("initContainers" in pod_of(export("kubernetes"))) == is_mounted
    assert ("NOT CREATED" in service["notes"]) == is_mounted
    assert ("NOT WRITABLE: `/app/.key` (app.py:2)" in service["notes"]) != is_mounted


@pytest.mark.parametrize(
    ("test", "values", "is_written"),
    [
        ("'DB' not in os.environ", "DB=postgres://db", False),
        ("'DB' not in os.environ", "", True),
        ("'DB' in os.environ", "DB=", True),
        ("not os.getenv('DB')", "DB=postgres://db", False),
        ("not os.getenv('DB')", "DB=false", True),
        ("os.getenv('DB')", "", False),
        ("os.getenv('DB', 'on')", "", True),
        ("not os.getenv('DB', '0')", "", True),
        ("os.getenv('DB', 'pg') == 'lite'", "", False),
        ("os.getenv('DB', 'lite') == 'lite'", "", True),
        ("os.getenv('DB', 'lite') == 'lite'", "DB=pg", False),
        ("os.getenv('DB') != 'pg'", "DB=pg", False),
        ("os.getenv('DB') != 'pg'", "DB=lite", True),
        ("os.getenv('DB', '').lower() == 'lite'", "DB=LITE", True),
        ("os.getenv('DB') == 'lite' or sys.argv[1:]", "DB=pg", True),
        ("os.getenv('DB', sys.argv[1]) == 'lite'", "", True),
        ("os.getenv('DB', 'pg') == 'lite'", None, True),
    ],
)
def test_a_write_that_the_env_file_rules_out_is_no_alarm(scratch, locked, test, values, is_written):
    scratch.code("import sqlite3", f"if {test}: sqlite3.connect('app.db')")
    scratch.write("prod.env", values or "")
    notes = locked(*(["--env-file", "prod.env"] if values is not None else []))["notes"]
    assert ("NOT WRITABLE" in notes, "going by `DB`" in notes) == (is_written, not is_written)


@pytest.mark.parametrize(
    "test", ["os.getenv('API_KEY', 'hunter2')", "os.getenv('API_KEY') == 'hunter2'"]
)
def test_no_condition_holds_a_secret(scratch, test):
    scratch.code(f"if {test}: open('a.log', 'w')")
    writes = [each for each in portlint.scan().projects[0].findings if each.kind == "writes"]
    assert writes and "hunter2" not in repr(writes)


def test_a_variable_that_is_said_to_be_unset_has_its_default(scratch, locked):
    scratch.code("import sqlite3", "if os.getenv('DB', 'lite') == 'lite': sqlite3.connect('a.db')")
    scratch.write("prod.env", "DB=pg")
    assert "NOT WRITABLE" in locked("--env-file", "prod.env", "--set", "DB=")["notes"]


def test_one_use_that_is_not_ruled_out_keeps_the_alarm(scratch, locked):
    scratch.code(
        "import sqlite3", "if os.getenv('DB'): sqlite3.connect('a.db')", "sqlite3.connect('a.db')"
    )
    scratch.write("prod.env")
    assert "NOT WRITABLE" in locked("--env-file", "prod.env")["notes"]


@pytest.mark.parametrize("given", ["environment: {DB: lite}", "environment: [DB]"])
def test_the_services_own_value_may_lead_to_the_write(scratch, locked, given):
    scratch.write("Dockerfile", IMAGE.format(""))
    scratch.write("compose.yaml", f"services:\n  web:\n    build: .\n    {given}\n")
    scratch.code("import sqlite3", "if os.getenv('DB') == 'lite': sqlite3.connect('a.db')")
    scratch.write("prod.env", "DB=pg")
    assert "NOT WRITABLE" in locked("--env-file", "prod.env")["notes"]


def test_each_volume_says_what_it_is_for(scratch, locked):
    scratch.write("Dockerfile", IMAGE.format(""))
    scratch.code("open('uploads/a', 'w')")
    external = ({"value": v, "external": True, "reason": "x"} for v in ("/data/", "~/.gunicorn/"))
    scratch.contract(writes=["./uploads/", *external])
    service = locked()
    assert "`/data` (the entry /data), `/srv/uploads` (app.py:2)." in service["notes"]
    assert service["tmpfs"] == ["/root/.gunicorn", "/tmp"]


@pytest.mark.parametrize("target", ["compose", "kubernetes"])
@pytest.mark.parametrize("has_service", [True, False])
def test_exporting_again_changes_nothing(scratch, locked, export, target, has_service):
    scratch.write("Dockerfile", IMAGE.format("RUN useradd app\nUSER app\n"))
    if has_service:
        scratch.write("compose.yaml", "services:\n  web: {build: .}\n")
    scratch.code("open('/reports/a.txt', 'w')")
    locked()
    export(target, "-o", (file := f"{target}.locked.yaml"))
    assert "Prepare" in (first := Path(file).read_text())
    export(target, "-o", file)
    assert Path(file).read_text() == first
