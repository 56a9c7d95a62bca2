"""Sequelize, TypeORM, Drizzle, libSQL and pg, whose options say together where a database is."""

from collections.abc import Iterator

from portlint.api import Call, Found, Text, Value, on_call

from ..env import reads
from ..fs.writes import write
from ..net.destinations import destinations

_SEQUELIZE = ("npm:sequelize", "npm:sequelize.Sequelize", "npm:sequelize-typescript.Sequelize")
_TYPEORM = (
    *("npm:typeorm.DataSource", "npm:typeorm.createConnection"),
    *(f"npm:@nestjs/typeorm.TypeOrmModule.forRoot{manner}" for manner in ("", "Async")),
)
_DRIZZLE_SERVERS = ("node-postgres", "postgres-js", "mysql2", "neon-http", "neon-serverless")
_DRIZZLE_FILES = ("better-sqlite3", "bun-sqlite")


@on_call(*_SEQUELIZE)
def sequelize(call: Call) -> Iterator[Found]:
    """It takes a URL, or a database, user and password; and options after either, or alone."""
    first = call.argument(0)
    if first and first.is_text and not any(each.is_text for each in call.positional[1:]):
        yield from (found for url in first.texts() for found in _at_url(url, "sqlite:"))
    for options in (each for each in call.positional[-1:] if each.is_mapping):
        yield from _files(_given(options, "storage"))
        if not _is_sqlite(options.get("dialect")):
            yield from _hosts(_given(options, "host"))


@on_call(*_TYPEORM)
def typeorm(call: Call) -> Iterator[Found]:
    given = call.argument(0)
    factory = given and given.get("useFactory")
    given = factory.called() if factory else given
    for options in given.options() if given else ():
        dialect = options.get("type")
        if dialect and any("sqlite" in name for name in dialect.literals()):
            yield from _files(_given(options, "database"))
        if not _is_sqlite(dialect):
            yield from _hosts(_given(options, "url", "host"))


@on_call(*(f"npm:drizzle-orm/{driver}.drizzle" for driver in _DRIZZLE_SERVERS))
def drizzle_server(call: Call) -> Iterator[Found]:
    yield from _hosts(_address(call, "connectionString", "url", "uri", "host"))


@on_call(
    *(f"npm:drizzle-orm/{driver}.drizzle" for driver in _DRIZZLE_FILES),
    *(f"npm:@prisma/adapter-better-sqlite3.PrismaBetter{name}3" for name in ("SQLite", "Sqlite")),
)
def sqlite_file(call: Call) -> Iterator[Found]:
    yield from _files(_address(call, "source", "url"))


@on_call("npm:@libsql/client.createClient", "npm:drizzle-orm/libsql.drizzle")
def libsql(call: Call) -> Iterator[Found]:
    yield from (found for url in _address(call, "url") for found in _at_url(url, "file:"))


@on_call("npm:pg.Client", "npm:pg.Pool")
def pg(call: Call) -> Iterator[Found]:
    """Given no address at all, it goes by libpq's variables."""
    options = call.argument(0)
    if options and (not options.is_mapping or _given(options, "connectionString", "host")):
        return
    if options and any(key.is_unknown for key in options.elements().options()):
        return  # What is spread into it may hold the address.
    yield from reads.read([Text.of("PGHOST")])
    yield from _hosts([Text.env("PGHOST", ())])
    if not (options and options.get("password")):
        yield from reads.read([Text.of("PGPASSWORD")])


def _address(call: Call, *keys: str) -> list[Text]:
    """Given outright, under a key, or under `connection`. A ready client has told its own."""
    given = call.argument(0)
    given = given and (given.get("connection") or given)
    if given is None:
        return []
    outright = [text for option in given.options() if option.is_text for text in option.texts()]
    return [*outright, *_given(given, *keys)]


def _given(options: Value, *keys: str) -> list[Text]:
    return [text for key in keys if (value := options.get(key)) for text in value.texts()]


def _is_sqlite(dialect: Value | None) -> bool:
    return bool(dialect and dialect.is_known and all("sqlite" in d for d in dialect.literals()))


def _at_url(url: Text, local_scheme: str) -> Iterator[Found]:
    if not url.skeleton.startswith((local_scheme, ":memory:")):
        yield from _hosts([url])
    elif not url.skeleton.startswith("sqlite:///"):  # That form is found wherever it is written.
        path = url.skeleton.removeprefix(local_scheme).removeprefix("//")
        if url.skeleton.startswith("file://localhost/"):
            path = path.removeprefix("localhost")
        yield from _files([url.cut(len(url.skeleton) - len(path))])


def _files(paths: list[Text]) -> Iterator[Found]:
    return write(paths, "database")


def _hosts(addresses: list[Text]) -> Iterator[Found]:
    found = (each for address in addresses for each in destinations(address))
    return (each._replace(contact="connects") for each in found)
