from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sampling import examples

LINES = [
    *(f'os.environ["{name}"]' for name in ("A", "B", "HOME")),
    *(f'open("{path}", "w")' for path in ("a", "out/a", "out/b", "out/deep/c")),
    'urllib.request.urlopen("https://api.example.org/v1")',
    'open(sys.argv[1], "w")',
    "os.getenv(sys.argv[1])",
    "time.time()",
    "def f(now=time.time): pass",
]
programs = st.lists(st.sampled_from(LINES), unique=True)


@settings(
    max_examples=examples(15),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(first=programs, second=programs)
def test_init_and_update_leave_a_passing_contract_and_nothing_to_redo(scratch, first, second):
    (scratch.folder / "runtime.contract.json").unlink(missing_ok=True)
    scratch.code(*first)
    assert scratch.run("init").status == scratch.check()[0] == 0
    scratch.code(*second)
    assert scratch.run("update", "--prune").status == scratch.check()[0] == 0
    assert scratch.run("update", "--prune", "--dry-run") == (0, "", "")
