"""Chroma's settings object."""

from portlint.api import Call, Value, result_of


@result_of("chromadb.Settings", "chromadb.config.Settings")
def settings(call: Call) -> list[Value]:
    """As a mapping, so that the clients' rows can ask whether telemetry is off."""
    return [call.keyword_mapping()]
