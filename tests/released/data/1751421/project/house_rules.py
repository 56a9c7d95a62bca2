from portlint.api import Problem, rule


@rule("house.retired", severity="warning", judges=["env.static"])
def retired(finding, contract):
    """A retired variable is read."""
    if finding.value.startswith("OLD_"):
        yield Problem(f"`{finding.value}` is retired", "stop reading it")
