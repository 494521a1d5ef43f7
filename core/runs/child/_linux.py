"""The Linux calls that Python lacks. The process controls do nothing on other systems."""

import ctypes
import os
import signal
import struct
import sys
from typing import Any

IS_LINUX = sys.platform == "linux"

_SET_PARENT_DEATH_SIGNAL = 1
_SET_CHILD_SUBREAPER = 36
_SET_NO_NEW_PRIVILEGES = 38
_CAPABILITY_VERSION = 0x20080522
_CAP_DAC_OVERRIDE = 1 << 1

_libc = ctypes.CDLL(None, use_errno=True)


def syscall(number: int, *args: Any) -> int:
    return _call(_libc.syscall, number, *args)


def prctl(option: int, first: int, second: Any = 0) -> None:
    if IS_LINUX:
        _call(_libc.prctl, option, first, second, 0, 0)


def adopt_orphans() -> None:
    prctl(_SET_CHILD_SUBREAPER, 1)


def die_with_parent() -> None:
    prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def drop_privileges() -> None:
    """Give up root's powers for good, except that of reading an installation that another user owns."""
    prctl(_SET_NO_NEW_PRIVILEGES, 1)
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0))
    held = ctypes.create_string_buffer(struct.calcsize("6I"))
    _call(_libc.capget, header, held)
    kept = struct.unpack_from("I", held)[0] & _CAP_DAC_OVERRIDE
    _call(_libc.capset, header, struct.pack("6I", kept, kept, 0, 0, 0, 0))


def _call(function: Any, *args: Any) -> int:
    result: int = function(*(ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
