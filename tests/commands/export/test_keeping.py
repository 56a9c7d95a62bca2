"""An export keeps every mount, claim and protection that the deployment already has."""

import json
from copy import deepcopy

import pytest
import yaml
from commands.export.tools import needs, run

DOCKERFILE = 'FROM python\nWORKDIR /srv\nCOPY . .\nCMD ["python", "app.py"]\n'
UNPLACED = "open(os.environ['OUT'] + '/a', 'w')"
CONTAINER = {"name": "web", "image": "project", "command": ["python", "app.py"]}
MOUNTED = CONTAINER | {"volumeMounts": [{"name": "d", "mountPath": "/data", "subPath": "web"}]}
CLAIM = {"persistentVolumeClaim": {"claimName": "mine"}}


@pytest.fixture
def project(scratch):
    def write(files, *lines):
        scratch.write("Dockerfile", DOCKERFILE)
        scratch.code("open('/data/a/b', 'w')", *lines)
        for name, content in files.items():
            scratch.write(name, content if isinstance(content, str) else yaml.safe_dump(content))
        assert scratch.run("init").status == 0

    return write


def compose(**keys):
    return {"services": {"web": {"build": "."} | keys}, "volumes": {"store": {"external": True}}}


def merged(*files):
    options = (word for file in files for word in ("-f", file))
    done = run("docker-compose", *options, "config", "--format", "json")
    return json.loads(done.stdout)["services"]["web"]


def long_form(**keys):
    return {"volumes": [{"target": "/data"} | keys]}


@needs("docker-compose")
@pytest.mark.parametrize(
    "keys",
    [
        {"volumes": ["./d:/data:Z"]},
        {"volumes": ["store:/data/:nocopy"]},
        {"volumes": ["store:/data:ro"]},
        {"volumes": ["/data"]},
        {"volumes": ["./d:/data/a"]},
        {"volumes": ["./b:/data/a/b"]},
        {"tmpfs": ["/tmp:size=1m", "/data:noexec"]},
        {"volumes": ["store:/tmp", "store:/data"]},
        long_form(type="volume", source="store", volume={"subpath": "web"}),
        long_form(type="bind", source="./d", bind={"propagation": "rslave"}),
        long_form(type="tmpfs", tmpfs={"size": 1000}),
    ],
    ids=str,
)
def test_compose_adds_only_what_is_new(project, export, keys):
    project({"compose.yaml": compose(**keys)})
    export("compose", "-o", "../locked.yaml")
    before, after = merged("compose.yaml"), merged("compose.yaml", "../locked.yaml")
    assert after.pop("read_only")
    assert set(after.pop("tmpfs", ())) - {"/tmp:mode=1777"} == set(before.pop("tmpfs", ()))
    assert {key: after[key] for key in after if key != "x-variables"} == before


@needs("docker-compose")
def test_compose_keeps_the_mounts_and_image_of_another_override(scratch, project, export):
    production = {
        "services": {"web": {"build": ".", "image": "acme/web:2", "volumes": ["store:/data"]}}
    }
    project({"compose.yaml": compose(image="acme/web:1"), "compose.prod.yaml": production})
    assert "unless `compose.prod.yaml` is used" in export("compose")
    export("compose", "-o", "../locked.yaml")
    web = merged("compose.yaml", "compose.prod.yaml", "../locked.yaml")
    assert (web["image"], [each["source"] for each in web["volumes"]]) == ("acme/web:2", ["store"])


@pytest.mark.parametrize("target", ["compose", "kubernetes"])
@pytest.mark.parametrize("has_own", [True, False])
def test_an_export_in_the_repository_does_not_change_the_next(
    scratch, project, export, target, has_own
):
    project({"compose.yaml": compose(), "k8s/web.yaml": workload("Deployment")} if has_own else {})
    file = scratch.folder / f"{target}.locked.yaml"
    export(target, "-o", file.name)
    first = yaml.safe_load(file.read_text())
    export(target, "-o", file.name)
    assert "-data-a" in str(first)
    assert yaml.safe_load(file.read_text()) == first


@needs("docker-compose")
def test_a_lock_outlasts_a_write_with_no_known_place(scratch, project, export):
    unit = "[Service]\nExecStart=/usr/bin/python3 /srv/app.py\nProtectSystem=strict\n"
    project({"compose.yaml": compose(read_only=True), "web.service": unit}, UNPLACED)
    assert "says NOT WRITABLE" in scratch.run("export", "compose", "-o", "../locked.yaml").err
    assert merged("compose.yaml", "../locked.yaml")["read_only"]
    assert "ProtectSystem=strict" in export("systemd")
    assert "readOnlyRootFilesystem: true" in export("kubernetes")


def test_a_drop_in_writes_no_weaker_setting(project, export):
    settings = "ProtectSystem=full\nPrivateTmp=disconnected\nReadOnlyPaths=/data\n"
    project({"web.service": f"[Service]\nExecStart=/bin/python3 /srv/app.py\n{settings}"}, UNPLACED)
    lines = [line for line in export("systemd").splitlines() if not line.startswith("#")]
    assert lines == ["[Service]", "PassEnvironment=OUT"]


@pytest.mark.parametrize(
    ("settings", "is_opened"),
    [
        ("ProtectHome=yes", False),
        ("ProtectHome=read-only", False),
        ("InaccessiblePaths=-/home/shop", False),
        ("BindReadOnlyPaths=/mnt/shop:/home/shop:rbind", False),
        ("BindReadOnlyPaths=/home/shop:/mnt/shop", True),
        ("ProtectHome=yes\nProtectHome=no", True),
    ],
)
def test_a_drop_in_opens_no_path_that_the_unit_protects(project, export, settings, is_opened):
    unit = f"[Service]\nExecStart=/bin/python3 /srv/app.py\n{settings}\n"
    project({"web.service": unit}, "open('/home/shop/out/a', 'w')")
    text = export("systemd")
    assert ("ReadWritePaths=-/home" in text, "NOT WRITABLE" in text) == (is_opened, not is_opened)


def test_a_drop_in_in_the_repository_does_not_change_the_next(project, export):
    project({"web.service": "[Service]\nExecStart=/bin/python3 /srv/app.py\n"})
    export("systemd", "-o", "web.service.d/portlint.conf")
    assert {"PrivateTmp=yes", "ReadWritePaths=-/data/a"} <= {*export("systemd").splitlines()}


def test_a_drop_in_does_not_empty_a_lasting_temporary_folder(scratch, export):
    scratch.code("import sqlite3; sqlite3.connect('/var/tmp/shop/a.db')")
    scratch.run("init")
    text = export("systemd")
    assert ("PrivateTmp" in text, "ReadWritePaths=-/var/tmp/shop" in text) == (False, True)


def workload(kind, container=CONTAINER, **pod):
    pod |= {"containers": [container, {"name": "proxy", "image": "nginx"}]}
    labels = {"app.kubernetes.io/name": "web"}
    spec = {"template": {"metadata": {"labels": labels}, "spec": pod}}
    if kind == "Pod":
        version, spec = "v1", pod
    elif kind == "CronJob":
        version, spec = "batch/v1", {"schedule": "@daily", "jobTemplate": {"spec": spec}}
    elif kind == "Job":
        version = "batch/v1"
    else:
        version, spec = "apps/v1", spec | {"selector": {"matchLabels": dict(labels)}}
    metadata = {"name": "shop", "namespace": "live"}
    return deepcopy({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec})


def without_the_lock(manifest):
    """Takes out what an export adds to a workload whose writes all have a mount."""
    spec = manifest["spec"].get("jobTemplate", manifest)["spec"]
    pod = spec.get("template", manifest)["spec"]
    container = pod["containers"][0]
    assert container["securityContext"].pop("readOnlyRootFilesystem")
    assert container["volumeMounts"].pop()["mountPath"] == "/tmp"
    assert pod["volumes"].pop()["emptyDir"] == {}
    return manifest


@pytest.mark.parametrize(
    ("kind", "volume"),
    [
        ("Deployment", CLAIM),
        ("Deployment", {"emptyDir": {"sizeLimit": "1Gi"}}),
        ("Deployment", {"configMap": {"name": "data", "defaultMode": 0o400}}),
        ("DaemonSet", {"hostPath": {"path": "/mnt"}}),
        ("Job", {"csi": {"driver": "files"}}),
        ("CronJob", {"nfs": {"server": "files", "path": "/"}}),
        ("Pod", {"iscsi": {"targetPortal": "disks", "iqn": "a", "lun": 0}}),
        ("StatefulSet", None),
    ],
    ids=str,
)
def test_kubernetes_adds_to_the_workload_as_it_is(project, export, kind, volume):
    guarded = MOUNTED | {"securityContext": {"capabilities": {"drop": ["ALL"]}}}
    volumes = [{"name": "d"} | volume] if volume else []
    own = workload(kind, guarded, volumes=volumes, securityContext={"runAsNonRoot": True})
    if not volume:
        own["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "d"}}]
    other = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "shop"}}
    project({"k8s/web.yaml": yaml.safe_dump_all([other, own])})
    text = export("kubernetes")
    assert without_the_lock(yaml.safe_load(text)) == own
    assert ("lost at each start" in text) == ("emptyDir" in (volume or ()))
    assert ("NOT WRITABLE" in text) == ("configMap" in (volume or ()))


@needs("kubernetes-validate")
def test_a_locked_workload_is_valid_and_can_stand_for_the_original(scratch, project, export):
    own = workload("Deployment", MOUNTED, volumes=[{"name": "d"} | CLAIM])
    project({"k8s/web.yaml": own}, "open('uploads/a', 'w'); open('a.log', 'a'); open('key', 'x')")
    export("kubernetes", "-o", "../locked.yaml")
    assert "passed" in run("kubernetes-validate", "--strict", "../locked.yaml").stdout
    locked = (scratch.folder / "../locked.yaml").read_text()
    scratch.write("k8s/web.yaml", locked)
    assert yaml.safe_load(export("kubernetes")) == yaml.safe_load(locked)


def test_cilium_selects_the_pods_of_the_workload(project, export):
    project({"k8s/web.yaml": workload("Deployment")})
    policy = yaml.safe_load(export("cilium"))
    assert policy["metadata"]["namespace"] == "live"
    assert policy["spec"]["endpointSelector"] == {"matchLabels": {"app.kubernetes.io/name": "web"}}


def test_a_workload_s_credentials_are_not_copied(scratch, project, export):
    values = {"API_TOKEN": "hunter2", "DB": "pg://ana:hunter2@db", "MODE": "fast"}
    values["CACHE"] = "redis://ana:$(API_TOKEN)@cache"
    container = CONTAINER | {"env": [{"name": name, "value": values[name]} for name in values]}
    project({"k8s/web.yaml": workload("Deployment", container)})
    text = export("kubernetes")
    assert [each in text for each in values.values()] == [False, False, True, True]
    assert "NOT KEPT: the values of `API_TOKEN`, `DB`" in text
    container["args"] = ["--password=hunter2"]
    scratch.write("k8s/web.yaml", yaml.safe_dump(workload("Deployment", container)))
    status, out, err = scratch.run("export", "kubernetes")
    assert (status, "hunter2" in out + err) == (2, False)


def probe(name, value):
    return {"httpGet": {"port": 80, "httpHeaders": [{"name": name, "value": value}]}}


@pytest.mark.parametrize(
    ("keys", "status"),
    [
        ({"livenessProbe": probe("Authorization", "Bearer hunter2")}, 2),
        ({"readinessProbe": {"exec": {"command": ["curl", "http://ana:hunter2@localhost"]}}}, 2),
        ({"lifecycle": {"preStop": {"exec": {"command": ["drain", "--token=hunter2"]}}}}, 2),
        ({"livenessProbe": probe("Host", "shop.invalid")}, 0),
    ],
)
def test_a_credential_in_a_probe_or_hook_is_not_copied(scratch, project, keys, status):
    project({"k8s/web.yaml": workload("Deployment", CONTAINER | keys)})
    outcome = scratch.run("export", "kubernetes")
    assert (outcome.status, "hunter2" in outcome.out + outcome.err) == (status, False)


def test_a_claim_in_a_hidden_folder_of_manifests_is_kept(project, export):
    project({".k8s/web.yaml": workload("Deployment", MOUNTED, volumes=[{"name": "d"} | CLAIM])})
    text = export("kubernetes")
    assert ("claimName: mine" in text, text.count("claimName")) == (True, 1)


def test_a_path_that_compose_sets_reaches_kubernetes(project, export):
    own = compose(environment={"UPLOADS": "/files"}, volumes=["store:/files"])
    project({"compose.yaml": own}, "open(os.getenv('UPLOADS', 'uploads') + '/a', 'w')")
    pod = yaml.safe_load(export("kubernetes"))["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    assert container["env"] == [{"name": "UPLOADS", "value": "/files"}]
    assert [each["mountPath"] for each in container["volumeMounts"]] == [
        "/data/a",
        "/files",
        "/tmp",
    ]
    assert ["emptyDir" in each for each in pod["volumes"]] == [False, False, True]


OTHER_IMAGE = {"services": {"web": {"image": "acme/other", "volumes": ["./d:/data"]}}}
STRANGERS = [{"name": "web", "image": "acme/shop"}, {"name": "agent", "image": "acme/agent"}]
NAMESAKE = {
    "kind": "Deployment",
    "metadata": {"name": "project"},
    "spec": {"template": {"spec": {"containers": STRANGERS, "volumes": [{"name": "d"} | CLAIM]}}},
}
CHART = {"chart/Chart.yaml": "name: project\n"}
PATCH = "patches: [{patch: '[{op: add, path: /spec/template/spec/volumes/-, value: {}}]'}]\n"


@pytest.mark.parametrize(
    ("target", "files"),
    [
        ("compose", {"compose.yaml": compose(volumes_from=["other"])}),
        ("compose", {"compose.yaml": compose(volumes=["store:${PLACE}"])}),
        ("compose", {"compose.yaml": compose(), "compose.prod.yaml": OTHER_IMAGE}),
        ("kubernetes", {"k8s/web.yaml": workload("Job"), "k8s/kustomization.yaml": PATCH}),
        ("kubernetes", {"k8s/web.yaml": NAMESAKE}),
        ("kubernetes", CHART | {"chart/templates/web.yaml": workload("Job")}),
        ("kubernetes", CHART | {"chart/templates/web.yaml": '{{ include "common.all" . }}\n'}),
    ],
)
def test_mounts_that_are_not_known_are_not_overridden(scratch, project, export, target, files):
    project(files)
    status, out, err = scratch.run("export", target)
    assert (status, out, "could replace a mount" in err) == (2, "", True)
    assert "NOT KEPT" in export(target, "--allow-unknown")


def test_an_export_is_not_written_over_the_file_that_it_builds_on(scratch, project):
    project({"compose.yaml": compose()})
    assert scratch.run("export", "compose", "-o", "./compose.yaml").status == 2
    assert yaml.safe_load((scratch.folder / "compose.yaml").read_text()) == compose()


@pytest.mark.parametrize("mark", ["link", "dev"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_plain_host_outweighs_its_marked_twin(scratch, export, mark, order):
    scratch.code("urllib.request.urlopen('https://api.shop.invalid')")
    scratch.contract(hosts=["api.shop.invalid", {"value": "api.shop.invalid", mark: True}][::order])
    text = export("cilium")
    assert ("matchName: api.shop.invalid" in text, "`api.shop.invalid`" in text) == (True, False)


@pytest.mark.parametrize("twin", ["/data/", {"value": "/data/", "persistent": True}])
@pytest.mark.parametrize("order", [1, -1])
def test_a_folder_starts_empty_only_if_all_its_entries_agree(scratch, export, twin, order):
    scratch.code("open('/data/a', 'w')")
    scratch.contract(writes=[twin, {"value": "/data/", "persistent": False}][::order])
    assert "claimName: project-data" in export("kubernetes")


GUARDED = """\
if "GUARDED" in os.environ:
    os.environ["GUARDED"], os.environ["IN_A_BRANCH"]
try:
    os.environ["CAUGHT"]
except Exception:
    pass
os.environ["SURE"]"""


def test_only_a_read_that_is_sure_to_run_makes_a_variable_required(scratch, export):
    scratch.code(GUARDED)
    scratch.run("init")
    assert [line for line in export("dotenv").splitlines() if line[:1].isupper()] == ["SURE="]
    [container] = yaml.safe_load(export("kubernetes"))["spec"]["template"]["spec"]["containers"]
    keys = [each["valueFrom"]["configMapKeyRef"] for each in container["env"]]
    assert [each["key"] for each in keys if not each["optional"]] == ["SURE"]
