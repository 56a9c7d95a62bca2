"""Each row of bases.toml does what its example says, and packages.toml is in order."""

import pytest

from portlint.deployment.image import tables

BASES = [row for row in tables.table("bases")["base"] if "images" in row]


@pytest.mark.parametrize("row", BASES, ids=lambda row: row["id"])
def test_a_base_holds_what_its_example_says(row):
    example = row["example"]
    programs = tables.base_named(f"docker.io/{example['image']}@sha256:0").programs
    assert {*row.get("programs", ())} <= programs <= tables.judged()
    assert "has" not in example or example["has"] in programs
    assert example["lacks"] in tables.judged() - programs


@pytest.mark.parametrize("name", ["python:*", "shop/python:3.12-slim", "scratch"])
def test_any_other_base_is_unknown(name):
    assert tables.base_named(name) is None


@pytest.mark.parametrize("manager", tables.INSTALL)
def test_the_package_that_is_advised_gives_its_program(manager):
    advised = {each: next(tables.packages_for(manager, each), None) for each in tables.judged()}
    assert advised["git"] == "git"
    assert all(name in tables.given_by(manager, p) for name, p in advised.items() if p)


def test_an_unlisted_package_is_unknown():
    assert tables.given_by("apt", "our-own-tools") is None
    assert tables.given_by("apt", "tzdata") == []
