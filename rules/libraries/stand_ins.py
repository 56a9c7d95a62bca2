"""Libraries' own versions of what Python has, and the state that frameworks share."""

from portlint.api import behaves_like, identifiers, shared_state, transparent

_MODELS = ("pydantic.BaseModel", "pydantic_settings.BaseSettings", "pydantic.BaseSettings")
_ASYNC_PATHS = ("anyio.Path", "trio.Path", "aiopath.AsyncPath", "pathlib2.Path")

paths = behaves_like(
    "pathlib.Path",
    *_ASYNC_PATHS,
    *("environ.Path", "pydantic.DirectoryPath", "pydantic.FilePath", "pydantic.NewPath"),
)
working_folders = behaves_like("pathlib.Path.cwd", *(f"{kind}.cwd" for kind in _ASYNC_PATHS))
home_folders = behaves_like("pathlib.Path.home", *(f"{kind}.home" for kind in _ASYNC_PATHS))
calls = behaves_like(
    "operator.call",
    "anyio.to_thread.run_sync",
    "fastapi.concurrency.run_in_threadpool",
    "starlette.concurrency.run_in_threadpool",
    # A proxy is, for every purpose here, what its function returns.
    "django.utils.functional.SimpleLazyObject",
    "lazy_object_proxy.Proxy",
    "werkzeug.local.LocalProxy",
)
loaders = behaves_like(
    "pkgutil.resolve_name",
    "django.utils.module_loading.import_string",
    "werkzeug.utils.import_string",
)
bridges = behaves_like(
    "functools.partial", "asgiref.sync.sync_to_async", "asgiref.sync.async_to_sync"
)
typed_mappings = behaves_like(
    "typing.TypedDict",
    "typing_extensions.TypedDict",
    "pydantic.ConfigDict",
    "pydantic_settings.SettingsConfigDict",
)
fields = behaves_like("dataclasses.fields", "attr.fields", "attrs.fields")
mappings = behaves_like(
    "dataclasses.asdict",
    *("attr.asdict", "attrs.asdict", "typing.NamedTuple()._asdict"),
    *(f"{model}().{method}" for model in _MODELS for method in ("model_dump", "dict")),
)
copies = behaves_like(
    "dataclasses.replace",
    *("attr.evolve", "attrs.evolve", "typing.NamedTuple()._replace"),
    *(f"{model}().{method}" for model in _MODELS for method in ("model_copy", "copy")),
)
records = behaves_like(
    "dataclasses.from_dict",
    "dacite.from_dict",
    *(f"{model}.{method}" for model in _MODELS for method in ("model_validate", "parse_obj")),
)
decorators = transparent(
    *("async_lru", "attr", "attrs", "backoff", "beartype", "cachetools", "deprecated", "tenacity"),
    "typing_extensions",
)

state = shared_state("state")
flask_globals = shared_state("g")
click_context = shared_state("ctx")
node_globals = shared_state("global", "globalThis")
application = shared_state("app", "current_app", "application")

ids = identifiers(
    *("uuid", "hashlib", "os.getpid", "time.time", "time.time_ns", "random.randint"),
    *("secrets.token_hex", "secrets.token_urlsafe", "node:crypto.randomUUID"),
)
