"""What is told of each variable: its type, its choices, its description and when it is required."""

import json

import pytest

PYDANTIC = """\
import enum
from pathlib import Path
from typing import Literal
from pydantic import Field, HttpUrl
from pydantic_settings import BaseSettings
class Level(enum.Enum):
    LOW = "low"
    HIGH = "high"
class Settings(BaseSettings):
    {}
Settings()
"""


@pytest.fixture
def variables(scratch):
    def variables(source, name="app.py"):
        scratch.write(name, source)
        found = json.loads(scratch.run("scan", "--format", "json").out)["findings"]
        return {each["value"]: each for each in found if each["kind"] == "env"}

    return variables


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ('int(os.getenv("A", "4").strip())', "int"),
        ('raw = os.environ["A"]\nfloat(raw)', "float"),
        ('os.getenv("A", "").lower() in ("1", "true")', "bool"),
        ('os.getenv("A", "").split(",")', "list"),
        ('json.loads(os.environ["A"])', "json"),
        ('pathlib.Path(os.environ["A"])', "path"),
        ('os.getenv("A", "https://shop.invalid")', "url"),
        ('print(os.getenv("A", "hello"))', "text"),
        ('print(os.getenv("A", False))', None),
        ('def number(name):\n    return int(os.environ[name])\nnumber("A")', "int"),
        ('env = environ.Env()\nenv.bool("A", False)', "bool"),
        ('decouple.config("A", cast=int)', "int"),
        ('decouple.config("A", cast=unknown)', None),
        ('both = [os.getenv("A"), os.getenv("B")]\na, b = both\nint(b)', "text"),
    ],
)
def test_the_type_of_a_read(variables, code, wanted):
    source = f"import decouple, environ, json, os, pathlib\n{code}\n"
    assert variables(source)["A"]["type"] == wanted


def test_a_key_that_is_only_looked_for_is_no_switch(variables):
    assert variables('import os\nON = bool(os.getenv("A_KEY"))\n')["A_KEY"]["type"] == "text"


def test_a_name_that_suggests_an_unseen_conversion_has_no_type(variables):
    assert variables('import os, lib\nlib.go(os.getenv("A_PORT"))\n')["A_PORT"]["type"] is None


@pytest.mark.parametrize(
    ("field", "wanted"),
    [
        ("a: int | None = None", ("int", [], None)),
        ("a: list[str] = []", ("list", [], None)),
        ("a: HttpUrl", ("url", [], None)),
        ('a: Literal["x", "y"] = "x"', ("text", ["x", "y"], None)),
        ("a: Level = Level.LOW", ("text", ["low", "high"], None)),
        ('a: Path = Field(description="Where it is kept.")', ("path", [], "Where it is kept.")),
        ("# Seats in one room.\n    a: int = 1", ("int", [], "Seats in one room.")),
    ],
)
def test_a_settings_field(variables, field, wanted):
    found = variables(PYDANTIC.format(field))["A"]
    assert (found["type"], found["choices"], found["description"]) == wanted


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("export const a = parseInt(process.env.A, 10);", "int"),
        ('export const a = process.env.A === "true";', "bool"),
        ("export const a = new URL(process.env.A);", "url"),
        ('import { z } from "zod";\nz.object({ A: z.string().url() }).parse(process.env);', "url"),
        ('import { cleanEnv, port } from "envalid";\ncleanEnv(process.env, { A: port() });', "int"),
    ],
)
def test_the_type_in_javascript(variables, code, wanted):
    assert variables(code, "app.mjs")["A"]["type"] == wanted


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ('# How long to wait,\n# in seconds.\nA = os.getenv("A")', "How long to wait, in seconds."),
        ('# TODO: remove this one\nA = os.getenv("A")', None),
        ('# Mail settings\nA = os.getenv("A")\nB = os.getenv("B")', None),
        ('def go():\n    # Get the bucket first.\n    a = os.getenv("A")', None),
    ],
)
def test_the_comment_above_a_read(variables, code, wanted):
    assert variables(f"import os\n{code}\n")["A"]["description"] == wanted


def test_a_variable_can_be_required_by_another(variables):
    found = variables(
        'import os\nif "DSN" in os.environ:\n    os.environ["DSN"]\n'
        'elif "NAME" in os.environ:\n    os.environ["NAME"], os.environ["LOGIN"]\n'
    )
    told = {name: (each["required"], each["required_if"]) for name, each in found.items()}
    assert told == {"DSN": (False, []), "NAME": (False, []), "LOGIN": (False, ["NAME"])}


def test_the_help_for_an_optional_variable_leaves_its_default_alone(scratch):
    scratch.code(
        'os.environ["ROOM"]', 'int(os.getenv("SEATS", "12"))', 'os.getenv("API_KEY", "k3y")'
    )
    scratch.write(".env.example", "ROOM=blue\n")
    scratch.contract(env=["ROOM", "SEATS", "API_KEY"])
    out = scratch.run("check", "--all").out
    assert "add `# SEATS=12` to" in out
    assert "add `# API_KEY=` to" in out
