"""Runs portlint, and prints what the analysis cost as the last line of stderr.

The cost is counted in evaluated nodes and entered wrappers, which no machine's speed changes.
"""

import atexit
import json
import sys

from portlint.analysis.discover.contexts import CallContext
from portlint.analysis.evaluate import evaluator

if __name__ == "__main__":
    from portlint.cli import main

    cost = {"evaluations": 0, "entries": 0}
    compute, make_context = evaluator._computed, CallContext.__init__

    def counted_computation(*arguments):
        cost["evaluations"] += 1
        return compute(*arguments)

    def counted_context(context, *arguments):
        make_context(context, *arguments)
        cost["entries"] += context.level > 0

    evaluator._computed, CallContext.__init__ = counted_computation, counted_context
    atexit.register(lambda: print(json.dumps(cost), file=sys.stderr))
    sys.exit(main(sys.argv[1:]))
