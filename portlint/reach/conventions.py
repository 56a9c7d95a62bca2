"""What frameworks and tools make of a file's name."""

import re

_SCRIPT = r"\.[cm]?[jt]sx?"

TOOLING_FOLDER = re.compile(
    r"^(?:bench|benchmarks?|ci|dev|devtools|docs?|evals?|examples?|experiments|extras|hack"
    r"|notebooks|samples|scripts?|tooling|tools)/"
    r"|/(?:benchmarks|cypress|scripts|testing|test_?utils|tests?|__mocks__)/|^(?:cypress|tests?)/"
)
ROUTES = re.compile(r"(?:^|/)(?:api|app|pages|routes)/")

TOOLING_FILE = re.compile(
    "|".join(
        [
            r"(?:^|/)(?:setup|noxfile|fabfile|dodo|hatch_build|versioneer|conftest)\.py$",
            r"(?:^|/)(?:babel|commitlint|cypress|drizzle|esbuild|eslint|i18next-parser|jest|karma|knip"
            r"|lint-staged|playwright|postcss|prettier|rollup|stylelint|tailwind|tsup|vite|vitest"
            rf"|webpack)(?:\.[\w-]+)*\.conf(?:ig)?(?:\.[\w-]+)*{_SCRIPT}$",
            rf"(?:^|/)(?:[Gg]ulpfile|Gruntfile|\.\w+rc|prisma/seed|[^/]*\.stories){_SCRIPT}$",
            r"(?:^|/)(?:settings|config(?:uration)?)[/_](?:local_)?"
            r"(?:ci|dev|development|example|sample|test|testing)\.py$",
            r"(?:^|/)(?:ci|dev|test)_settings\.py$",
        ]
    )
)
"""Build steps, the configuration of tools, and the settings of development."""

ENTRY_POINT = re.compile(
    r"(?:^|/)(?:__main__|app|application|asgi|bot|cli|handler|lambda_function|main|manage|run"
    r"|server|worker|wsgi)\.\w+$"
    rf"|^(?:(?:src|server|app)/)?(?:index|entry\.server|next\.config){_SCRIPT}$|(?:^|/)bin/"
)

LOADED_BY_NAME = re.compile(
    r"(?:^|/)(?:admin|api|apps|celery|commands|config|controllers|functions|handlers|jobs"
    r"|middleware|migrations|models|pages|plugins|routes|settings|signals|tasks|templatetags|urls"
    r"|views|\w*hooks|search_indexes|instrumentation|route|page|layout|\+[\w.]+|[\w-]+\.server)[./]"
)
"""A framework may load these though nothing imports them."""

LOADER = re.compile(
    rb"importlib|import_(?:module|string)|__import__|pkgutil|runpy|autodiscover|\.scan\(|readdir"
    rb"|listdir|iterdir|\br?glob(?!al)|\b(?:import|require)\((?!\s*['\"][^'\"]*['\"]\s*\))"
)
"""Signs that a file imports others by computed names."""

TOOL_FIELDS = frozenset(
    {"directories", "eslintConfig", "eslintIgnore", "files", "jest", "lint-staged", "prisma"}
)
"""The fields of package.json that only development tools read."""

TOOL_TABLES = re.compile(
    rb"^\[\[?tool\.(?:bandit|black|codespell|coverage|deptry|flake8|isort|mypy|pylint|pyright"
    rb"|pytest|ruff|ty|vulture)[.\]].*?(?=^[ \t]*\[|\Z)",
    re.MULTILINE | re.DOTALL,
)
"""The tables of pyproject.toml that only development tools read."""

SERVICE_SCRIPT = re.compile(r"(?:pre)?(?:start|serve|dev$)|.*(?:prod|worker|migrat|cron|release)")

BUILD_SCRIPT = re.compile(
    r"(?:pre|post)?(?:bench|build|bundle|check|clean|codegen|docs|e2e|format|gen|generate|lint|pack"
    r"|prepare|publish|seed|storybook|test|typecheck)(?:[:_-]|$)|.*:seed$"
)
"""The names of package.json scripts that no deployed service runs."""

ENV_FILE_LOADERS = frozenset(
    {"dotenv.load_dotenv", "dotenv.main.load_dotenv", "dotenv.config", "dotenv-flow.config"}
    | {"dotenv-safe.config", "@dotenvx/dotenvx.config", "process.loadEnvFile"}
    | {"environ.Env.read_env", "environ.Env().read_env", "environs.Env().read_env"}
    | {"environs.env.read_env"}
)
ENV_FILE_MODULES = frozenset({"dotenv/config", "dotenv-flow/config", "@dotenvx/dotenvx/config"})
"""Importing one loads the file."""

READS_ENV_FILE = re.compile(rb"dotenv|read_env|env_file|decouple|loadEnvFile|[\"'/]\.env\b")
