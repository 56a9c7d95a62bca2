"""Anything wrong with the cache costs time and nothing else."""

import os
import shutil

import pytest

from portlint.driver.store import Store

FAILS = (1, ["error env.static PORT"])
CHECK = ("-m", "portlint", "check", "--format", "concise")


@pytest.fixture
def cache(scratch, tmp_path):
    """The folder of a cache that has seen a project with one undeclared variable."""
    scratch.code('os.getenv("PORT")')
    scratch.contract()
    folder = tmp_path / "kept"
    assert scratch.check("--cache-dir", str(folder)) == FAILS
    assert len(list(folder.iterdir())) > 1
    return folder


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda data: b"", id="emptied"),
        pytest.param(lambda data: data[: len(data) // 2], id="cut short"),
        pytest.param(lambda data: data.replace(b"PORT", b"PATH"), id="still well formed"),
        pytest.param(lambda data: data[::-1], id="garbled"),
    ],
)
def test_corrupt_entries_are_replaced(scratch, cache, damage):
    whole = {entry: entry.read_bytes() for entry in cache.iterdir()}
    for entry, data in whole.items():
        entry.write_bytes(damage(data))
    assert scratch.check("--cache-dir", str(cache)) == FAILS
    assert [len(entry.read_bytes()) for entry in whole] == [len(data) for data in whole.values()]
    assert sum(b"PORT" in entry.read_bytes() for entry in whole) == 3


def test_an_entry_under_another_name_is_not_believed(scratch, cache):
    entries = sorted(cache.iterdir())
    contents = [entry.read_bytes() for entry in entries]
    for entry, data in zip(entries, contents[1:] + contents[:1], strict=True):
        entry.write_bytes(data)
    assert scratch.check("--cache-dir", str(cache)) == FAILS


def test_a_folder_in_an_entry_s_place(scratch, cache):
    entries = sorted(cache.iterdir())
    for entry in entries:
        entry.unlink()
        entry.mkdir()
    assert scratch.check("--cache-dir", str(cache)) == FAILS
    assert sorted(cache.iterdir()) == entries


def test_a_file_in_the_cache_s_place(scratch, cache):
    shutil.rmtree(cache)
    cache.write_text("mine")
    assert scratch.check("--cache-dir", str(cache)) == FAILS
    assert cache.read_text() == "mine"


def test_a_read_only_cache(scratch, cache, start):
    prefix = []
    if os.geteuid() == 0:  # Permissions bind root only once it gives up overriding them.
        if not shutil.which("setpriv"):
            pytest.skip("root can write anywhere, and there is no setpriv")
        prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    entries = sorted(cache.iterdir())
    cache.chmod(0o500)
    scratch.code('os.getenv("HOST")')
    out, err = start(*CHECK, "--cache-dir", cache, prefix=prefix).communicate()
    cache.chmod(0o700)
    assert ("`HOST`" in out, err) == (True, "")
    assert sorted(cache.iterdir()) == entries


def test_the_cache_is_the_user_s_and_never_the_project_s(scratch, tmp_path, monkeypatch):
    home = tmp_path / "home"
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("XDG_CACHE_HOME")
    files = {scratch.code('os.getenv("PORT")'), scratch.contract()}
    assert scratch.check("--no-cache") == FAILS
    assert not home.exists()
    assert scratch.check() == FAILS
    assert list(home.rglob("*.portlint"))
    assert set(scratch.folder.rglob("*")) == files


def test_trimming_drops_what_was_unused_for_longest_and_only_its_own(tmp_path):
    store, data = Store(str(tmp_path)), bytes(10_000)
    (tmp_path / "notes.txt").write_bytes(data)
    os.utime(tmp_path / "notes.txt", (0, 0))
    for age in range(10):
        store.put(f"k{age}", data)
        os.utime(tmp_path / f"k{age}.portlint", (1000 - age, 1000 - age))
    assert store.get("k9") == data
    store.trim(largest=50_000)
    assert sorted(each.stem for each in tmp_path.iterdir()) == ["k0", "k1", "k9", "notes"]


def test_a_run_trims_a_cache_that_is_over_its_bound(scratch, cache):
    old = cache / "old.portlint"
    with old.open("wb") as file:
        file.truncate(2**30)
    os.utime(old, (0, 0))
    scratch.code('os.getenv("PORT")', "more = 1")
    assert scratch.check("--cache-dir", str(cache)) == FAILS
    assert not old.exists()


def test_runs_at_once_share_a_cache(large, start):
    large.code('os.getenv("PORT")')
    runs = [start(*CHECK) for _ in range(3)]
    outputs = [run.communicate() for run in runs]
    expected = large.run(*CHECK[2:], "--no-cache")
    assert "`PORT`" in expected.out
    assert outputs == [(expected.out, "")] * 3
    assert large.run(*CHECK[2:]) == expected


def test_an_unchanged_run_imports_no_parser_and_no_rich(scratch, start):
    def imports():
        run = start("-X", "importtime", "-m", "portlint", "check")
        lines = run.communicate()[1].splitlines()
        assert run.returncode == 1
        return {line.rpartition("|")[2].strip() for line in lines}

    scratch.code('os.getenv("PORT")')
    scratch.contract()
    assert "libcst" in imports()
    heavy = {"libcst", "rich", "tree_sitter", "multiprocessing", "yaml", "portlint.driver.run"}
    assert imports() & heavy == set()


def test_an_edit_elsewhere_in_a_file_moves_its_findings_and_imports_no_libcst(scratch, start):
    source = """\
import os
def idle():
    return {}
class Store:
    FOLDER = "/srv/store"
    def size(self):
        return {}
    def prepare(self):
        os.mkdir(self.FOLDER)
"""
    for body in ("1", "(\n\n2)", "3"):
        scratch.write("app.py", source.format(body, body))
        run = start("-X", "importtime", "-m", "portlint", "scan", "--format", "json")
        report, imports = run.communicate()
        assert report == scratch.run("scan", "--format", "json", "--no-cache").out
        assert "/srv/store" in report
        assert (" libcst\n" in imports) == (body == "1")
