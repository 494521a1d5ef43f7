"""A real PostgreSQL on loopback, in a folder of its own."""

import asyncio
import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

PASSWORD = "pg-stand-in-password"
_USER = "slashsheet"
_START_SECONDS = 60


def _programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return initdb and Path(initdb).resolve().parent


def _account():
    """PostgreSQL refuses to run as root."""
    if os.geteuid():
        return {}
    account = next(
        entry for name in ("postgres", "nobody") for entry in pwd.getpwall() if entry.pw_name == name
    )
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


PROGRAMS = _programs()
MISSING = "PostgreSQL is not installed (Debian: apt-get install postgresql)"
needs_postgres = pytest.mark.skipif(not PROGRAMS, reason=MISSING)


class Postgres:
    def __init__(self, folder):
        self._folder, self._data = folder, folder / "data"
        self._process = None
        self._names = (f"test{number}" for number in itertools.count())
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]

    def create(self, durable):
        (self._folder / "password").write_text(PASSWORD)
        if account := _account():
            for path in (self._folder, self._folder / "password"):
                os.chown(path, account["user"], account["group"])
        login = ("-U", _USER, "--pwfile=password", "--auth=password")
        self._run("initdb", "-D", self._data, *login, "--no-sync", "--no-locale", "--encoding=UTF8")
        settings = {"listen_addresses": "127.0.0.1", "port": self.port, "unix_socket_directories": ""}
        with (self._data / "postgresql.conf").open("a") as config:
            config.writelines(
                f"{name} = '{value}'\n" for name, value in {**settings, "fsync": durable}.items()
            )

    def start(self):
        """As our own child and not a daemon, so that whatever interrupts the tests ends it too."""
        log = self._folder / "server.log"
        with log.open("a") as output:
            command = [PROGRAMS / "postgres", "-D", self._data]
            self._process = subprocess.Popen(
                command, cwd=self._folder, stdout=output, stderr=output, **_account()
            )
        deadline = time.monotonic() + _START_SECONDS
        while True:
            with suppress(psycopg.OperationalError):
                return psycopg.connect(self.url("postgres")).close()
            assert self._process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)

    def stop(self):
        """Without warning, as in a crash."""
        if self._process:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()

    def url(self, name):
        return f"postgresql://{_USER}:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        name = next(self._names)
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, program, *arguments):
        command = [PROGRAMS / program, *arguments]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, text=True, **_account())
        assert done.returncode == 0, done.stderr


@contextmanager
def postgres(durable=False):
    """With `durable`, commits wait for the disk, as they do in production."""
    assert PROGRAMS, MISSING
    # Not below pytest's own folder, which the server's account can't enter.
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        server = Postgres(Path(folder))
        server.create(durable)
        try:
            server.start()
            yield server
        finally:
            server.stop()


class Cable:
    """The way from one process to the database. While it is cut, nothing passes and nothing is refused."""

    def __init__(self, port):
        self._port = port
        self._whole = asyncio.Event()
        self.cut, self.mend = self._whole.clear, self._whole.set
        self.mend()

    async def carry(self, reader, writer):
        with suppress(OSError, asyncio.CancelledError):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
            await asyncio.gather(self._pass(reader, far_writer), self._pass(far_reader, writer))
        writer.close()

    async def _pass(self, reader, writer):
        try:
            while data := await reader.read(2**16):
                await self._whole.wait()
                writer.write(data)
        finally:
            writer.close()


@asynccontextmanager
async def cable_to(server, url):
    """A cable, and the same URL by way of it."""
    cable = Cable(server.port)
    listener = await asyncio.start_server(cable.carry, "127.0.0.1", 0)
    try:
        yield cable, url.replace(f":{server.port}/", f":{listener.sockets[0].getsockname()[1]}/")
    finally:
        cable.mend()
        listener.close()
