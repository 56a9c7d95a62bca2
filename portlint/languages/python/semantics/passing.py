"""The built-in functions and methods that leave their arguments as they are.

Any other call is assumed to mutate or keep its arguments, so a gap here gives an unknown value
rather than a wrong one.
"""

from portlint.analysis.flow.paths import Passing
from portlint.languages.python.conventions import FIELD_MAKERS, LOGGERS

_LISTED = {
    Passing.NOTHING: """all any bool bytes callable dir float format frozenset hasattr hash id int
        isinstance issubclass len open print range repr str sum type delattr random.seed
        dataclasses.asdict dataclasses.astuple dataclasses.fields dataclasses.is_dataclass
        .count .difference .discard .empty .encode .endswith .format .format_map .includes .index
        .intersection .isdisjoint .issubset .issuperset .join .log .qsize .render .split
        .startswith .symmetric_difference .task_done .write .writelines .writerow .writerows
        .__contains__ .__len__""",
    Passing.ITSELF: """abc.abstractmethod asyncio.run asyncio.shield asyncio.wait_for classmethod
        contextlib.asynccontextmanager contextlib.closing contextlib.contextmanager
        contextlib.nullcontext dataclasses.dataclass dataclasses.dataclass() functools.cache
        functools.cached_property functools.lru_cache functools.lru_cache() functools.wraps
        functools.wraps() getattr property staticmethod typing.cast typing.final weakref.proxy""",
    Passing.COPY: "copy.copy copy.deepcopy types.MappingProxyType .copy .union",
    Passing.MAPPING: "dict collections.Counter collections.OrderedDict collections.defaultdict",
    Passing.ELEMENTS: """collections.deque dict.fromkeys filter iter itertools.chain itertools.cycle
        itertools.islice list random.choices random.sample reversed set sorted tuple .keys""",
    Passing.MAPPED: "functools.reduce itertools.groupby itertools.starmap map",
    Passing.VALUES: ".values",
    Passing.PAIRS: ".items",
    Passing.ZIPPED: "enumerate itertools.product itertools.zip_longest zip",
    Passing.MEMBER: """max min next random.choice secrets.choice .get .get_nowait .pop .popleft
        .setdefault .__getitem__""",
}
_BY_NAME = {name: passing for passing, names in _LISTED.items() for name in names.split()}
_ONLY_READ = frozenset(
    """argparse base64 configparser csv datetime difflib email fnmatch glob hashlib hmac html http
    inspect io json logging math os pathlib pickle platform pprint re shlex shutil smtplib socket
    sqlite3 ssl string struct subprocess sys tarfile tempfile textwrap time tomllib traceback urllib
    uuid warnings xml zipfile""".split()  # noqa: SIM905
)
"""Modules whose functions never mutate a container that they are given."""


def passing(name: str) -> Passing | None:
    last = name.rpartition(".")[2]
    if last in FIELD_MAKERS and not name.startswith("."):
        return Passing.SUPPLIED
    is_message = last in LOGGERS or (name and last.endswith(("Error", "Warning")))
    is_reader = is_message or name.partition(".")[0] in _ONLY_READ
    return _BY_NAME.get(name) or (Passing.NOTHING if is_reader else None)
