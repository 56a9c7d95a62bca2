"""The programs that a stage has: its base's, its packages', and any that it may have fetched."""

import re
from collections.abc import Sequence
from posixpath import basename

from portlint.deployment.image import tables
from portlint.deployment.image.stages import Layer
from portlint.deployment.image.steps import Ran
from portlint.deployment.startup.programs import operands, option
from portlint.model.records import Step

_MANAGERS = {"apt-get": "apt", "apt": "apt", "apk": "apk"}
_MANAGERS |= dict.fromkeys(("dnf", "microdnf", "yum"), "dnf")
_VALUED = ("-o", "-t", "--virtual", "-X", "--repository", "--target-release", "--setopt")
_PLACES_FILES = re.compile(r"curl|wget|git|tar|unzip|cp|mv|ln|install|update-alternatives|corepack")
_LANGUAGE_MANAGERS = re.compile(r"pip[\d.x]*|python[\d.]*|uv|npm|yarn|pnpm|bun")
_PROGRAM_FOLDER = re.compile(r"(?:/usr)?(?:/local)?(?:/s?bin)?/?\.?")
_ALWAYS_LOCAL = ("python", "python3", "pip", "pip3", "node", "npm", "npx", "yarn")
"""The official images keep these under /usr/local."""
_A_LIBRARY = re.compile(r"lib(?!reoffice)[\w.+-]+|[\w.+-]+-(?:dev|devel|libs)")
_COME_WITH_LIBRARIES = "openssl python python3 gcc g++ make file gpg xz unzip bash ps".split()  # noqa: SIM905
"""A library that is not listed is taken to bring these, and no other program."""
_BRINGS = {
    "ffmpeg": ("ffprobe",),
    "wkhtmltox": ("wkhtmltopdf", "wkhtmltoimage"),
    "venv": ("python", "python3", "pip", "pip3"),
    "node": ("npm", "npx"),
}
"""What comes with a download or a folder that has this word in its name."""


class Installed:
    def __init__(self, base: tables.Base) -> None:
        self._base = base.programs
        self._packages: dict[str, set[str]] = {}
        """The programs under each name by which they can be removed again."""
        self._fetched: set[str] = set()
        self.doubt: Step | None = None

    @property
    def programs(self) -> set[str]:
        return self._fetched.union(self._base, *self._packages.values())

    def run(self, ran: Ran) -> None:
        (name, *arguments), site, _ = ran.command
        if manager := _MANAGERS.get(name):
            self._manage(manager, arguments, ran)
        elif _LANGUAGE_MANAGERS.fullmatch(name) and {"install", "i", "add"} & {*arguments}:
            self.add_libraries([re.split(r"(?<=.)[@=<>~\[]", each)[0] for each in arguments])
        elif _PLACES_FILES.fullmatch(name):
            self._mention(arguments)
            folders = option(arguments, "-C", "--directory", "-d") or [ran.folder]
            if name in ("tar", "unzip") and _PROGRAM_FOLDER.fullmatch(folders[-1]):
                self._doubt(Step(site, "it unpacks an archive among the system's programs"))
        if name in ("uv", "poetry", "pipenv", "virtualenv") or "venv" in arguments:
            self._mention(["venv"])
        if name == "corepack":
            self._fetched |= {"yarn", "pnpm"}

    def add_libraries(self, names: Sequence[str]) -> None:
        for name in names:
            for giver in ("pip", "npm"):
                self._fetched.update(tables.given_by(giver, name.lower().replace("_", "-")) or ())

    def _manage(self, manager: str, arguments: list[str], ran: Ran) -> None:
        verb, *named = operands(arguments, _VALUED) or [""]
        packages = [re.split(r"[=<>~/:@]", each)[0] for each in named]
        if verb in ("remove", "purge", "del") and not ran.command.is_conditional:
            self._packages = {k: v for k, v in self._packages.items() if k not in packages}
        for package in packages if verb in ("install", "add") else ():
            given = tables.given_by(manager, package)
            if given is None and _A_LIBRARY.fullmatch(package):
                self._mention([package.removeprefix("lib")])
                given = _COME_WITH_LIBRARIES
            elif given is None:
                self._doubt(Step(ran.command.site, f"what `{package}` installs is not known"))
            if manager == "apt" and "--no-install-recommends" not in arguments:
                given = [*(given or ()), *(tables.given_by("apt-recommended", package) or ())]
            group = option(arguments, "--virtual", "-t")[:1] if manager == "apk" else []
            self._packages.setdefault([*group, package][0], set()).update(given or ())

    def copy(self, layer: Layer, origin: "Installed | None") -> None:
        """`origin` is the stage that it copies from, if that is one of this Dockerfile."""
        *sources, target = layer.paths
        self._mention([*layer.paths, layer.flags.get("--from", "")])
        for source in sources:
            is_wholesale = _PROGRAM_FOLDER.fullmatch(source.rstrip("*"))
            if origin and source.startswith(("/usr/local", "/opt", "/root")):
                self._fetched |= origin._fetched | origin.programs.intersection(_ALWAYS_LOCAL)
                self.doubt = self.doubt or origin.doubt
            elif origin and is_wholesale and source != ".":
                self._fetched |= origin.programs
                self.doubt = self.doubt or origin.doubt
            elif not origin and _PROGRAM_FOLDER.fullmatch(target):
                is_outside = "--from" in layer.flags or layer.instruction.keyword == "ADD"
                is_folder = source.endswith(("/", "*")) or basename(source) in (
                    "bin",
                    "local",
                    "usr",
                )
                is_archive = re.search(r"\.t(?:ar|gz)\b", source)
                if (is_folder or is_archive) and (is_outside or target.strip("/")):
                    self._doubt(Step(layer.instruction.site, "it copies a folder of programs"))

    def _mention(self, words: Sequence[str]) -> None:
        """A download or a link that has a program's name anywhere in it may be that program."""
        text = " ".join(words).lower()
        self._fetched.update(
            name
            for name in tables.judged()
            if name in text and re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", text)
        )
        self._fetched.update(n for word, names in _BRINGS.items() if word in text for n in names)

    def _doubt(self, step: Step) -> None:
        self.doubt = self.doubt or step
