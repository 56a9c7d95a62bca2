import pytest


@pytest.fixture
def project(scratch):
    """Writes files, and a contract whose clock and randomness have these providers."""

    def write(files, clock="app/clock.py", random=None):
        for name, text in files.items():
            scratch.write(name, text)
        listed = {"clock": clock, "random": random}
        scratch.contract(
            **{k: {"mode": "injected", "providers": v.split()} for k, v in listed.items() if v}
        )

    return write


@pytest.fixture
def fixed(scratch):
    """Runs --fix, and gives the changed files and the summary. A second run must do nothing."""

    def contents():
        files = (p for p in scratch.folder.rglob("*") if p.is_file() and ".git" not in p.parts)
        return {p.relative_to(scratch.folder).as_posix(): p.read_bytes() for p in files}

    def run(*args):
        before = contents()
        outcome = scratch.run("check", "--fix", *args)
        assert outcome.status in (0, 1), outcome.err
        after = contents()
        assert scratch.run("check", "--fix", *args).status == outcome.status
        assert contents() == after
        changed = {name: data for name, data in after.items() if before.get(name) != data}
        return {name: data.decode("latin-1") for name, data in changed.items()}, outcome.err

    return run
