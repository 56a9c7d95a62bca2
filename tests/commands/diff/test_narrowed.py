"""The verdict `narrowed`, which needs as much evidence as `removed`."""

import pytest

CALL = "def stamp(): return {'at': time.time()}"
PROVIDED = {"mode": "injected", "providers": ["clock.py"]}


def test_calls_that_move_behind_a_provider_are_counted(history, scratch):
    scratch.code(CALL, name="orders.py")
    history.commit(CALL, clock="system")
    migrated = "import clock", "def stamp(): return {'at': clock.now()}"
    scratch.code("def now(): return time.time()", name="clock.py")
    scratch.code(*migrated, name="orders.py")
    history.edit(*migrated, clock=PROVIDED)
    (change,) = history.report()["changes"]
    assert (change["verdict"], change["direct_calls"]) == ("narrowed", {"before": 2, "after": 0})
    assert [(each["file"], each["side"]) for each in change["sites"]] == [
        ("app.py", "before"),
        ("orders.py", "before"),
    ]
    detail = "2 fewer, from 2 to 0; the mode went from `system` to `injected`"
    assert detail in history.printed("markdown")
    assert scratch.run("diff", "--fail-on", "narrowed").status == 1


def test_fewer_draws_under_the_same_mode(history):
    history.commit("import uuid", "a = uuid.uuid4()", "b = uuid.uuid4()", random="system")
    history.edit("import uuid", "a = uuid.uuid4()", random="system")
    assert history.details() == {"narrowed random direct calls": "1 fewer, from 2 to 1"}


def test_listing_a_file_as_a_provider_deletes_no_call(history):
    history.commit(CALL, clock="system")
    history.edit(CALL, clock={"mode": "injected", "providers": ["app.py"]})
    assert history.details() == {
        "narrowed clock injected": "the mode went from `system` to `injected`"
    }


def test_a_call_that_the_analysis_lost_is_not_one_fewer(history):
    history.commit("from time import time", "time()", clock="system")
    history.edit("from elsewhere import time", "time()", clock="system")
    assert history.verdicts() == ["unresolved clock time.time", "introduced packages elsewhere"]


@pytest.mark.parametrize(
    ("file", "text"), [("other.py", "def ("), ("portlint.toml", 'extend-exclude = ["other.py"]')]
)
def test_a_call_that_is_no_longer_read_is_not_one_fewer(history, scratch, file, text):
    scratch.code(CALL, name="other.py")
    history.commit(CALL, clock="system")
    scratch.write(file, text)
    assert "narrowed" not in history.printed("text")


def test_deleting_the_contract_tightens_nothing(history, scratch):
    history.commit(CALL, clock="system", unresolved={"packages": ["acme"]})
    (scratch.folder / "runtime.contract.json").unlink()
    assert history.verdicts() == ["undeclared clock time.time"]


def test_a_wildcard_that_gives_way_to_names(history):
    lines = 'os.getenv("APP_A")', 'os.getenv("APP_B")'
    history.commit(*lines, env=["APP_*"])
    history.edit(*lines, env=["APP_A", "APP_B"])
    assert history.details() == {"narrowed env APP_*": "now only `APP_A`, `APP_B`"}


def test_fewer_accepted_blind_spots(history):
    accepted = {"writes": {"app.py": 2}, "packages": ["acme"]}
    history.commit("import acme", "acme.go()", unresolved=accepted)
    history.edit(unresolved={"writes": {"app.py": 1}})
    assert history.details() == {
        "narrowed writes *": "accepts 1 blind spot fewer",
        "narrowed packages acme": "no longer accepted as an unknown package",
    }
    history.edit("import acme", "acme.go()")
    assert history.verdicts() == ["widened contract unresolved"]
