"""The value of an imported JSON file."""

from functools import partial

from portlint.analysis.values.atoms import Collection, Scalar, Table, Values, fixed
from portlint.analysis.values.text import Text


def value_of(data: object) -> Values:
    """Members are made when they are asked for: a file of translations has thousands."""
    if isinstance(data, dict):
        entries = ((fixed(Text.of(key)), partial(value_of, held)) for key, held in data.items())
        return (Table(tuple(entries)),)
    if isinstance(data, list):
        return (Collection(tuple(partial(value_of, each) for each in data)),)
    if isinstance(data, str):
        return (Text.of(data),)
    return (Scalar(data if isinstance(data, (int, float)) else None),)
