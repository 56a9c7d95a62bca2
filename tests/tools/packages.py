"""The pinned packages that `corpus` and `bench` read. They are fetched and never run."""

import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

PORTLINT = (sys.executable, "-P", "-m", "portlint")
PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")


class Package(NamedTuple):
    registry: str
    pin: str
    source: str = "."
    """The folder to scan, within what is installed."""


CORPUS = {
    "httpie": Package("pypi", "httpie==3.2.4", "httpie"),
    "gunicorn": Package("pypi", "gunicorn==23.0.0", "gunicorn"),
    "datasette": Package("pypi", "datasette==0.65.1", "datasette"),
    "django": Package("pypi", "django==5.2.7", "django"),
    "mlflow-skinny": Package("pypi", "mlflow-skinny==3.4.0", "mlflow"),
    "huggingface_hub": Package("pypi", "huggingface_hub==0.35.3", "huggingface_hub"),
    "prefect": Package("pypi", "prefect==3.4.22", "prefect"),
    "changedetection.io": Package("pypi", "changedetection.io==0.50.14", "changedetectionio"),
    "kombu": Package("pypi", "kombu==5.5.4", "kombu"),
    "radicale": Package("pypi", "radicale==3.5.7", "radicale"),
    "flower": Package("pypi", "flower==2.0.1", "flower"),
    "certbot": Package("pypi", "certbot==5.0.0", "certbot"),
    "pm2": Package("npm", "pm2@7.0.4"),
    "node-red-runtime": Package("npm", "@node-red/runtime@5.0.7"),
}
"""Those whose findings are on record."""

PACKAGES = CORPUS | {
    "ansible-core": Package("pypi", "ansible-core==2.19.15", "ansible"),
    "airflow-core": Package("pypi", "apache-airflow-core==3.4.1", "airflow"),
    "litellm": Package("pypi", "litellm==1.114.2", "litellm"),
    "celery": Package("pypi", "celery==5.5.3", "celery"),
    "wagtail": Package("pypi", "wagtail==7.1.1", "wagtail"),
    "scrapy": Package("pypi", "scrapy==2.13.3", "scrapy"),
    "streamlit": Package("pypi", "streamlit==1.50.0", "streamlit"),
    "synapse": Package("pypi", "matrix-synapse==1.139.0", "synapse"),
}


@contextmanager
def working_copy(name: str, corpus: Path) -> Iterator[Path]:
    """A package's source, away from this repository's own contract, settings and ignore file."""
    if not (corpus / name).is_dir():
        _install(PACKAGES[name], corpus / name)
    source = corpus / name / PACKAGES[name].source
    with TemporaryDirectory(prefix="portlint-") as scratch:
        ignore = shutil.ignore_patterns("__pycache__", "runtime.contract.json")
        yield shutil.copytree(source, Path(scratch, source.name), symlinks=True, ignore=ignore)


def _install(package: Package, target: Path) -> None:
    print(f"installing {package.pin}", file=sys.stderr)
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent) as scratch:  # so that half an install is not kept
        unpacked = Path(scratch, "package")
        if package.registry == "pypi":
            options = ["--no-deps", "--no-compile", "--only-binary", ":all:", "--target"]
            command = [sys.executable, *PIP, "install", *options, str(unpacked), package.pin]
            subprocess.run(command, check=True)
        else:
            command = ["npm", "pack", "--silent", "--ignore-scripts", package.pin]
            subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
                archive.extractall(scratch, filter="data")
        unpacked.rename(target)
