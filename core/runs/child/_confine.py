"""Shutting a child in, before it touches a user's file or a skill's code."""

import errno
import os
import resource
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from core.runs._prestart import PACKAGE_ROOT
from core.runs.child import _landlock, _linux, _seccomp

MAX_FILE_BYTES = 16 * 2**30
PREFIXES = ("/", "/usr", "/usr/local")
INSTALLATION = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "share", "pyvenv.cfg")
ETC = (
    "alternatives", "ca-certificates", "fonts", "gai.conf", "group", "host.conf", "hosts", "ld.so.cache",
    "libreoffice", "localtime", "mime.types", "nsswitch.conf", "os-release", "passwd", "pki/ca-trust",
    "pki/tls/certs", "protocols", "resolv.conf", "services", "ssl/cert.pem", "ssl/certs", "ssl/openssl.cnf",
    "timezone",
)  # fmt: skip
SYSTEM = (
    "/nix/store", "/var/cache/fontconfig", "~/.fonts", "~/.local/share/fonts", "/dev/random", "/dev/urandom",
    "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/sys/vm/overcommit_memory",
    "/sys/devices/system/cpu", "/sys/fs/cgroup", "/sys/kernel/mm/transparent_hugepage",
)  # fmt: skip
DEVICES = ("/dev/null", "/dev/zero")
OWN_PACKAGES = ("core", "skills")

landlock_abi = cache(_landlock.abi)


def prepare() -> None:
    """Do in the fork server, once, all that is the same for every child."""
    _system_paths()
    if landlock_abi():
        for network, browser in ((False, False), (True, False), (True, True)):
            _filter(network, browser)


def set_limits(memory_bytes: int | None) -> None:
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
        resource.RLIMIT_DATA: memory_bytes,
    }
    for kind, limit in limits.items():
        if limit is not None:
            with suppress(ValueError):  # A lower limit is in force already.
                resource.setrlimit(kind, (limit, limit))
    # When the whole machine runs out of memory, the kernel should pick a child and not the bot.
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")


def confine(access: Mapping[str, Any], scratch: str, hidden: Sequence[str]) -> None:
    """Apply every guard that the system has. One that it has but that fails stops the child."""
    if not _linux.IS_LINUX:
        return
    _linux.drop_privileges()
    if landlock_abi():
        readable = [*_system_paths(), *map(os.path.realpath, ["/proc/self", *access["read"]])]
        rules = [
            *read_rules(readable, hidden),
            *((path, _landlock.DEVICE) for path in DEVICES),
            *((path, _landlock.WRITE) for path in access["write"]),
            (scratch, _landlock.SCRATCH),
        ]
        _landlock.restrict(rules, landlock_abi())
    if program := _filter(access["network"], access["browser"]):
        try:
            _seccomp.install(program)
        except OSError as error:
            if error.errno != errno.EINVAL:  # The kernel was built without seccomp; the self-test says so.
                raise


def read_rules(paths: Iterable[str], hidden: Sequence[str]) -> Iterator[tuple[str, int]]:
    """Landlock has no exceptions, so a folder that holds a hidden path is granted entry by entry."""
    for path in paths:
        if path in hidden:
            continue
        within = [secret for secret in hidden if secret.startswith(path.rstrip("/") + "/")]
        if not within:
            yield path, _landlock.READ
            continue
        if not any(map(os.path.isdir, within)):  # The right to list would reach into a hidden folder.
            yield path, _landlock.LIST
        with suppress(OSError), os.scandir(path) as entries:
            yield from read_rules([entry.path for entry in entries if not entry.is_symlink()], within)


@cache
def _system_paths() -> list[str]:
    """Programs, libraries and fonts. Of a checkout, only the packages that children import."""
    prefixes = (*PREFIXES, sys.prefix, sys.base_prefix)
    paths = [
        *(os.path.join(prefix, name) for prefix in prefixes for name in INSTALLATION),
        *(os.path.join("/etc", name) for name in ETC),
        *map(os.path.expanduser, SYSTEM),
        *(os.path.join(PACKAGE_ROOT, name) for name in OWN_PACKAGES),
        *(path for path in sys.path if not os.path.exists(os.path.join(path, "pyproject.toml"))),
        *os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep),
        os.environ.get("MPLCONFIGDIR", ""),
    ]
    return sorted({os.path.realpath(path) for path in paths if os.path.isabs(path)})


@cache
def _filter(network: bool, browser: bool) -> bytes:
    return _seccomp.build(network=network, browser=browser)
