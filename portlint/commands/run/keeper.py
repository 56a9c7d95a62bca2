"""The parent of a watched command: it confines and observes it, and outlives every descendant.

It is a process of its own, since only that can enter a namespace or clean up after a portlint that
was killed. It is given two sockets. On the first the job comes in and a refusal goes out, and when
the other end closes, the command is killed. The observer reports on the second.
"""

import ctypes
import fcntl
import json
import marshal
import os
import signal
import socket
import struct
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from portlint.commands.run.observer.watch import Observer

FORWARDED = (
    *(signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT),
    *(signal.SIGUSR1, signal.SIGUSR2, signal.SIGWINCH),
)
# These ask a server to reload, and would kill its workers.
_FOR_THE_COMMAND_ALONE = signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2

_CLONE_NEWUSER, _CLONE_NEWNET = 0x10000000, 0x40000000
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
_PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 36, 38
_LANDLOCK_RESTRICT_SELF = 446


def main(*descriptors: int) -> int:
    line, reports = (socket.socket(fileno=each) for each in descriptors)
    job = marshal.load(line.makefile("rb"))
    try:
        if job["no_network"]:
            _leave_the_network()
    except OSError as error:
        return _refuse(
            line,
            f"--no-network needs a Linux user and network namespace: {error.strerror}\n"
            "The command was not run. Allow unprivileged user namespaces, "
            "or use a container with `--network none`.",
        )
    for ruleset in job["rulesets"]:
        libc = ctypes.CDLL(None, use_errno=True)
        if libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) or libc.syscall(
            _LANDLOCK_RESTRICT_SELF, ruleset, 0
        ):
            cause = os.strerror(ctypes.get_errno())
            return _refuse(line, f"--enforce was refused: {cause}\nThe command was not run.")
    if sys.platform == "linux":  # orphans, daemons included, become children of this process
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, FORWARDED)
    variables = {os.fsdecode(name): os.fsdecode(value) for name, value in job["variables"].items()}
    observer = Observer(reports, variables, os.fsdecode(job["own_folder"]))
    try:
        # `process_group=0` would use vfork, which can keep the observer from answering the exec.
        command = subprocess.Popen(job["command"], env=job["variables"], preexec_fn=os.setpgrp)
    except OSError as error:
        return _refuse(line, f"cannot run `{os.fsdecode(job['command'][0])}`: {error.strerror}")

    def send(number: int, frame: object = None) -> None:
        with suppress(OSError):
            os.killpg(command.pid, number)

    def tell(number: int, frame: object = None) -> None:
        with suppress(OSError):
            os.kill(command.pid, number)

    def kill_when_abandoned() -> None:
        with suppress(OSError):
            line.recv(1)
        send(signal.SIGKILL)
        tell(signal.SIGKILL)  # it may have left its group

    for number in FORWARDED:
        signal.signal(number, tell if number in _FOR_THE_COMMAND_ALONE else send)
    line.sendall(b"\n")
    threading.Thread(target=kill_when_abandoned, daemon=True).start()
    while (ended := os.wait())[0] != command.pid:
        pass
    command.returncode = status = os.waitstatus_to_exitcode(ended[1])
    send(signal.SIGKILL)
    _kill_orphans()
    observer.finish()
    return status if status >= 0 else 128 - status


def _refuse(line: socket.socket, reason: str) -> int:
    line.sendall(json.dumps(reason).encode() + b"\n")
    return 2


def _leave_the_network() -> None:
    if sys.platform != "linux":
        raise OSError(0, "this system has none")
    user, group = os.geteuid(), os.getegid()
    if ctypes.CDLL(None, use_errno=True).unshare(_CLONE_NEWUSER | _CLONE_NEWNET):
        raise OSError(0, f"the kernel refused one ({os.strerror(ctypes.get_errno())})")
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as control:
        fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


def _kill_orphans() -> None:
    """Killing one generation hands the next to this process, until none is left."""
    while True:
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return
        for record in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError, IndexError):
                if int(record.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                    child = int(record.parent.name)
                    try:
                        os.kill(child, signal.SIGKILL)
                    except PermissionError:
                        return  # it changed its user, as under sudo
                    os.waitpid(child, 0)
