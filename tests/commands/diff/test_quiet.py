"""With nothing to say, `diff` is one line. An unread file that changed is something to say."""

import pytest

READ = 'os.getenv("MODE")'
LOWERED = 'severity = {"source.unreadable" = "warning"}'


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_one_more_use_of_a_declared_value_is_one_line(history, format):
    history.commit(READ, env=["MODE"])
    history.edit(READ, f"again = {READ}", env=["MODE"])
    (line,) = history.printed(format).splitlines()
    assert "No assumption changed." in line


def test_a_count_that_is_only_raised_shows_in_the_table(history):
    history.commit(unresolved={})
    history.edit(unresolved={"hosts": {"app.py": 5}})
    assert "0 → 5 |" in history.printed("markdown")


@pytest.mark.parametrize(
    ("file", "text", "settings"),
    [
        ("study.ipynb", "{}\n", ""),
        ("vendor/lib.py", "x = 1\n", ""),
        ("static/page.js", "document.title = 'a';\n", ""),
        ("worker.js", "let x;\n", 'languages = ["python"]'),
        ("util/tests.py", "x = 1\n", ""),
        ("broken.py", "def (\n", LOWERED),
    ],
)
def test_an_unread_file_is_named_only_when_it_changes(history, scratch, file, text, settings):
    scratch.write("portlint.toml", settings)
    scratch.write(file, text)
    history.commit()
    history.edit("x = 1")
    assert [history.printed(each).count("\n") for each in ("text", "markdown")] == [1, 1]
    assert history.report()["remarks"]
    scratch.write(file, text * 2)
    assert history.report()["unread"] == [file]
    for format in ("text", "markdown"):
        assert "No assumption changed in what was read." in history.printed(format)
        assert f"may have changed: `{file}`" in history.printed(format)


def test_a_deployment_file_that_does_not_parse(history, scratch):
    scratch.write("compose.yaml", "services: [\n")
    history.commit()
    assert history.printed("markdown").count("\n") == 1
    scratch.write("compose.yaml", "services: [[\n")
    assert history.report()["unread"] == ["compose.yaml"]


def test_files_under_no_contract(history, scratch):
    scratch.code(name="shop/app.py")
    scratch.contract("shop")
    scratch.code(name="tool.py")
    scratch.commit()
    assert history.printed("markdown").count("\n") == 1
    scratch.code(READ, name="tool.py")
    assert "in what was read" in history.printed("markdown")
    assert "under no contract" in history.printed("markdown")


def test_a_file_that_fails_the_run_is_named_even_if_it_is_old(history, scratch):
    history.commit("def (")
    status, out, _ = scratch.run("diff")
    assert (status, out.count("could not be read")) == (2, 1)


def test_a_changed_test_is_no_news(history, scratch):
    history.commit()
    scratch.code(f"def test_it(): assert {READ}", name="tests/test_it.py")
    assert history.printed("text").count("\n") == 1
