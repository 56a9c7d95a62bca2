"""A script that starts Node with the contract's permissions."""

from portlint.commands.export.caveats import blind_spots
from portlint.commands.export.launcher import script, writable_paths
from portlint.commands.export.needs import Deployment, Needs

_WRITE = "--allow-fs-write"
# The switch was renamed in 22.13, and from 25 it also closes the network.
_SWITCH = """\
case "$(node --help)" in
  *--allow-net*) permission="--permission --allow-net" ;;
  *" --permission"*) permission=--permission ;;
  *) permission=--experimental-permission ;;
esac
"""


def render(needs: Needs, deployment: Deployment) -> str:
    notes: list[str] = []
    paths = writable_paths(needs, deployment, notes)
    command = ["node $permission --allow-fs-read='*'"]
    if paths is None:
        command.append(f"{_WRITE}='*'")
    for path in paths or ():
        # Without the star, a folder that does not exist yet is taken for a file.
        command.append(path.flag(_WRITE, "/'*'" if path.is_folder else ""))
    notes += [
        "Left out: variables and hosts, which Node cannot limit by name.",
        "The contract does not cover reads, child processes, workers or native code. Reads are "
        "allowed; add --allow-child-process, --allow-worker or --allow-addons for the others.",
    ]
    return script("node", [*notes, *blind_spots(needs, "writes")], command, _SWITCH)
