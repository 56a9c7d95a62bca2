"""pyproject.toml lists packages by hand, since rules/ installs under another name."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_every_folder_of_source_is_a_listed_package():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    setuptools = settings["tool"]["setuptools"]
    on_disk = {
        ".".join((package, *file.parent.relative_to(ROOT / folder).parts))
        for package, folder in setuptools["package-dir"].items()
        for file in (ROOT / folder).rglob("*.py")
    }
    assert sorted(setuptools["packages"]) == sorted(on_disk)
