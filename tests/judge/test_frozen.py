"""`clock.frozen`. Each line that ends in `!` must be warned of, and no other."""

import json

import pytest

PYTHON = """
import attrs, click, dataclasses, random, secrets, time, uuid
from datetime import date, datetime, timedelta
from typing import ClassVar
from django.db import models
from django.utils import timezone
from fastapi import Query
from pydantic import BaseModel, Field
from pydantic_settings import BaseSettings
from sqlalchemy import Column
import clock

STARTED = time.time()
def a(until=datetime.now()): ...  # !
def b(*, since=date.today() - timedelta(days=7)): ...  # !
def c(key=str(uuid.uuid4())): ...  # !
def d(until=clock.now()): ...  # !
def e(day=Query(date.today())): ...  # !
def f(now=time.time, since=STARTED, _start=time.time(), rng=random.Random()): ...
def g(epoch=time.gmtime(0), timer=time.monotonic(), when=lambda: time.time()): ...
def h():
    def elapsed(start=time.time()): ...
@click.option("--day", default=date.today())
def i(day): ...

class Plain:
    made: float = time.time()
    def method(self, at=timezone.now()): ...  # !
@dataclasses.dataclass(frozen=True)
class Data:
    a: float = time.time()  # !
    b: float = dataclasses.field(default=time.time())  # !
    c: float = dataclasses.field(default_factory=time.time)
    d: ClassVar[float] = time.time()
    e = time.time()
@attrs.define
class Attrs:
    a: str = uuid.uuid4().hex  # !
class Model(BaseModel):
    a: datetime = datetime.now()  # !
    b: datetime = Field(clock.now())  # !
    c: datetime = Field(default_factory=lambda: datetime.now())
    d: datetime = Field(examples=[datetime.now()])
class Child(Model):
    e: date = date.today()  # !
class Keys(BaseSettings):
    a: str = secrets.token_hex()
    b: str = Field(default=secrets.token_hex())
class Row(models.Model):
    a = models.DateTimeField(default=timezone.now())  # !
    b = models.DateTimeField(default=timezone.now)
    c = Column(onupdate=datetime.utcnow())  # !
"""
JAVASCRIPT = """
import mongoose from "mongoose"
import yargs from "yargs"
import { z } from "zod"
new mongoose.Schema({
  a: { type: Date, default: Date.now() }, // !
  b: { type: Date, default: Date.now },
  c: [{ type: Date, default: new Date() }], // !
  d: { type: Date, default: () => new Date() },
  e: { type: Date, default: new Date(0) },
})
export const model = (db) => db.define("a", { at: { defaultValue: new Date() } }) // !
export const shape = z.date().default(new Date()) // !
export const each = () => z.date().default(new Date())
export function f(at = Date.now()) {}
export class A { at = new Date() }
yargs().option("at", { type: "number", default: Date.now() })
"""


def frozen(scratch):
    scratch.contract(clock="system", random="system")
    warnings = json.loads(scratch.run("check", "--format", "json").out)["warnings"]
    return [each["line"] for each in warnings if each["rule"] == "clock.frozen"]


@pytest.mark.parametrize(
    ("name", "source"), [("app.py", PYTHON), ("app.js", JAVASCRIPT)], ids=["py", "js"]
)
def test_defaults(scratch, name, source):
    scratch.write(name, source)
    if name.endswith(".py"):
        scratch.write("clock.py", "import datetime\ndef now(): return datetime.datetime.now()\n")
    assert frozen(scratch) == [
        n for n, line in enumerate(source.split("\n"), 1) if line[-1:] == "!"
    ]


def test_a_migration_means_one_value(scratch):
    line = "from django.db import models\nfield = models.FloatField(default=time.time())"
    scratch.code(line, name="app/migrations/0002_at.py")
    assert frozen(scratch) == []
    scratch.code(line, name="app/fields.py")
    assert frozen(scratch) == [3]


def test_the_call_is_listed_once(scratch):
    scratch.code("def f(at=time.time()): ...")
    assert "app.py: 1 direct call\n" in scratch.run("why", "clock").out


def test_a_new_caller_of_a_provider_is_found_with_a_warm_cache(scratch):
    scratch.code("def now(): return time.time()", name="clock.py")
    scratch.code("import clock", "def f(at=clock.now): ...")
    assert frozen(scratch) == []
    scratch.code("from clock import now", "def f(at=now()): ...", name="new.py")
    assert frozen(scratch) == [3]
