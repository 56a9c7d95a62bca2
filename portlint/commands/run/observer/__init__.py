"""Watches a process tree's system calls, in any language and without root.

The kernel stops a process at each call that could write, connect or start a program, and asks the
keeper whether to go on. See seccomp_unotify(2). This package runs inside the keeper, so it imports
only the standard library. portlint itself imports only `records`, which loads on any system.

strace could do the watching, but it is seldom installed, cannot refuse one host and allow another,
and stops at every `open` and `recv`, where a filter can look at their flags first.
"""
