import pytest

from portlint.project import DiskTree, open_project
from portlint.project.deployment import find_deployment


@pytest.fixture
def deployed(scratch):
    """Writes files beside an `app.py`, and reads the project's deployment."""

    def read(files):
        scratch.code()
        for name, content in files.items():
            scratch.write(name, content)
        return find_deployment(open_project(DiskTree(scratch.folder), scratch.folder))

    return read
