"""A seccomp filter for what Landlock leaves open: sockets, other processes and files' metadata."""

import ctypes
import errno
import os
import socket
import struct
from collections.abc import Iterator, Sequence

from core.runs.child._linux import prctl

_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
"""Each machine's column in the tables below, and its audit number."""

_Numbers = tuple[int, int | None]
_REFUSED: dict[str, _Numbers] = {
    "ptrace": (101, 117), "process_vm_readv": (310, 270), "process_vm_writev": (311, 271),
    "pidfd_getfd": (438, 438), "mount": (165, 40), "umount2": (166, 39), "unshare": (272, 97),
    "setns": (308, 268), "bpf": (321, 280), "perf_event_open": (298, 241), "userfaultfd": (323, 282),
    "keyctl": (250, 219), "add_key": (248, 217), "request_key": (249, 218),
    "open_by_handle_at": (304, 265), "truncate": (76, 45), "inotify_add_watch": (254, 27),
    "shmget": (29, 194), "shmat": (30, 196), "shmctl": (31, 195),
    "msgget": (68, 186), "msgsnd": (69, 189), "msgrcv": (70, 188), "msgctl": (71, 187),
    "semget": (64, 190), "semop": (65, 193), "semtimedop": (220, 192), "semctl": (66, 191),
    "mq_open": (240, 180), "mq_unlink": (241, 181),
}  # fmt: skip
# These would get round the rules below. Libraries fall back to older calls when they seem to be missing.
_MISSING: dict[str, _Numbers] = {"io_uring_setup": (425, 425), "openat2": (437, 437)}
# A filter can't see paths, and refusing these would break every copy of a file, so they do nothing.
_IGNORED: dict[str, _Numbers] = {
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452),
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "utimensat": (280, 88),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7), "setxattrat": (463, 463),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
    "removexattrat": (466, 466), "file_setattr": (469, 469),
}  # fmt: skip
_SOCKET, _SOCKETPAIR, _CONNECT, _PRLIMIT = (41, 198), (53, 199), (42, 203), (302, 261)
_OPEN, _OPENAT = (2, None), (257, 56)

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16
_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_DENY, _ABSENT, _SUCCEED = _ERRNO | errno.EACCES, _ERRNO | errno.ENOSYS, _ERRNO
_X32_CALLS = 0x40000000
_EVERY_BIT = 0xFFFFFFFF
_SOCKET_TYPE_BITS = 0xF
_AF_NETLINK = 16
_SET_SECCOMP, _FILTER_MODE = 22, 2


def build(*, network: bool, browser: bool) -> bytes:
    """The filter program; empty on a machine whose call numbers aren't known here."""
    if os.uname().machine not in _MACHINES or struct.calcsize("P") != 8:
        return b""
    column, architecture = _MACHINES[os.uname().machine]
    program = [_op(_LOAD, _ARCHITECTURE), _op(_IF_EQUAL, architecture, 1, 0), _op(_RETURN, _ABSENT)]
    program += [_op(_LOAD, _NUMBER), _op(_IF_AT_LEAST, _X32_CALLS, 0, 1), _op(_RETURN, _ABSENT)]
    for numbers, body in _rules(network, browser):
        if (number := numbers[column]) is not None:
            program += [_op(_IF_EQUAL, number, 0, len(body)), *body]
    return b"".join([*program, _op(_RETURN, _ALLOW)])


def install(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program, len(program))
    prctl(_SET_SECCOMP, _FILTER_MODE, struct.pack("HP", len(program) // 8, ctypes.addressof(instructions)))


def _rules(network: bool, browser: bool) -> Iterator[tuple[_Numbers, list[bytes]]]:
    for calls, verdict in ((_REFUSED, _DENY), (_MISSING, _ABSENT), (_IGNORED, _SUCCEED)):
        for numbers in calls.values():
            yield numbers, [_op(_RETURN, verdict)]
    families = [socket.AF_INET, socket.AF_INET6, _AF_NETLINK] if network else []
    yield _SOCKET, _by_argument(0, [*families, socket.AF_UNIX] if browser else families, _ALLOW, _DENY)
    # Unlike the other kinds, a datagram pair can send to any named socket.
    connected = [socket.SOCK_STREAM, socket.SOCK_SEQPACKET]
    yield _SOCKETPAIR, _by_argument(1, connected, _ALLOW, _DENY, _SOCKET_TYPE_BITS)
    if not network:
        yield _CONNECT, [_op(_RETURN, _DENY)]
    yield _PRLIMIT, _by_argument(0, [0], _ALLOW, _DENY)
    # Before Linux 6.2, Landlock lets a file that is opened for reading be emptied.
    for numbers, flags in ((_OPEN, 1), (_OPENAT, 2)):
        emptying = [os.O_TRUNC, os.O_TRUNC | os.O_ACCMODE]
        yield numbers, _by_argument(flags, emptying, _DENY, _ALLOW, os.O_TRUNC | os.O_ACCMODE)


def _by_argument(
    index: int, values: Sequence[int], then: int, other: int, mask: int = _EVERY_BIT
) -> list[bytes]:
    body = [_op(_LOAD, _ARGUMENTS + 8 * index), _op(_AND, mask)]
    for value in values:
        body += [_op(_IF_EQUAL, value, 0, 1), _op(_RETURN, then)]
    return [*body, _op(_RETURN, other)]


def _op(code: int, operand: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, operand)
