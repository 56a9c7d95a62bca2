"""A directive on a wrapper's own read or write speaks for its callers' unknown values only."""

CALLS = ("from helpers import save", "save(os.ttyname(0))", "save(os.ttyname(1))", 'save("out/a")')


def project(scratch, comment, **contract):
    scratch.write("helpers.py", f'def save(path):\n    open(path, "w")  {comment}\n')
    scratch.code(*CALLS)
    scratch.contract(**contract)


def test_without_one_each_caller_is_reported(scratch):
    project(scratch, "", writes=["./out/"])
    assert scratch.check() == (0, ["warning fs.dynamic *"] * 2)


def test_allow_explains_every_caller(scratch):
    project(scratch, "# portlint: allow fs.dynamic -- the user names it", writes=["./out/"])
    assert scratch.check() == (0, [])


def test_allow_does_not_hide_a_known_path(scratch):
    project(scratch, "# portlint: allow fs.write -- anywhere", writes=["<dynamic>"])
    status, diagnostics = scratch.check()
    assert status == 1
    assert "error fs.write ./out/a" in diagnostics


def test_assume_supplies_every_callers_value(scratch):
    project(scratch, "# portlint: assume writes ./spool/ -- by convention", writes=["./out/"])
    assert scratch.check() == (1, ["error fs.write ./spool"] * 2)
