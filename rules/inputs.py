"""What comes from outside the program. A path or a host got from these is nobody's mistake."""

from portlint.api import inputs

_CLIENTS = (
    *("requests", "requests.Session()", "aiohttp.ClientSession()"),
    *("httpx", "httpx.Client()", "httpx.AsyncClient()"),
)

command_line = inputs(
    "sys.argv",
    "sys.stdin",
    "input",
    "argparse.ArgumentParser().parse_args",
    "argparse.ArgumentParser().parse_known_args",
    "argparse.Namespace",
    "parameter:args",
    "parameter:**options",  # of a Django command
    "click.prompt",
    "typer.prompt",
    "node:process.argv",
    "node:process.stdin",
    "node:util.parseArgs",
)
requests = inputs(
    "aiohttp.web.Request",
    "bottle.request",
    "django.http.HttpRequest",
    "fastapi.Request",
    "fastapi.UploadFile",
    "flask.request",
    "quart.request",
    "rest_framework.request.Request",
    "starlette.requests.Request",
    "npm:express.Request",
    "parameter:request",
    "parameter:req",
)
stores = inputs(
    "open",
    "sqlite3.connect",
    "django.db.models",
    "django.core.files.storage",
    "django.forms",
    "peewee",
    "sqlalchemy.Column",
    "sqlalchemy.orm",
    "sqlmodel",
    "node:fs.readFile",
    "node:fs.readFileSync",
)
responses = inputs(
    *(f"{client}.{method}" for client in _CLIENTS for method in ("get", "post", "request")),
    "urllib.request.urlopen",
)

# A function that one of these decorates is called with what a user or a client gave.
_METHODS = ("route", "api_route", "get", "post", "put", "patch", "delete")
_ROUTERS = ("flask.Flask", "flask.Blueprint", "fastapi.FastAPI", "fastapi.APIRouter")
handlers = inputs(
    "typer.Typer().command",
    *(f"{cli}.{mark}" for cli in ("click", "rich_click") for mark in ("argument", "option")),
    *(f"{router}().{method}" for router in _ROUTERS for method in _METHODS),
)
