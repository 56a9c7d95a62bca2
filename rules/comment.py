"""Rules about `portlint:` comments."""

from collections.abc import Iterator

from portlint.api import Problem, Survey, project_rule


@project_rule("comment.invalid", severity="warning")
def invalid(survey: Survey) -> Iterator[Problem]:
    """A `portlint:` comment cannot be understood, and so has no effect.

    A directive is `allow RULE -- reason` or `assume KIND VALUE, VALUE -- reason`, where the kind
    is `env`, `hosts` or `writes`. The reason is required.
    """
    for directive in survey.directives:
        if directive.fault:
            yield Problem(
                f"this directive is ignored: {directive.fault}",
                "write `portlint: allow RULE -- reason` or `portlint: assume KIND VALUE -- reason`",
                site=directive.site,
                value=directive.text,
            )


@project_rule("comment.unused", severity="warning")
def unused(survey: Survey) -> Iterator[Problem]:
    """A `portlint:` comment does nothing.

    The rule that it allows does not fire on that statement, or the values that it assumes are not
    needed there. Left in place, it would hide a future problem.
    """
    for directive in survey.directives:
        if not directive.fault and not directive.used:
            yield Problem(
                f"`{directive.text}` has no effect on this statement",
                "remove the comment, or move it to the statement that it is meant for",
                site=directive.site,
                value=directive.text,
            )
