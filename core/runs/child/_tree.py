"""A process's descendants and their memory: straight from /proc where possible, as psutil is slower."""

import os
from contextlib import suppress

_HAS_CHILD_LISTS = os.path.exists("/proc/thread-self/children")
_OWN_MEMORY = (b"RssAnon:", b"RssShmem:")


def descendants(pid: int) -> list[int]:
    if not _HAS_CHILD_LISTS:
        import psutil

        return [process.pid for process in psutil.Process(pid).children(recursive=True)]
    found = _children(pid)
    for process in found:
        found.extend(_children(process))
    return found


def resident_bytes(pid: int) -> int:
    """Memory in use, less mapped files, which a browser's processes would count many times over."""
    if not os.path.exists("/proc/self"):
        import psutil

        with suppress(psutil.Error):
            return int(psutil.Process(pid).memory_info().rss)
    with suppress(OSError), open(f"/proc/{pid}/status", "rb") as status:
        return 1024 * sum(int(line.split()[1]) for line in status if line.startswith(_OWN_MEMORY))
    return 0


def _children(pid: int) -> list[int]:
    children: list[int] = []
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children", "rb") as listing:
                children += map(int, listing.read().split())
    return children
