"""A quick run repeats an analysis on a fixed sample. `PORTLINT_TESTS=whole` leaves nothing out."""

import os
from collections import Counter
from zlib import crc32

from portlint.testing import _differences, check_case, find

IS_WHOLE = os.environ.get("PORTLINT_TESTS") == "whole"

ONE_IN = {
    "test_same_result.py::test_many_jobs_and_both_caches_find_what_one_job_does": 20,
    "test_edits.py::test_random_edits": 4,
    "test_cache_histories.py::test_a_cached_run_reports_what_an_uncached_one_does": 6,
    "test_order.py::test_the_order_of_units": 5,
    "test_order.py::test_the_names_of_files": 3,
    "test_order.py::test_unrelated_classes_with_the_same_members": 5,
    "test_routes.py::test_an_effect_at_the_end_of_detours": 4,
}
"""Tests whose parameters repeat one check. Those with an expectation of their own always run."""


def sample(items):
    """Every nth run of each test above, from its first."""
    seen = Counter()
    for item in items:
        name = item.nodeid.partition("[")[0].rpartition("/")[2]
        if IS_WHOLE or seen[name] % ONE_IN.get(name, 1) == 0:
            yield item
        seen[name] += 1


def examples(whole):
    """How many a property test tries. The first is the simplest, and never enough."""
    return whole if IS_WHOLE else max(2, whole // 4)


def check_sampled(case):
    """The labels are always checked, and the exhaustive run for one case in ten."""
    if IS_WHOLE or crc32("".join(case.files.values()).encode()) % 10 == 0:
        check_case(case)
    else:
        lazy = find(case.files)
        assert not lazy.unreadable
        assert not (faults := _differences(case, lazy.findings)), "\n".join(faults)
