"""Whether each library requires its variable, and what it falls back to."""

import pytest

from portlint.testing import find

REQUIRED, OPTIONAL = (True, None), (False, None)
IMPORTS = """\
import click, decouple, dj_database_url, environ, environs, flask, os, pydantic, typer
import anthropic, openai, sentry_sdk, starlette.config
from typing import Annotated, Optional
from configurations import values
from pydantic import AliasChoices, Field
from pydantic_settings import BaseSettings
"""


def v2(field):
    return f"class S(BaseSettings):\n    {field}"


def v1(field):
    return f"class S(pydantic.v1.BaseSettings):\n    {field}"


def falls_back_to(default):
    return False, default


READS = {
    v2("x: str"): REQUIRED,
    v2("x: str | None"): REQUIRED,
    v2("x: str = Field(...)"): REQUIRED,
    v2("y: str = Field(alias='X')"): REQUIRED,
    v2("x: Annotated[int, Field(gt=0)]"): REQUIRED,
    v2("x: str | None = None"): OPTIONAL,
    v2("x: str = Field(validation_alias=AliasChoices('X', 'Y'))"): OPTIONAL,
    v2("x: str\nS(x='given')"): OPTIONAL,
    "class M(pydantic.BaseModel):\n    y: str\n"
    "class S(BaseSettings, env_nested_delimiter='__'):\n    x: M": OPTIONAL,
    "class S(BaseSettings, secrets_dir='/run/secrets'):\n    x: str": OPTIONAL,
    v2("x: int = 80"): falls_back_to("80"),
    v2("x: bool = False"): falls_back_to("False"),
    v2("x: int = Field(default=80)"): falls_back_to("80"),
    v2("x: Annotated[int, Field(gt=0)] = 80"): falls_back_to("80"),
    v2("x: Annotated[int, Field(default=80)] = Field(gt=0)"): falls_back_to("80"),
    v2("x: str = Field(default_factory=lambda: 'a')"): falls_back_to("a"),
    v2("x: list = Field(default_factory=list)"): falls_back_to("*"),
    v1("x: str"): REQUIRED,
    v1("x: Optional[str] = ..."): REQUIRED,
    v1("x: Optional[str]"): OPTIONAL,
    v1("x: Optional[str] = Field(env='X')"): OPTIONAL,
    v1("x = 'a'"): falls_back_to("a"),
    "environ.Env()('X')": REQUIRED,
    "environ.Env()('X', int)": REQUIRED,
    "environ.Env().list('X', int)": REQUIRED,
    "environ.Env(X=int)('X')": REQUIRED,
    "environ.Env()('X', default=environ.Env.NOTSET)": REQUIRED,
    "environ.Env()('X', default=None)": OPTIONAL,
    "'X' in environ.Env()": OPTIONAL,
    "environ.FileAwareEnv()('X')": OPTIONAL,
    "environ.Env().int('X', 5)": falls_back_to("5"),
    "environ.Env()('X', int, 5)": falls_back_to("5"),
    "environ.Env(X=(int, 5)).int('X')": falls_back_to("5"),
    "env = environ.Env(P_X=(int, 5))\nenv.prefix = 'P_'\nenv('X')": falls_back_to("5"),
    "environs.Env().int('X')": REQUIRED,
    "environs.Env(eager=False)('X')": REQUIRED,
    "environs.Env()('X', None)": OPTIONAL,
    "environs.Env().int('X', 5)": falls_back_to("5"),
    "decouple.config('X', cast=int)": REQUIRED,
    "decouple.config('X') or 'a'": REQUIRED,
    "decouple.config('X', 'a')": falls_back_to("a"),
    "starlette.config.Config()('X', int)": REQUIRED,
    "starlette.config.Config()('X', int, 5)": falls_back_to("5"),
    "click.option('--x', envvar='X', required=True)": REQUIRED,
    "click.option('--x', envvar=['X', 'Y'], required=True)": OPTIONAL,
    "click.option('--x', envvar='X', default=5)": falls_back_to("5"),
    "def f(x: int = typer.Option(..., envvar='X')): ...": OPTIONAL,
    "def f(x: int = typer.Option(5, envvar='X')): ...": falls_back_to("5"),
    "def f(x: Annotated[int, typer.Option('--x', envvar='X')]): ...": OPTIONAL,
    "def f(x: Annotated[int, typer.Option('--x', envvar='X')] = 5): ...": falls_back_to("5"),
    "flask.Flask('a').config.from_envvar('X')": REQUIRED,
    "flask.Flask('a').config.from_envvar('X', silent=False)": REQUIRED,
    "flask.Flask('a').config.from_envvar('X', silent=True)": OPTIONAL,
    "dj_database_url.config('X')": OPTIONAL,
    "dj_database_url.config('X', 'sqlite://')": falls_back_to("sqlite://"),
    "X = values.SecretValue()": REQUIRED,
    "X = values.Value(environ_required=True)": REQUIRED,
    "X = values.Value()": OPTIONAL,
    "X = values.IntegerValue(5)": falls_back_to("5"),
    "openai.OpenAI(api_key=None)": REQUIRED,
    "openai.OpenAI(api_key=os.getenv('MINE'))": OPTIONAL,
    "anthropic.Anthropic()": OPTIONAL,
    "sentry_sdk.init()": OPTIONAL,
    "os.environ['X']": REQUIRED,
    "os.environ['X'] or 'a'": REQUIRED,
    "os.getenv('X')": OPTIONAL,
    "os.getenv('X') or 'a'": falls_back_to("a"),
}


@pytest.mark.parametrize(("source", "expected"), READS.items())
def test_requirement_and_default(source, expected):
    findings = find({"app.py": IMPORTS + source}).findings
    reads = [each for each in findings if each.rule == "env.static"]
    reads = [each for each in reads if not each.value.endswith("_BASE_URL")]
    assert {(each.required, each.default) for each in reads} == {expected}
