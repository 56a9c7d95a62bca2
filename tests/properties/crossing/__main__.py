"""Runs the whole crossing, and prints a table of its grades and then the silent programs.

PYTHONPATH=tests python -m properties.crossing [python|javascript] [changes|callers]
"""

import sys
from collections import Counter, defaultdict
from itertools import product

from properties.crossing.generate import FAMILIES, LANGUAGES
from properties.crossing.score import GRADES, score

if unknown := set(sys.argv[1:]) - {*LANGUAGES, *FAMILIES}:
    sys.exit(f"neither a language nor a family: {', '.join(sorted(unknown))}")
chosen = ([each for each in axis if each in sys.argv] or axis for axis in (LANGUAGES, FAMILIES))
silent = []
for language, family in product(*chosen):
    rows = defaultdict(Counter)
    for result in score(language, family):
        for row in (("all", "uses"), *result.labels.items()):
            rows[row][result.grade] += 1
        if result.grade == "silent":
            silent.append(result)
    print(f"{language} {family}".ljust(48), *(grade.rjust(7) for grade in GRADES))
    for row, counts in sorted(rows.items()):
        print(f"  {': '.join(row):46}", *(f"{counts[grade]:7}" for grade in GRADES), flush=True)
print(*silent, sep="\n")
sys.exit(bool(silent))
