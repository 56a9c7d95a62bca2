"""Git histories to compare."""

import json

import pytest


class History:
    """A scratch repository whose last commit is the base."""

    def __init__(self, scratch):
        self.scratch = scratch
        scratch.git("init", "-b", "main")

    def edit(self, *lines, **contract):
        self.scratch.code(*lines)
        self.scratch.contract(**contract)

    def commit(self, *lines, **contract):
        self.edit(*lines, **contract)
        self.scratch.commit()

    def report(self, *args):
        outcome = self.scratch.run("diff", "--format", "json", *args)
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    def details(self, *args):
        """Each change as `verdict kind value`, with its detail."""
        changes = self.report(*args)["changes"]
        return {"{verdict} {kind} {value}".format(**each): each["detail"] for each in changes}

    def printed(self, format):
        return self.scratch.run("diff", "--format", format).out

    def verdicts(self, *args):
        return list(self.details(*args))


@pytest.fixture
def history(scratch):
    return History(scratch)
