"""`portlint triage`."""

import argparse
import math
import os
import time
from collections.abc import Mapping

from portlint.cli.gate import add_bounds_arguments, read_envelope
from portlint.cli.messages import log, say
from portlint.cli.output import write_stdout
from portlint.commands.gate.faults import fault_lines
from portlint.commands.triage.audit import Audit, Item, read_audit
from portlint.commands.triage.chat import Degraded, Patience, ask
from portlint.commands.triage.display import recording_lines
from portlint.commands.triage.endpoint import endpoint_from
from portlint.commands.triage.prompts import Answer
from portlint.commands.triage.recording import Recording, read_recording, require_writable
from portlint.commands.triage.triage import record, requests_for
from portlint.model.errors import PortlintError
from portlint.model.results import RuleInfo
from portlint.model.spelling import counted
from portlint.report.safe import dump_json
from portlint.rulebook import load_rulebook

_EXAMPLES = """\
examples:
  portlint check --format json --output audit.json
  portlint triage --audit audit.json --model NAME --dry-run
  portlint triage --audit audit.json --model NAME --record triage.json
  portlint triage --audit audit.json --replay triage.json --require-exit 0

--record sends excerpts of your source to the OpenAI-compatible endpoint in MODEL_BASE_URL, with
the key in MODEL_API_KEY. There is no default endpoint.

exit status: 0 done, whatever the model said; 1 --require-exit not met; 2 not completed
"""
_LONGEST_TIMEOUT = 3600
_MOST_RETRIES = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add("--audit", required=True, metavar="FILE", help="the output of check --format json")
    add_mode = parser.add_mutually_exclusive_group().add_argument
    add_mode("--record", metavar="FILE", help="ask the model, and save its answers here")
    add_mode("--replay", metavar="FILE", help="print saved answers, with no network")
    add("--dry-run", action="store_true", help="print the requests, and send nothing")
    add(
        "--require-exit",
        type=int,
        choices=(0, 1, 2),
        metavar="N",
        help="exit 1 unless the audit's own status is N",
    )
    add("--model", metavar="NAME", help="the model to ask")
    add(
        "--timeout",
        type=float,
        default=60,
        metavar="SECONDS",
        help="the time for one attempt (default: %(default)s)",
    )
    add(
        "--retries",
        type=int,
        default=2,
        metavar="N",
        help="further attempts after no response, a 429 or a 5xx (default: %(default)s)",
    )
    add("--isolated", action="store_true", help="ignore the project's settings and plug-ins")
    add("--envelope", metavar="FILE", help="send only if this run card passes, and in its time")
    add_bounds_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if misuse := _misuse(args):
        raise PortlintError(misuse)
    audit = read_audit(args.audit)
    rules = load_rulebook(installed=False).infos
    if args.replay is not None:
        say(recording_lines(read_recording(args.replay, audit), audit))
    elif args.dry_run:
        _show_requests(args, audit, rules)
    else:
        say(recording_lines(_record(args, audit, rules), audit))
    if args.require_exit in (None, audit.status):
        return 0
    log(f"the audit's status is {audit.status}, but --require-exit is {args.require_exit}")
    return 1


def _misuse(args: argparse.Namespace) -> str | None:
    if args.replay is not None:
        sends = args.dry_run or args.envelope is not None
        return "--replay sends nothing, so it takes no --dry-run or --envelope" if sends else None
    if args.record is None and not args.dry_run:
        return "give one of --record FILE, --replay FILE and --dry-run"
    if not 0 < args.timeout <= _LONGEST_TIMEOUT:
        return f"--timeout must be above 0, and at most {_LONGEST_TIMEOUT}"
    if not 0 <= args.retries <= _MOST_RETRIES:
        return f"--retries must be from 0 to {_MOST_RETRIES}"
    return None


def _model(args: argparse.Namespace) -> str:
    if not args.model:
        raise PortlintError("name the model with --model; there is no default")
    return str(args.model)


def _deadline(args: argparse.Namespace) -> float:
    """Raises if the run card does not pass."""
    if args.envelope is None:
        return math.inf
    faults, seconds = read_envelope(args.envelope, args)
    if faults:
        lines = [
            "the run card did not pass, so nothing was sent",
            *fault_lines(args.envelope, faults),
        ]
        raise PortlintError("\n".join(lines))
    return time.monotonic() + seconds


def _show_requests(args: argparse.Namespace, audit: Audit, rules: Mapping[str, RuleInfo]) -> None:
    _deadline(args)
    requests = requests_for(audit, rules, _model(args), isolated=args.isolated)
    write_stdout(dump_json(list(requests.values())))
    log(f"dry run: --record would send {counted(len(requests), 'request')} to MODEL_BASE_URL")


def _record(args: argparse.Namespace, audit: Audit, rules: Mapping[str, RuleInfo]) -> Recording:
    patience = Patience(args.timeout, args.retries, _deadline(args))
    endpoint, model = endpoint_from(os.environ), _model(args)
    require_writable(args.record)
    requests = requests_for(audit, rules, model, isolated=args.isolated)
    log(f"sending {counted(len(requests), 'excerpt')} to {endpoint.url}")

    def ask_about(item: Item) -> Answer | Degraded:
        outcome = ask(endpoint, requests[item], patience)
        log(f"{item.file}:{item.line}: {'answered' if isinstance(outcome, Answer) else 'degraded'}")
        return outcome

    return record(args.record, audit, rules, model, ask_about)
