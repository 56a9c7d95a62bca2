"""Runs portlint with each round of its agenda shuffled: `shuffled.py SEED ARGUMENT...`."""

import sys
from random import Random

from portlint.analysis.discover.agenda import Agenda

IN_ORDER = Agenda.next_round


def shuffling(seed: int):
    """What to put in place of `Agenda.next_round`."""
    chance = Random(seed)
    return lambda agenda: sorted(IN_ORDER(agenda), key=lambda _: chance.random())


if __name__ == "__main__":
    from portlint.cli import console
    from portlint.driver.findings_cache import FindingsCache
    from portlint.driver.ledger import Ledger

    Agenda.next_round = shuffling(int(sys.argv.pop(1)))
    FindingsCache.load = FindingsCache.save = Ledger._load = Ledger.save = lambda *_: None
    console()
