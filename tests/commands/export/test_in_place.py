"""A sample and a page stay in step with the code, and keep what a person wrote."""

import pytest

SAMPLE = "# Our notes: café\nexport ROOM = blue  # the big one\n\n#OLD_ONE=1\n"
READS = ('os.environ["ROOM"]', "# Seats in one room.", 'SEATS = int(os.getenv("SEATS", "12"))')
ADDED = "\n# Seats in one room.\n# Optional. Type: int. Default: `12`.\n# SEATS=12\n"


@pytest.fixture
def update(scratch):
    scratch.code(*READS)
    scratch.contract(env=["ROOM", "SEATS"])

    def update(target="dotenv", name=".env.example"):
        """The file's bytes after an update, which a second one must not change."""
        outcome = scratch.run("export", target, "-o", name)
        assert outcome.status == 0, outcome.err
        assert scratch.run("export", target, "-o", name, "--check").status == 0
        return (scratch.folder / name).read_bytes()

    return update


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_sample_gains_only_what_it_lacks(scratch, update, encoding, end):
    scratch.write(".env.example", SAMPLE.replace("\n", end).encode(encoding))
    assert update() == (SAMPLE + ADDED).replace("\n", end).encode(encoding)


def test_mixed_line_ends_and_a_missing_last_one(scratch, update):
    scratch.write(".env.example", "# One\r\n# Two\nROOM=blue")
    assert update().startswith(b"# One\r\n# Two\nROOM=blue\r\n")


def test_its_own_lines_follow_the_code(scratch, update):
    update()
    scratch.code(READS[0], READS[1], READS[2].replace("12", "20"))
    assert update().decode().endswith(ADDED.replace("12", "20"))


def test_a_value_or_a_remark_that_a_person_gave_stays(scratch, update):
    text = update().decode().replace("# SEATS=12", "SEATS=3").replace("Required.", "Required. Ask!")
    scratch.write(".env.example", text)
    scratch.code('os.getenv("ROOM")', READS[1], READS[2].replace("12", "20"))
    assert update().decode() == text.replace("`12`", "`20`")


def test_an_untouched_block_goes_with_its_variable(scratch, update):
    update()
    scratch.code(*READS[1:])
    scratch.contract(env=["SEATS"])
    assert b"ROOM" not in update()


@pytest.mark.parametrize(("target", "name"), [("dotenv", ".env.example"), ("markdown", "c.md")])
def test_moving_code_changes_nothing(scratch, update, target, name):
    before = update(target, name)
    scratch.code("", "", *READS)
    assert update(target, name) == before


def test_check_writes_nothing(scratch, update):
    path = scratch.write(".env.example", SAMPLE)
    status, _, err = scratch.run("export", "dotenv", "-o", ".env.example", "--check")
    assert (status, path.read_text("utf-8")) == (1, SAMPLE)
    assert ".env.example is out of date" in err
    assert scratch.run("export", "dotenv", "-o", "absent", "--check").status == 1
    assert scratch.run("export", "dotenv", "--check").status == 2


def test_a_page_is_filled_between_its_markers(scratch, update):
    scratch.write("c.md", "# Ours\n<!--portlint:start-->\nstale\n<!-- portlint:end -->\nAfter.\n")
    text = update("markdown", "c.md").decode()
    assert text.startswith("# Ours\n<!-- portlint:start -->\n")
    assert text.endswith("<!-- portlint:end -->\nAfter.\n")
    assert "| `SEATS` | int | `12` | no | Seats in one room. |" in text
    assert "stale" not in text


def test_a_page_without_markers_keeps_its_text(scratch, update):
    scratch.write("c.md", "# Ours\n\nText.")
    assert update("markdown", "c.md").startswith(b"# Ours\n\nText.\n\n<!-- portlint:start -->")


def test_a_page_from_the_last_release_is_taken_over(scratch, update):
    scratch.write(
        "c.md",
        "# Configuration of shop\n\nWritten by `portlint export markdown`.\n\n"
        "## Environment variables\n\n| Name | Read at |\n| --- | --- |\n| `GONE` | `a.py:1` |\n\n"
        "## Hosts\n\nNone declared.\n\nOur own remark.\n",
    )
    text = update("markdown", "c.md").decode()
    assert "GONE" not in text
    assert text.endswith("<!-- portlint:end -->\n\nOur own remark.\n")


def test_half_a_pair_of_markers_is_refused(scratch, update):
    path = scratch.write("c.md", "<!-- portlint:start -->\nOurs.\n")
    status, _, err = scratch.run("export", "markdown", "-o", "c.md")
    assert (status, path.read_text()) == (2, "<!-- portlint:start -->\nOurs.\n")
    assert "c.md: expected one" in err


def test_a_page_is_grouped_as_the_code_is(scratch, export):
    scratch.code(
        *("", "# Mail", 'os.getenv("M_TO")', 'os.getenv("M_FROM")'),
        *("", "class Cache:", '    a = os.getenv("C_ONE")', '    b = os.getenv("C_TWO")'),
    )
    scratch.code('os.getenv("ALONE")', name="other.py")
    scratch.contract(env=["M_TO", "M_FROM", "C_ONE", "C_TWO", "ALONE"])
    lines = [each for each in export("markdown").splitlines() if each.startswith(("###", "| `"))]
    assert [each.strip("#| ").partition(" |")[0] for each in lines] == [
        *("Mail", "`M_TO`", "`M_FROM`", "`Cache`", "`C_ONE`", "`C_TWO`"),
        *("Other variables", "`ALONE`"),
    ]
