import io
import os
import stat
import tarfile
from contextlib import closing

import pytest

from bot._archive import restore_backup, write_backup
from bot._settings import settings_from
from core.errors import UserError
from core.store import Store


def settings_for(home):
    return settings_from({"SLASHSHEET_HOME": str(home)})


async def mark(home, value=None):
    with closing(Store(home)) as store:
        if value:
            await store.state.put("mark", value)
        return await store.state.get("mark")


@pytest.fixture
async def backup(tmp_path):
    home = tmp_path / "home"
    await mark(home, "saved")
    for name in (
        "chats/c/files/blob",
        "chats/c/cache/table",
        "chats/c/cache-0a1b/table",
        "chats/c/skills/cache/main.py",
        "store/s/run",
        ".env",
    ):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(name)
    (home / "store/s/run").chmod(0o700)
    (home / "store/s/python").symlink_to("/usr/bin/python3")
    os.utime(home / "chats/c/files/blob", (1000, 1000))
    os.utime(home / "chats/c/files", (2000, 2000))
    write_backup(settings_for(home), home / "b.tar.gz")
    return (home / "b.tar.gz").rename(tmp_path / "b.tar.gz")


async def test_a_restore_has_rows_files_links_and_ages_but_no_cache_or_settings(backup, tmp_path):
    new = tmp_path / "new"
    assert restore_backup(settings_for(new), backup, replace=False) is None
    assert await mark(new) == "saved"
    assert (new / "chats/c/files/blob").stat().st_mtime == 1000
    assert (new / "chats/c/files").stat().st_mtime == 2000
    assert (new / "chats/c/skills/cache/main.py").exists() and os.access(new / "store/s/run", os.X_OK)
    assert os.readlink(new / "store/s/python") == "/usr/bin/python3"
    assert not list(new.glob("chats/c/cache*")) and not list(new.glob(".*"))
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600


async def test_nothing_is_overwritten_and_what_is_replaced_is_kept(backup, tmp_path):
    home = tmp_path / "home"
    await mark(home, "later")
    with pytest.raises(UserError, match="exists already"):
        write_backup(settings_for(home), backup)
    with pytest.raises(UserError, match="--replace"):
        restore_backup(settings_for(home), backup, replace=False)
    aside = restore_backup(settings_for(home), backup, replace=True)
    assert (await mark(home), await mark(aside)) == ("saved", "later")


async def test_a_damaged_database_can_be_replaced(backup, tmp_path):
    (tmp_path / "home" / "slashsheet.db").write_bytes(b"noise" * 1000)
    restore_backup(settings_for(tmp_path / "home"), backup, replace=True)
    assert await mark(tmp_path / "home") == "saved"


@pytest.mark.parametrize(
    "spoil", [lambda data: data[:-9], lambda data: data[:-6] + b"000000", lambda _: b"text", lambda _: b""]
)
async def test_a_damaged_backup_changes_nothing(backup, tmp_path, spoil):
    await mark(tmp_path / "home", "later")
    backup.write_bytes(spoil(backup.read_bytes()))
    with pytest.raises(UserError, match="damaged"):
        restore_backup(settings_for(tmp_path / "home"), backup, replace=True)
    assert await mark(tmp_path / "home") == "later"


@pytest.mark.parametrize("name", ["../../outside", "{}/outside", "home/link/outside"])
def test_no_member_is_written_outside_the_home_folder(tmp_path, name):
    link = tarfile.TarInfo("home/link")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
    with tarfile.open(tmp_path / "b.tar.gz", "w:gz") as archive:
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo(name.format(tmp_path)), io.BytesIO())
    with pytest.raises(UserError, match="damaged"):
        restore_backup(settings_for(tmp_path / "home"), tmp_path / "b.tar.gz", replace=False)
    assert not (tmp_path / "outside").exists()


def test_a_home_folder_with_no_database_is_an_error_and_not_an_empty_backup(tmp_path):
    with pytest.raises(UserError, match="SLASHSHEET_HOME"):
        write_backup(settings_for(tmp_path / "mistyped"), tmp_path / "b.tar.gz")
