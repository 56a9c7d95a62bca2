"""The AI SDK's providers. Each package has a factory, and an instance made with no options."""

from collections.abc import Iterator
from typing import NamedTuple

from portlint.api import Call, Found, Text, Value, on_call

from ..env import reads
from ..net.destinations import connections, destinations


class _Provider(NamedTuple):
    factory: str
    key: str
    host: str
    url_variable: str = ""


_PROVIDERS = {
    "anthropic": _Provider("Anthropic", "ANTHROPIC", "api.anthropic.com", "ANTHROPIC_BASE_URL"),
    "azure": _Provider("Azure", "AZURE", "*.openai.azure.com"),
    "cerebras": _Provider("Cerebras", "CEREBRAS", "api.cerebras.ai"),
    "cohere": _Provider("Cohere", "COHERE", "api.cohere.com"),
    "deepinfra": _Provider("DeepInfra", "DEEPINFRA", "api.deepinfra.com"),
    "deepseek": _Provider("DeepSeek", "DEEPSEEK", "api.deepseek.com"),
    "fireworks": _Provider("Fireworks", "FIREWORKS", "api.fireworks.ai"),
    "google": _Provider(
        "GoogleGenerativeAI", "GOOGLE_GENERATIVE_AI", "generativelanguage.googleapis.com"
    ),
    "groq": _Provider("Groq", "GROQ", "api.groq.com"),
    "mistral": _Provider("Mistral", "MISTRAL", "api.mistral.ai"),
    "openai": _Provider("OpenAI", "OPENAI", "api.openai.com", "OPENAI_BASE_URL"),
    "perplexity": _Provider("Perplexity", "PERPLEXITY", "api.perplexity.ai"),
    "togetherai": _Provider("TogetherAI", "TOGETHER", "api.together.xyz"),
    "xai": _Provider("Xai", "XAI", "api.x.ai"),
}


@on_call(*(f"npm:@ai-sdk/{name}.create{each.factory}" for name, each in _PROVIDERS.items()))
def created(call: Call) -> Iterator[Found]:
    options = call.argument(0)
    for each in options.options() if options else ():
        if url := each.get("baseURL") if each.is_mapping else each:
            yield from map(_contacted, connections(url, urls_only=True))
    yield from _defaults(call, options)


@on_call(*(f"npm:@ai-sdk/{name}.{name}{method}" for name in _PROVIDERS for method in ("", ".*")))
def ready_made(call: Call) -> Iterator[Found]:
    return _defaults(call, None)


def _defaults(call: Call, options: Value | None) -> Iterator[Found]:
    def lacks(key: str) -> bool:
        given = options and options.get(key)
        return given is None or given.may_be_none

    name = call.name.partition("/")[2].partition(".")[0]
    provider = _PROVIDERS[name]
    if lacks("apiKey"):
        yield from reads.read([Text.of(f"{provider.key}_API_KEY")])
    if lacks("baseURL"):
        yield _contacted(Found("hosts", "net.literal", provider.host))
        if provider.url_variable:
            yield from reads.read([Text.of(provider.url_variable)])
            yield from map(_contacted, destinations(Text.env(provider.url_variable, ())))
        if name == "azure" and lacks("resourceName"):
            yield from reads.read([Text.of("AZURE_RESOURCE_NAME")])


def _contacted(host: Found) -> Found:
    return host._replace(contact="connects")
