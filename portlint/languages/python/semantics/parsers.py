"""The standard library's readers of text: JSON, TOML and URLs."""

from __future__ import annotations

import json
import re
from functools import partial
from typing import TYPE_CHECKING

import tomli

from portlint.analysis.values.atoms import (
    Atom,
    Collection,
    ExternalRef,
    Invocation,
    Lazy,
    Scalar,
    Table,
    Values,
    derived,
    fixed,
    join,
)
from portlint.analysis.values.text import Text

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

_DATA = {"json.loads": json.loads, "tomllib.loads": tomli.loads}
_URL = re.compile(r"[^/]*://(?P<netloc>(?:[^/@]*@)?(?P<hostname>[^/:?#]*)[^/?#]*)")


def call(evaluator: Evaluator, callee: ExternalRef, call: Invocation) -> Values | None:
    source = call.arguments.positional[0]
    if callee.name in ("urllib.parse.urlparse", "urllib.parse.urlsplit"):
        parts = [(part, partial(_parts, evaluator, source, part)) for part in _URL.groupindex]
        return (ExternalRef(callee.name + "()", callee, call, tuple(parts)),)
    if callee.name not in _DATA:
        return None
    try:
        texts = evaluator.texts(source())
        return tuple(_data(_DATA[callee.name](text.literal or "?"), text) for text in texts) or None
    except (ValueError, RecursionError):
        return None


def _data(value: object, source: Text) -> Atom:
    if isinstance(value, dict):
        pairs = ((fixed(Text.of(key)), fixed(_data(each, source))) for key, each in value.items())
        return Table(tuple(pairs))
    if isinstance(value, list):
        return Collection(tuple(fixed(_data(each, source)) for each in value))
    if value is None or isinstance(value, (int, float)):
        return Scalar(value, None, source.via)
    return Text.of(str(value), source.pieces[0].origin, source.via)


def _parts(evaluator: Evaluator, urls: Lazy, part: str) -> Values:
    return join([_part(url, part) for url in evaluator.texts(urls())])


def _part(url: Text, part: str) -> Values:
    if match := _URL.match(url.skeleton):
        return (url.cut(*match.span(part)),)
    # If the URL comes from an environment variable, let that variable stand for the host.
    is_variable = [piece.kind for piece in url.filled[:1]] == ["env"]
    return (url.cut(0, 1),) if is_variable else derived(url)
