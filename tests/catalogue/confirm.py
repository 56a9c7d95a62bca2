"""Holds the Python rows against the libraries that are installed. CI does not run it.

    unshare -rn python tests/catalogue/confirm.py [FILE.toml ...]

It imports every library named, so run it with the network off, and on Python 3.14 or later for
the `standard-*` files. `wrong` lines are faults in a row and make it exit 1; `unconfirmed` lines
are for a reader to settle from the library's source.
"""

import builtins
import fnmatch
import importlib
import inspect
import re
import sys
import typing
import warnings
from functools import cache
from types import MethodType

from portlint.rules.catalogue.rows import builtin_rows, listed

RESULTS = {
    "asyncio.get_event_loop": "asyncio.BaseEventLoop",
    "asyncio.get_running_loop": "asyncio.BaseEventLoop",
    "asyncio.new_event_loop": "asyncio.BaseEventLoop",
    "docx.Document": "docx.document.Document",
    "flask.request.files.__getitem__": "werkzeug.datastructures.FileStorage",
    "flask.request.files.get": "werkzeug.datastructures.FileStorage",
    "google.cloud.storage.Client().bucket": "google.cloud.storage.Bucket",
    "google.cloud.storage.Client().get_bucket": "google.cloud.storage.Bucket",
    **{
        f"google.cloud.storage.Client().{bucket}().{blob}": "google.cloud.storage.Blob"
        for bucket in ("bucket", "get_bucket")
        for blob in ("blob", "get_blob")
    },
    "grpc.aio.server": "grpc.aio.Server",
    "grpc.server": "grpc.Server",
    "lxml.etree.ElementTree": "lxml.etree._ElementTree",
    "lxml.etree.parse": "lxml.etree._ElementTree",
    "openpyxl.load_workbook": "openpyxl.Workbook",
    "paramiko.SFTPClient.from_transport": "paramiko.SFTPClient",
    "paramiko.SSHClient().open_sftp": "paramiko.SFTPClient",
    **{f"polars.read_{kind}": "polars.DataFrame" for kind in ("csv", "json", "parquet")},
    "ssl.SSLContext().wrap_socket": "ssl.SSLSocket",
    "ssl.create_default_context": "ssl.SSLContext",
    "ssl.create_default_context().wrap_socket": "ssl.SSLSocket",
    "tarfile.TarFile.open": "tarfile.TarFile",
    "tarfile.open": "tarfile.TarFile",
    "tracemalloc.take_snapshot": "tracemalloc.Snapshot",
    "urllib.request.build_opener": "urllib.request.OpenerDirector",
    "xml.etree.ElementTree.parse": "xml.etree.ElementTree.ElementTree",
    "zmq.Context().socket": "zmq.Socket",
    "zmq.asyncio.Context().socket": "zmq.asyncio.Socket",
}
"""What calls return, where no annotation says."""
ON_SOME_SYSTEMS = {"os.lchmod", "os.chflags", "os.lchflags", "dbm.ndbm.open"}
IN_OLDER_RELEASES = {
    "mcp.client.streamable_http.streamablehttp_client",
    "mcp.server.fastmcp.FastMCP",
    "mistralai.Mistral",
}
METHOD_OWNERS = [
    "flask.Config",
    "matplotlib.figure.Figure",
    "numpy.ndarray",
    "pandas.DataFrame",
    "PIL.Image.Image",
    "polars.DataFrame",
    "polars.LazyFrame",
    "tarfile.TarFile",
    "zipfile.ZipFile",
]


class Unconfirmed(Exception):
    pass


class Instance(typing.NamedTuple):
    cls: type


@cache
def resolve(name):
    """The object that a row's name stands for. Nothing is called."""
    if name.endswith("()"):
        return Instance(result_class(name[:-2]))
    holder_name, _, member = name.rpartition(".")
    if not holder_name:
        return getattr(builtins, name, None) or imported(name)
    holder = resolve(holder_name)
    if isinstance(holder, Instance):
        return unbound(holder.cls, member)
    if inspect.ismodule(holder) and not hasattr(holder, member):
        return imported(name)
    return getattr(holder, member)


def imported(name):
    try:
        return importlib.import_module(name)
    except ImportError as error:
        if "." in name and error.name == name:
            raise AttributeError(f"{name} does not exist") from error
        raise Unconfirmed(f"cannot import {name}") from error


def result_class(name):
    if name in RESULTS:
        return resolve(RESULTS[name])
    thing = resolve(name)
    if inspect.isclass(thing):
        return thing
    returned = getattr(thing, "__annotations__", {}).get("return")
    if isinstance(returned, str):
        returned = vars(inspect.getmodule(thing)).get(returned)
    if not inspect.isclass(returned):
        raise Unconfirmed(f"what {name} returns is not declared")
    return returned


def unbound(cls, member):
    """A method with a placeholder for `self`, so that positions are the caller's."""
    method = getattr(cls, member)
    is_static = isinstance(inspect.getattr_static(cls, member), staticmethod | classmethod)
    return method if is_static else MethodType(method, cls)


def parameters(thing):
    if isinstance(thing, Instance):
        thing = unbound(thing.cls, "__call__")
    try:
        return list(inspect.signature(thing).parameters.values())
    except (TypeError, ValueError) as error:
        raise Unconfirmed("it has no signature") from error


def pointers(spec):
    """Each table of a row that points at an argument."""
    if "position" in spec or "keyword" in spec:
        yield spec
    for key in ("fallback", "mode", "unless", "when"):
        yield from listed(spec.get(key))


def check_pointer(thing, pointer):
    declared = parameters(thing)
    position, keywords = pointer.get("position"), listed(pointer.get("keyword"))
    ordered = [p for p in declared if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    names = [p.name for p in ordered]
    if position is not None and position < len(ordered):
        parameter = ordered[position]
        if parameter.name not in keywords and parameter.kind != parameter.POSITIONAL_ONLY:
            yield f"position {position} is `{parameter.name}`, not {keywords}"
    elif elsewhere := [name for name in keywords if name in names]:
        if position is not None or names.index(elsewhere[0]) < 2:
            yield f"`{elsewhere[0]}` is at position {names.index(elsewhere[0])}"
    elif not any(p.name in keywords for p in declared):
        if not any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in declared):
            if position is None:  # A group's keyword need not fit every name that includes it.
                raise Unconfirmed(f"it takes no {keywords}")
            yield f"it takes no {keywords or position}"
        elif not any(re.search(rf"\b{keyword}\b", text_of(thing)) for keyword in keywords):
            raise Unconfirmed(f"{keywords or position} is passed on unseen")


def text_of(thing):
    parts = [inspect.getdoc(thing) or ""]
    for each in thing.__mro__[:-1] if inspect.isclass(thing) else [thing]:
        try:
            parts.append(inspect.getsource(each))
        except (OSError, TypeError):
            continue
    return "\n".join(parts)


def faults(name, effects):
    thing = resolve(name)
    for _, spec in effects:
        for pointer in pointers(spec):
            yield from check_pointer(thing, pointer)


def matching(name):
    """The names that a `*` in the last part stands for. An inner one has too many to try."""
    holder, _, member = name.rpartition(".")
    try:
        found = [] if "*" in holder else fnmatch.filter(dir(resolve(holder)), member)
    except Exception:
        return [] if "()" in holder else [holder]
    return [f"{holder}.{each}" for each in found if member != "*"]


def names_of(row):
    for name in row.names:
        names = matching(name) if "*" in name else [name]
        yield from (each for each in names if not each.endswith(tuple(row.exceptions)))
    for method in row.methods:
        owners = [o for o in METHOD_OWNERS if o.startswith(tuple(row.of) or "")]
        having = [f"{owner}().{method}" for owner in owners if has(owner, method)]
        yield from having or [f"unknown_owner().{method}"]


def has(owner, method):
    try:
        return hasattr(resolve(owner), method)
    except Unconfirmed:
        return False


def main(files):
    warnings.simplefilter("ignore")
    verdicts = dict.fromkeys(("confirmed", "unconfirmed", "wrong"), 0)
    for row in builtin_rows():
        if row.language != "python" or (files and not row.where.startswith(tuple(files))):
            continue
        for name in names_of(row):
            try:
                remarks = list(faults(name, row.effects))
                verdict = "wrong" if remarks else "confirmed"
            except AttributeError as error:
                is_excused = name in ON_SOME_SYSTEMS | IN_OLDER_RELEASES or "'Any'" in str(error)
                verdict = "unconfirmed" if is_excused else "wrong"
                remarks = [str(error)]
            except Exception as error:  # Some attributes are proxies that need a live object.
                verdict, remarks = "unconfirmed", [str(error)]
            verdicts[verdict] += 1
            for remark in dict.fromkeys(remarks):
                print(f"{verdict}: {name}: {remark}")
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()))
    return bool(verdicts["wrong"])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
