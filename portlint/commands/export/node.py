"""A script that starts Node with the contract's permissions."""

from portlint.commands.confine.needs import Needs
from portlint.commands.export.caveats import Caveat, Export, blind_spots
from portlint.commands.export.launcher import script, writable_paths
from portlint.commands.export.target import Target

# The switch was renamed in 22.13, and from 25 it also closes the network.
_SWITCH = """\
case "$(node --help)" in
  *--allow-net*) permission="--permission --allow-net" ;;
  *" --permission"*) permission=--permission ;;
  *) permission=--experimental-permission ;;
esac
"""
# Only as the script starts is it known which paths are the same, or begin alike.
_FLAGS = r"""# Node aborts on a repeated path, and denies one that is the beginning of another.
flags='
const all = process.argv.slice(1).map((each) => path.resolve(each));
const widened = all.map((each) => {
  const stem = each.replace(/\/\*$/, "");
  const begins = (other) => other.startsWith(stem) && !`${other}/`.startsWith(`${stem}/`);
  return all.some(begins) ? `${stem}*` : each;
});
const covers = (a, b) => a !== b && a.endsWith("*") && `${b}/`.startsWith(a.slice(0, -1));
for (const each of new Set(widened))
  if (!widened.some((other) => covers(other, each)))
    process.stdout.write(` "--allow-fs-write=${each.replace(/["$`\\]/g, "\\$&")}"`);
'
"""


def render(needs: Needs, target: Target) -> Export:
    notes: list[Caveat] = []
    paths = writable_paths(needs, target, notes)
    command = ["node $permission --allow-fs-read='*'"]
    preamble = _SWITCH
    if paths is None:
        command.append("--allow-fs-write='*'")
    elif paths:
        # Without the star, a folder that does not exist yet is taken for a file.
        words = (each.argument(suffix="/'*'" if each.is_folder else "") for each in paths)
        listing = " \\\n  ".join(['node -e "$flags" --', *words])
        preamble += f'{_FLAGS}writes=$({listing}) || exit\neval "set -- $writes \\"\\$@\\""\n'
        notes.append("Widened: a path that begins another, as `log` does `logs`, to `log*`.")
    notes += [
        "May fail: even inside a writable folder, Node then denies `fsync`, `{flush: true}`, "
        "`fchmod`, `futimes` and `symlink`, which many databases and atomic writers use.",
        "Left out: variables and hosts, which Node cannot limit by name.",
        "The contract does not cover reads, child processes, workers or native code. Reads are "
        "allowed; add --allow-child-process, --allow-worker or --allow-addons for the others.",
    ]
    return script("node", [*notes, *blind_spots(needs, "writes")], command, preamble)
