"""Answers each stopped call, and sends what it learns to portlint."""

import errno
import pickle
import socket
import threading
from collections.abc import Mapping
from contextlib import suppress
from queue import SimpleQueue

from portlint.commands.run.observer.caller import Caller
from portlint.commands.run.observer.files import Files
from portlint.commands.run.observer.network import Network
from portlint.commands.run.observer.records import Contact, Gap, Record
from portlint.commands.run.observer.seccomp import Call, Listener

# The caller is gone, or passed an argument that the kernel is about to reject.
_CALLERS_OWN = {
    *(errno.ENOENT, errno.ESRCH, errno.EIO, errno.EBADF),
    *(errno.EINVAL, errno.EAGAIN, errno.EAFNOSUPPORT),
}


class Observer:
    def __init__(self, line: socket.socket, variables: Mapping[str, str], own_folder: str) -> None:
        """Watches the processes that the calling thread starts from now on."""
        self._line, self._variables = line, variables
        self._refusals: dict[Record, bool] = {}
        self._lock = threading.Lock()
        self._network: Network | None = None
        # This thread starts first, so that its own calls are not stopped.
        handed: SimpleQueue[tuple[Listener, Files, Network]] = SimpleQueue()
        threading.Thread(target=lambda: self._serve(*handed.get()), daemon=True).start()
        try:
            listener = Listener()
        except OSError as error:
            self._report(Gap(error.strerror or "", is_total=True))
            return
        files = Files(self._report, own_folder)
        self._network = Network(listener, files, self._report)
        handed.put((listener, files, self._network))

    def finish(self) -> None:
        if self._network:
            self._network.finish()

    def _serve(self, listener: Listener, files: Files, network: Network) -> None:
        handlers = files.handlers | network.handlers
        for call in listener:
            caller, error = Caller(call.thread, self._variables), None
            try:
                network.settle(call.thread, call)
                error = handlers.get(call.name, self._foreign)(call, caller)
            except PermissionError:
                self._unobserved(caller, "may not be read (in Docker, add `--cap-add SYS_PTRACE`)")
            except Exception as fault:  # a fault of ours must not leave the program waiting
                if getattr(fault, "errno", None) not in _CALLERS_OWN:
                    self._unobserved(caller, f"met {type(fault).__name__} in `{call.name}`")
            listener.answer(call, error)

    def _foreign(self, call: Call, caller: Caller) -> None:
        self._unobserved(caller, "is built for another architecture")

    def _unobserved(self, caller: Caller, why: str) -> None:
        with suppress(OSError):
            self._report(Gap(f"the process `{caller.name()}` {why}"))

    def _report(self, record: Record) -> bool:
        """Sends a record once. For a contact, gives whether portlint wants it refused."""
        with self._lock, suppress(OSError):  # portlint is gone, and the command is being killed
            if record not in self._refusals:
                self._line.sendall(pickle.dumps(record))
                self._refusals[record] = isinstance(record, Contact) and self._line.recv(1) == b"1"
        return self._refusals.get(record, False)
