"""Reports built by hand, so that the formats are tested apart from the analysis."""

from pathlib import Path

from portlint.model.records import Cause, Finding, Site, Step
from portlint.model.results import Diagnostic, Edit, Fix, ProjectReport, Report, RuleInfo, Size

CONTRACT = "runtime.contract.json"
RULES = {
    "env.static": RuleInfo("env.static", "error", "An undeclared variable.", "Declare it."),
    "net.mention": RuleInfo("net.mention", "off", "A URL inside prose.", "Rarely contacted."),
}


def site_of(sources, file, text):
    """Where `text` first stands in a file."""
    source = sources[file]

    def position(offset):
        return source.count("\n", 0, offset) + 1, offset - source.rfind("\n", 0, offset)

    start = source.index(text)
    return Site(file, *position(start), *position(start + len(text)))


def undeclared(site, value="DEBUG", **changes):
    why = f"reads `{value}`, which the contract does not declare"
    help = f'add "{value}" to "env"'
    return Diagnostic(site, "env.static", "error", "env", value, why, help)._replace(**changes)


def report_of(sources, diagnostics=(), findings=(), status=1, **changes):
    """A report on one project, which is the cwd."""
    files = tuple(file for file in sources if file != CONTRACT)
    project = ProjectReport(
        Path.cwd(), CONTRACT, files, tuple(findings), tuple(diagnostics), {}, (), sources.get
    )
    return Report((project._replace(**changes),), RULES, status, None)


def quoting(source, marked, file="app.py"):
    """A report whose one diagnostic marks `marked` in `source`."""
    sources = {file: source}
    return report_of(sources, [undeclared(site_of(sources, file, marked))])


def unknown_write(file, line, cause, value="*"):
    why = f"writes to `{value}`, whose folder cannot be worked out"
    site = Site(file, line, 1, line, 2)
    return Diagnostic(site, "fs.dynamic", "warning", "writes", value, why, "name it", cause=cause)


def one_cause():
    """Three writes under a folder that is lost in another file."""
    sources = {"paths.py": "ROOT = locate('data')\n"}
    cause = Cause("lost", site_of(sources, "paths.py", "locate('data')"))
    writes = [unknown_write("jobs.py", line, cause, f"*/{line}.csv") for line in (1, 2, 3)]
    return report_of(sources, writes, status=0)


def typical():
    """A variable read at three sites, one of them through a wrapper; a note; an unused entry."""
    sources = {
        "app/config.py": 'from app.env import flag\n\nDEBUG = flag("DEBUG")\n',
        "app/env.py": 'import os\n\ndef flag(name):\n    return os.getenv(name, "0") == "1"\n',
        "app/jobs.py": (
            'import os, time\nos.environ["DEBUG"]\nos.getenv("DEBUG")\n'
            "child = dict(os.environ)\ndef run(now=time.time): ...\n"
        ),
        CONTRACT: '{\n  "env": ["OLD"],\n  "clock": "injected"\n}\n',
    }
    wrapped = site_of(sources, "app/config.py", 'flag("DEBUG")')
    read = site_of(sources, "app/env.py", 'os.getenv(name, "0")')
    trace = (Step(read, "`flag` passes it to `os.getenv`"),)
    required, optional, whole, clock = (
        site_of(sources, "app/jobs.py", text)
        for text in ('os.environ["DEBUG"]', 'os.getenv("DEBUG")', "dict(os.environ)", "time.time")
    )
    entry = site_of(sources, CONTRACT, '"OLD"')
    fix = Fix('Add "DEBUG" to "env"', (Edit(entry._replace(end_column=entry.column), '"DEBUG", '),))
    findings = [
        Finding(wrapped, "env", "env.static", "DEBUG", trace, default="0"),
        Finding(required, "env", "env.static", "DEBUG", required=True),
        Finding(optional, "env", "env.static", "DEBUG"),
        Finding(whole, "env", "env.whole", "*"),
        Finding(clock, "clock", "clock.now", "time.time", injected=True),
    ]
    diagnostics = [
        undeclared(wrapped, trace=trace, fix=fix),
        undeclared(required, fix=fix),
        undeclared(optional, fix=fix),
        Diagnostic(whole, "env.whole", "note", "env", "*", "copies the environment", "name each"),
        Diagnostic(
            entry, "contract.unused", "warning", "env", "OLD", "nothing reads `OLD`", "remove it"
        ),
    ]
    sizes = {"env": Size(1, 2, 4, 1, 0), "clock": Size(1, 1, 1, 0, 0)}
    remarks = ("2 JavaScript files were left out",)
    return report_of(sources, diagnostics, findings, sizes=sizes, remarks=remarks)
