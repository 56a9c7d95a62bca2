"""Every verdict, on real git histories."""

import pytest

READ = 'os.getenv("MODE")'
UNKNOWN_WRITE = 'open(sys.argv[1], "w")'


@pytest.mark.parametrize(
    ("kind", "line", "value"),
    [
        ("env", READ, "MODE"),
        ("hosts", 'urllib.request.urlopen("https://api.shop.invalid/v1")', "api.shop.invalid"),
        ("writes", 'open("out/a.txt", "w")', "./out/a.txt"),
    ],
)
def test_a_use_and_its_entry_in_every_order(history, kind, line, value):
    entry = {kind: [value]}
    history.commit()
    history.edit(line, **entry)
    assert history.verdicts() == [f"introduced {kind} {value}"]
    history.edit(**entry)
    assert history.verdicts() == [f"padded {kind} {value}"]
    history.edit(line)
    assert history.verdicts() == [f"undeclared {kind} {value}"]

    history.commit(line)
    history.edit(line, **entry)
    assert history.verdicts() == [f"declared {kind} {value}"]

    history.commit(line, **entry)
    history.edit()
    assert history.details() == {f"removed {kind} {value}": "its entry went with it"}
    history.edit(**entry)
    assert history.details() == {f"removed {kind} {value}": f"the entry `{value}` was left behind"}
    history.edit(line)
    assert history.verdicts() == [f"undeclared {kind} {value}"]


def test_a_removal_says_where_the_use_was(history):
    history.commit("", READ, env=["MODE"])
    history.edit()
    (change,) = history.report()["changes"]
    assert change["sites"] == [{"file": "app.py", "line": 3, "column": 1, "side": "before"}]


def test_moved_code_is_no_change(history, scratch):
    lines = (
        READ,
        UNKNOWN_WRITE,
        "time.time()",
        f"{UNKNOWN_WRITE}  # portlint: allow fs.dynamic -- a",
    )
    history.commit(
        *lines, writes=["<dynamic>"], clock={"mode": "injected", "providers": ["app.py"]}
    )
    (scratch.folder / "app.py").unlink()
    scratch.code("", *reversed(lines), name="shop/main.py")
    scratch.contract(
        writes=["<dynamic>"], clock={"mode": "injected", "providers": ["shop/main.py"]}
    )
    report = history.report()
    assert (report["changes"], report["size"]["lines"]) == ([], {"added": 0, "removed": 0})


def test_respelling_an_entry_or_reading_a_basic_variable_is_no_change(history):
    history.commit('open("out/a", "w")', writes=["out"])
    history.edit('open("out/a", "w")', 'os.getenv("HOME")', writes=["./out/"])
    assert history.verdicts() == []


def test_a_new_use_under_an_old_entry(history):
    history.commit('open("out/a", "w")', writes=["./out/"])
    history.edit('open("out/b", "w")', writes=["./out/"])
    assert history.details() == {
        "removed writes ./out/a": "the entry `./out/` has other uses",
        "introduced writes ./out/b": "under the existing entry `./out/`",
    }


def test_one_more_unknown_write_is_a_new_use(history):
    history.commit(UNKNOWN_WRITE)
    history.edit('open(sys.argv[2], "w")', UNKNOWN_WRITE)
    (change,) = history.report()["changes"]
    assert (change["verdict"], [site["line"] for site in change["sites"]]) == ("undeclared", [2])


def test_fewer_unknown_writes_are_not_a_removal(history):
    history.commit(UNKNOWN_WRITE, UNKNOWN_WRITE)
    history.edit(UNKNOWN_WRITE)
    assert history.verdicts() == []


def test_obscuring_a_name_does_not_pass_for_deleting_it(history):
    history.commit(READ, env=["MODE"])
    history.edit("from elsewhere import NAME", "os.getenv(NAME)")
    assert history.verdicts() == [
        "unresolved env MODE",
        "introduced packages elsewhere",
        "undeclared env *",
    ]


def test_a_removal_names_a_new_unknown_that_stands_elsewhere(history, scratch):
    history.commit(READ, env=["MODE"])
    history.edit()
    scratch.code("os.getenv(sys.argv[1])", name="other.py")
    assert "unless it is the new `*` at `other.py:2`" in history.details()["removed env MODE"]


def test_injecting_the_clock_removes_the_direct_call(history):
    history.commit("time.time()", clock="system")
    history.edit("def expire(now=time.time): return now()", clock="injected")
    assert history.details() == {
        "removed clock time.time": "now only injected",
        "narrowed clock direct calls": "1 fewer, from 1 to 0; "
        "the mode went from `system` to `injected`",
    }


def providers(*files):
    return {"mode": "injected", "providers": list(files)}


@pytest.mark.parametrize(
    ("line", "kind", "before", "after", "value"),
    [
        ('os.getenv("APP_A")', "env", ["APP_A"], ["APP_*"], "APP_*"),
        ('U = "https://a.shop.invalid"', "hosts", ["a.shop.invalid"], ["*.shop.invalid"], None),
        ('open("out/a/b", "w")', "writes", ["./out/a/"], ["./out/"], "./out/"),
        ("def f(now=time.time): pass", "clock", "injected", "system", "system"),
        ("def f(now=time.time): pass", "clock", providers("app.py"), "injected", "injected"),
        ("time.time()", "clock", providers("app.py"), providers("./"), "./"),
    ],
)
def test_widened_and_narrowed_again(history, line, kind, before, after, value):
    history.commit(line, **{kind: before})
    history.edit(line, **{kind: after})
    assert history.verdicts() == [f"widened {kind} {value or after[0]}"]
    history.scratch.commit()
    history.edit(line, **{kind: before})
    assert [each.split()[:2] for each in history.verdicts()] == [["narrowed", kind]]


def test_pruning_earns_no_verdict(history):
    history.commit('os.getenv("APP_A")', env=["APP_A", "STALE"])
    history.edit('os.getenv("APP_A")', env=["APP_A"])
    report = history.report()
    assert report["changes"] == []
    assert "`STALE`" in report["remarks"][0]


def test_a_mode_that_nothing_uses_is_padding(history):
    history.commit()
    history.edit(random="system")
    assert history.verdicts() == ["padded random system"]


@pytest.mark.parametrize(
    ("old_lines", "facts"), [((), "text, optional, no default; "), ((READ,), "")]
)
def test_silenced_by_allow(history, old_lines, facts):
    history.commit(*old_lines)
    history.edit(f"{READ}  # portlint: allow env.static -- trust me")
    assert history.details() == {"silenced env MODE": f"{facts}by `allow env.static`: trust me"}


def test_silenced_by_assume(history):
    line = 'os.getenv(sys.argv[1] + "_URL")'
    history.commit(line)
    history.edit(f"{line}  # portlint: assume env EAST_URL -- one region", env=["EAST_URL"])
    assert history.verdicts() == ["declared env EAST_URL", "silenced env *_URL"]


def test_silenced_by_external(history):
    history.commit(env=["TZ"])
    history.edit(env=[{"value": "TZ", "external": True, "reason": "libc"}])
    assert history.details() == {"silenced env TZ": "by `external`: libc"}
    assert history.report()["size"]["env"]["after"]["suppressions"] == 1


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('severity = {"env.*" = "note"}', "lowered from error to note"),
        ('per-file = {"app.py" = {"env.static" = "off"}}', "lowered from error to off"),
        ('ambient-env = ["MODE"]', "`ambient-env`"),
        ('extend-exclude = ["app.py"]', "exclude"),
        ('roots = ["other.py"]', "exclude"),
    ],
)
def test_silenced_by_settings(history, scratch, settings, cause):
    scratch.code(name="other.py")
    history.commit(READ)
    scratch.write("portlint.toml", settings)
    details = history.details()
    assert list(details) == ["silenced env MODE"]
    assert cause in details["silenced env MODE"]


def test_silenced_by_a_higher_threshold(history, scratch):
    scratch.write("portlint.toml", 'fail-on = "warning"')
    history.commit("os.getenv(sys.argv[1])")
    scratch.write("portlint.toml")
    assert history.details() == {"silenced env *": "`fail-on` was raised from warning to error"}


def test_lifting_an_exclude_introduces_nothing(history, scratch):
    scratch.code(name="other.py")
    scratch.write("portlint.toml", 'extend-exclude = ["app.py"]')
    history.commit(READ)
    scratch.write("portlint.toml")
    history.edit(READ, env=["MODE"])
    assert history.verdicts() == ["declared env MODE"]


def test_silenced_by_one_more_reader_of_the_environment(history, scratch):
    scratch.write("portlint.toml", 'env-readers = ["config.py"]')
    history.commit(READ, env=["MODE"])
    scratch.write("portlint.toml", 'env-readers = ["*.py"]')
    assert history.details() == {"silenced env MODE": "by the `env-readers` setting"}
