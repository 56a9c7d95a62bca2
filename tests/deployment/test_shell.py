"""Shell is parsed as bash parses it, and read as if every branch ran."""

import subprocess
from shutil import which

import pytest
from hypothesis import given
from hypothesis import strategies as st

from portlint.deployment.document import Document
from portlint.deployment.startup.shell import Script, Shell

VALID = r"""
until (exec 3<>/dev/tcp/localhost/5432); do sleep 1; done
H=08; echo $((10#$H)) $(( ${H}0 )) $((1 << 2)) $[1+2]; ((H++, H = H ? 1 : 2))
for arg do echo "$arg"; done; for a in; do :; done; for a in b; { :; }; for ((;;)); do :; done
cat <<EOF > /dev/null; true¶x¶EOF
if ! python - <<EOF; then exit 1; fi¶print(1)¶EOF
cat <<A 2>&1 <<-"B C" | cat &¶AB¶ A¶"¶A¶→$(¶→B C
x=$(cat <<A¶it's¶A¶); (cat <<\A)¶`¶A
<<A cat |¶x¶A¶cat
cat >/dev/null <<< a; { :; } <<< a; cat < <(echo) > >(cat) |& cat; exec {fd}>&- 3>&-
x=1; echo ${x:$x:1} ${x: -1} ${x//\//_} ${x%%[!0-9]*} ${x@Q} ${x:-a (b);} ${x:-$(echo "}")} ${#}
case a in (a) ;& -*|""|*\ *) :;;& b) esac; case a in esac
[ a \> b -a \( a = b \) ] || [ a = a 2>/dev/null ] || [[ a =~ ^(a|[[:space:]])+\)$ && a < b ]]
function a { :; }; b() ( : ); c.d::e() if :; then (:) fi; time -p { :; }; coproc A { :; }
echo $ "$" a$/b a#b \# `echo \`echo\`` "`echo "a"`" $'b\'' $() $((echo a) ) # it's <<A
x=(a [2]=b # it's¶); x+=(c); declare -A y=([a]=1); echo ${x[@]:1} ${#x[@]} ${!x[@]}
x=1 >/dev/null
""".strip().splitlines()


@pytest.fixture
def start(deployed):
    def read(script):
        deployment = deployed({"start.sh": script})
        [service] = deployment.services
        return service, deployment.unreadable

    return read


def effects(service):
    return sorted({f"{each.kind} {each.value}" for each in service.startup})


@pytest.mark.parametrize("lines", VALID)
def test_valid_shell_is_read_to_its_end(start, lines):
    script = lines.replace("¶", "\n").replace("→", "\t") + "\ntouch /end\n"
    if which("bash"):
        subprocess.run(["bash", "-n"], input=script.encode(), check=True)
    service, unreadable = start(script)
    assert (unreadable, "writes /end" in effects(service)) == ((), True)


@pytest.mark.parametrize("line", ["fi", "if a; then", "echo 'a", "echo `a", "echo $(a", "a b (c)"])
def test_a_fault_leaves_the_file_unread_and_keeps_what_was_found(start, line):
    service, [fault] = start(f"touch /a\n{line}\ntouch /b\n")
    assert (fault.site.line, service.is_followed) == (2, False)
    assert "the fault is portlint's" in fault.reason
    assert effects(service) == ["writes /a", "writes /b"]


PIECES = (
    "if then fi for in do done case esac f() { } ( ) (( [[ ]] $( $(( ${ $a a= <<A A ; ;; | && >"
)
PIECES += " ' \" ` \\ # * , export set -- shift mktemp dirname"


@given(st.lists(st.sampled_from([*PIECES.split(), " ", " ", "\n"]), max_size=25))
def test_any_text_is_read_without_a_crash(pieces):
    shell, document = Shell(), Document("a.sh", "".join(pieces))
    script = Script(document, shell)
    sites = [each.site for each in shell.run(script) if hasattr(each, "site")]
    assert all(site.line <= len(document.lines) for site in (*sites, *script.faults))


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("cat <<A 2>&1 | tee /a\n$B\nA", ["env B", "writes /a"]),
        ("tee 2>&1 /a >& /b; exec 3<> /c", ["writes /a", "writes /b", "writes /c"]),
        ("if x; then D=/a; elif y; then D=/b; else D=/c; fi; touch $D", ["/a", "/b", "/c"]),
        ("if x; then D=/a; touch $D/1; else D=/b; touch $D/2; fi", ["/a/1", "/b/2"]),
        ("D=/a; x && D=/b; (D=/c); touch $D", ["/a", "/b"]),
        ('for d in /a /b; do mkdir "$d/x"; done; mkdir /c/{1,2}', ["/a/x", "/b/x", "/c/1", "/c/2"]),
        ('L="/a /b"; M=(/c); M+=("/d e"); touch $L "${M[@]}"', ["/a", "/b", "/c", "/d e"]),
        ('f() { local d=$1; touch "$d" "$2"; }; f /a /b', ["/a", "/b"]),
        ('f() { gosu app "$@"; }; f touch /a', ["/a"]),
        ("f() { touch /a; f; }; trap 'rm /b' EXIT", ["/a", "/b"]),
        ('F=/a/b.log; mkdir "$(dirname "$F")" ${F%.log}', ["/a", "/a/b"]),
        ('cd "$(dirname "$(readlink -f "$0")")"; rm -f *.pid "$(pwd)/a"', ["./*.pid", "./a"]),
        ("sh <<'A'\ntouch /a\nA", ["/a"]),
        ('gunicorn --access-logfile "${LOG:--}" a:b', ["env LOG", "${LOG}", "<tmp>"]),
        ("echo > /dev/tcp/db/5432; curl -m 5 api:80/up", ["hosts api", "hosts db"]),
        ("curl https://$SHOP.example.org", ["env SHOP", "hosts *.example.org"]),
        ('nc -z "${DB:-db}" 5432', ["env DB", "hosts ${DB}", "hosts db"]),
        ("echo >&2 >/dev/stderr > >(cat) >/proc/$$/fd/1; chown a $(x); curl file:///a", []),
        ('touch "$1"; cd "$(x)"; touch a', ["*", "*/a"]),
        ('curl -H "a: b" "$(cat url)"', ["hosts *"]),
        ("git pull origin main", ["hosts *"]),
        ("command -v wget; curl --version; git status", []),
        ("cp a/b c . ; cp d /e/", ["./b", "./c", "/e/d"]),
        ("sh -c 'touch \"$1\"' - /a", ["/a"]),
        ("curl --oauth2-bearer a.b.c --fail db:80", ["hosts db"]),
        ('curl --pass "${P:-a.b}" "$U"', ["env P", "env U", "hosts ${U}"]),
        ("GUNICORN_CMD_ARGS='--pid /a' gunicorn a:b", ["/a", "<tmp>"]),
    ],
)
def test_what_a_script_does(start, script, expected):
    wanted = [e if e.startswith(("env ", "hosts ", "writes ")) else f"writes {e}" for e in expected]
    assert effects(start(script)[0]) == sorted(wanted)


@pytest.mark.parametrize(
    ("script", "exported"),
    [
        ("B=1; set -ea; A=1; set +a; C=1", "A"),
        ("set -o allexport; : ${A:=1}; read B; set +o allexport; C=1", "AB"),
        ("#!/bin/sh -a\nA=1", "A"),
        ("declare -rx A=1; typeset -x B=1; declare C=1; export -n D=1", "AB"),
        ('v=A; export "$v"="eu" "B=1"', "AB"),
        ("for v in A B; do export $v=1; done", "AB"),
        ("export A; A=1; B=1; export B; C=1", "AB"),
        ("eval 'A=1'; export A", "A"),
    ],
)
def test_what_a_script_exports(start, script, exported):
    assert sorted(start(script)[0].environment) == list(exported)


def test_an_unknown_path_or_host_is_reported_as_in_code(scratch):
    scratch.code()
    scratch.contract(writes=["<dynamic>"])
    scratch.write("start.sh", 'touch "$(a)"\ntouch "$(b)"\ncurl "$(c)"\n')
    unknown = ["warning fs.dynamic *", "warning fs.dynamic *", "note net.dynamic *"]
    assert scratch.check("--all") == (0, unknown)
    scratch.contract(writes=["/data/"])
    scratch.write("start.sh", 'touch "$(a)" # portlint: assume writes /data/a -- a says so\n')
    assert scratch.check("--all") == (0, [])
