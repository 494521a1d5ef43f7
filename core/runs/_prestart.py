"""Starting the fork server. This module imports little, so that it can run before everything else."""

import atexit
import os
import re
import socket
import subprocess
import sys
from contextlib import suppress

PACKAGE_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
INHERITED_VARIABLES = ("PATH", "HOME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "LD_LIBRARY_PATH")
_COMMAND = re.compile(r"/(\w+)(\s|$)")
_BOOT = "import sys; sys.path.append(sys.argv[1]); from core.runs.child import serve; serve(*sys.argv[2:])"


class ServerProcess:
    """A fresh interpreter that shares nothing with the bot but a socket: no settings, secrets or threads."""

    def __init__(self, likely_skill: str = "") -> None:
        self.control, theirs = socket.socketpair()
        with theirs:
            arguments = [PACKAGE_ROOT, str(theirs.fileno()), likely_skill]
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-X", "utf8", "-c", _BOOT, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                cwd="/",
                env=_environment(),
                start_new_session=True,
            )
        self.control.setblocking(False)
        atexit.register(self.kill)

    def kill(self) -> None:
        """Running children carry on: each answers to its own keeper."""
        self.control.close()
        self.process.kill()

    def reap(self) -> None:
        self.process.wait()
        atexit.unregister(self.kill)


_prestarted: list[ServerProcess] = []


def prestart() -> None:
    """Start the fork server now, so that its imports overlap the caller's. The next Runner adopts it.

    If the command line names a built-in skill, the server goes on to load what that skill needs.
    """
    if not _prestarted:
        commands = (match[1] for word in sys.argv[1:] if (match := _COMMAND.match(word)))
        _prestarted.append(ServerProcess(next(commands, "")))


def take_server() -> ServerProcess:
    return _prestarted.pop() if _prestarted else ServerProcess()


def _environment() -> dict[str, str]:
    env = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
    if paths := os.environ.get("PYTHONPATH"):
        env["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths.split(os.pathsep)))
    return {
        **env,
        # Children have a home folder of their own, but read the server's list of fonts.
        "MPLCONFIGDIR": os.environ.get("MPLCONFIGDIR") or _font_cache(),
        "MPLBACKEND": "Agg",
        # A process with more than one thread is not safe to fork.
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    }


def _font_cache() -> str:
    """Matplotlib's usual folder; or, for a service user with no writable home, a lasting temporary one."""
    usual = os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "matplotlib")
    spare = os.path.join(os.environ.get("TMPDIR") or "/tmp", f"slashsheet-fonts-{os.getuid()}")
    for folder in filter(os.path.isabs, (usual, spare)):
        with suppress(OSError):
            os.makedirs(folder, 0o700, exist_ok=True)
            # Anyone could have put something under the temporary name.
            if os.access(folder, os.W_OK) and (folder == usual or os.lstat(folder).st_uid == os.getuid()):
                return folder
    return usual
