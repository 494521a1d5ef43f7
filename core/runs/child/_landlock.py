"""Landlock: the kernel refuses every path that no rule names. See landlock(7)."""

import os
import stat
import struct
from collections.abc import Iterable

from core.runs.child._linux import IS_LINUX, syscall

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = 1
_PATH_BENEATH = 1

_EXECUTE, _WRITE_FILE, _READ_FILE, LIST, _REMOVE_DIR, _REMOVE_FILE = (1 << bit for bit in range(6))
_MAKE_DIR, _MAKE_FILE, _MAKE_SOCKET, _MAKE_FIFO = (1 << bit for bit in range(7, 11))
_MAKE_LINK, _REFER, _TRUNCATE, _IOCTL_DEVICE, _CONNECT_UNIX = (1 << bit for bit in range(12, 17))

READ = _EXECUTE | _READ_FILE | LIST
DEVICE = _READ_FILE | _WRITE_FILE | _TRUNCATE
WRITE = READ | DEVICE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER
"""Regular files and folders only: the bot reads these folders later."""
SCRATCH = WRITE | _MAKE_SOCKET | _MAKE_FIFO | _MAKE_LINK | _CONNECT_UNIX

_FILE_RIGHTS = _EXECUTE | DEVICE
_FIRST_RIGHTS = _REFER - 1
_LATER_RIGHTS = {2: _REFER, 3: _TRUNCATE, 5: _IOCTL_DEVICE, 9: _CONNECT_UNIX}
_SCOPES_ABI = 6
_ABSTRACT_SOCKETS_AND_SIGNALS = 0b11


def abi() -> int:
    """The kernel's Landlock version; 0 where there is none."""
    try:
        return syscall(_CREATE_RULESET, 0, 0, _ASK_VERSION) if IS_LINUX else 0
    except OSError:
        return 0


def restrict(rules: Iterable[tuple[str, int]], version: int) -> None:
    """Limit this process and its descendants to the given rights on the given paths."""
    known = _FIRST_RIGHTS | sum(right for since, right in _LATER_RIGHTS.items() if version >= since)
    attributes = struct.pack("3Q", known, 0, _ABSTRACT_SOCKETS_AND_SIGNALS if version >= _SCOPES_ABI else 0)
    ruleset = syscall(_CREATE_RULESET, attributes, len(attributes), 0)
    try:
        for path, rights in rules:
            _allow(ruleset, path, rights & known)
        syscall(_RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        target = os.open(path, os.O_PATH | os.O_CLOEXEC)
    except OSError:
        return
    try:
        if not stat.S_ISDIR(os.fstat(target).st_mode):
            rights &= _FILE_RIGHTS
        if rights:
            syscall(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, target), 0)
    finally:
        os.close(target)
