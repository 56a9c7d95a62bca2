"""Dockerfiles are read as BuildKit reads them."""

import pytest

START = "FROM python AS first\nCOPY . .\n"


@pytest.fixture
def image(deployed):
    def read(text):
        deployment = deployed({"Dockerfile": text})
        assert deployment.unreadable == ()
        [service] = deployment.services
        return service

    return read


def values(service):
    return {name: each.value for name, each in service.environment.items()}


@pytest.mark.parametrize(
    "lines",
    [
        "# RUN pip install \\\n#   debugpy",
        "  # CMD python app.py \\",
        'RUN cat <<< "hi"',
        "RUN echo $((1<<4)) $((1 << 4))",
        "RUN echo '<<EOF' \"a <<EOF\" \\<<EOF",
        'RUN ["echo", "<<EOF"]',
        "LABEL a=<<EOF b=it's",
        "ARG V=1 # pinned",
        "EXPOSE 8000 # web",
        "RUN echo a\\\\",
        "RUN a \\  \n\n  # ENV B=1\n  b \\\n\\\n c",
        "RUN cat << EOF\nENV B=1\nEOF",
        "RUN <<-'A' cat && cat <<\"B\"\n\tENV B=1 \\\n\tA\n B\nFROM x\nB",
        "run --mount=type=cache,target=/a <<EOF\n# \\\nEOF",
        "ONBUILD ENV B=1\nONBUILD RUN <<EOF\nENV B=1\nEOF",
        "# escape=`\nMAINTAINER José\nSTOPSIGNAL 9\nHEALTHCHECK NONE",
        'HEALTHCHECK CMD [ "$HOME" = /root ]',
    ],
)
def test_no_line_hides_those_below_it(image, lines):
    service = image(f'{START}{lines}\nENV A=1\nCMD ["python", "app.py"]')
    assert (values(service), service.entries) == ({"A": "1"}, ("app.py",))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("ENV a.b=1 C= 'D'=\"x y\" E=x\\ y", {"a.b": "1", "C": "", "D": "x y", "E": "x y"}),
        ('ENV A one  "two" # three', {"A": "one  two # three"}),
        ("ENV A=o\\\nne \\", {"A": "one"}),
        (
            "ARG V=1\nENV A='$V' B=\\$V C=\"'$V'\" D=\"\\$V\"",
            {"A": "$V", "B": "$V", "C": "'1'", "D": "$V"},
        ),
        ("ARG V=3.1.2\nENV A=${V%.*} B=${V%%.*} C=${V#*.}", {"A": "3.1", "B": "3", "C": "1.2"}),
        ("ARG V=a.b.c\nENV A=${V##*.} B=${V/./-} C=${V//./}", {"A": "c", "B": "a-b.c", "C": "abc"}),
        (
            "ENV E=\nENV A=${E-x} B=${E:-x} C=${E+x} D=${E:+x}",
            {"E": "", "A": "", "B": "x", "C": "x", "D": ""},
        ),
        ("ENV A=${X:-${Y:-${Z:-deep}}} B=$X", {"A": "deep", "B": None}),
        ("ENV A=1\nENV A=2 B=$A", {"A": "2", "B": "1"}),
        ("ARG V=1 W=$V\nFROM first\nENV A=$W", {"A": "1"}),
        ("ARG V=1\nFROM python\nCOPY . .\nARG V\nENV A=${V:-own}", {"A": "own"}),
        ("ONBUILD ENV A=1\nFROM FIRST", {"A": "1"}),
    ],
)
def test_values(image, lines, expected):
    assert values(image(START + lines)) == expected


def test_a_stage_sees_a_global_argument_only_by_declaring_it(image):
    service = image(f"ARG V=1\n{START}ENV A=${{V:-none}}\nARG V\nENV B=$V")
    assert values(service) == {"A": "none", "B": "1"}


def test_the_escape_directive(image):
    service = image(f"# syntax=a/b\n#Escape = `\n{START}ENV A=c:\\a\\ `\n  B=`$x")
    assert values(service) == {"A": "c:\\a\\", "B": "$x"}
    assert service.environment["B"].site[1:] == (6, 3, 6, 4)


def test_paths_with_spaces(image):
    service = image(f'{START}WORKDIR "/my app"\nVOLUME ["a b", "/c"]')
    assert [each.path for each in service.mounts] == ["/my app/a b", "/c"]


def test_bytes_that_are_not_utf_8(image):
    service = image(f"# José\n{START}ENV A=é B=1".encode("latin-1"))
    assert values(service) == {"A": None, "B": "1"}


def test_a_script_in_a_heredoc_is_followed(image):
    service = image(f'{START}COPY <<"EOF" /bin/go\n#!/bin/sh\necho $A\npython app.py\nEOF\nCMD go')
    assert [(each.value, each.site.line) for each in service.startup] == [("A", 5)]
    assert service.entries == ("app.py",)


@pytest.mark.parametrize(
    ("line", "shown", "cause"),
    [
        ("VOLUME ['/srv/files']", "VOLUME ['/srv/files']", "double quotes"),
        ('CMD ["run", "plum7",]', 'CMD ["***", "*****",]', "must be JSON"),
        ("ENVV TOKEN=plum7", "ENVV TOKEN=*****", "no Dockerfile instruction"),
        ("ENV TOKEN=a plum7", "ENV TOKEN=* *****", "`NAME=value` pairs"),
        ("RUN <<EOF", "RUN <<***", "no closing line"),
    ],
)
def test_a_faulty_line_is_shown_without_its_values_and_the_rest_is_read(
    scratch, line, shown, cause
):
    scratch.code()
    scratch.contract()
    scratch.write("Dockerfile", f"{START}{line}\nCMD echo $LATER\n")
    report = scratch.run("check").out
    assert f"3 | {shown}\n" in report
    assert cause in report
    assert "`LATER`" in report
