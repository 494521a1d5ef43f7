from dataclasses import replace

import pytest

from core.chat import DeliveryError, UserError

MB = 2**20


@pytest.fixture
def share(telegram, submitted):
    async def share(data):
        telegram.send_document("sales.csv", data)
        return (await submitted())[-1].files[0]

    return share


async def test_a_file_of_exactly_20_mb_arrives(adapter, share, tmp_path):
    await adapter.fetch(await share(bytes(20 * MB)), tmp_path / "file", 200 * MB)
    assert (tmp_path / "file").stat().st_size == 20 * MB


async def test_a_larger_one_is_told_telegrams_limit(adapter, share, tmp_path):
    with pytest.raises(UserError, match=r"sales.csv \(21.0 MB\) is too large.* 20 MB"):
        await adapter.fetch(await share(bytes(21 * MB)), tmp_path / "file", 200 * MB)


async def test_our_own_limit_holds_when_the_message_gave_no_size(telegram, adapter, share, tmp_path):
    with pytest.raises(UserError, match="the limit is 1 MB"):
        await adapter.fetch(replace(await share(bytes(2 * MB)), size=None), tmp_path / "file", MB)
    assert not telegram.downloads


async def test_a_local_server_hands_over_larger_files_by_path(telegram, adapter, share, tmp_path):
    telegram.local_dir = tmp_path
    await adapter.fetch(await share(bytes(21 * MB)), tmp_path / "file", 200 * MB)
    assert ((tmp_path / "file").stat().st_size, telegram.downloads) == (21 * MB, [])


async def test_a_local_servers_folder_must_be_mounted(telegram, adapter, share, tmp_path, monkeypatch):
    monkeypatch.setattr(type(tmp_path), "write_bytes", lambda path, data: None)
    telegram.local_dir = tmp_path / "elsewhere"
    with pytest.raises(UserError, match="mount it"):
        await adapter.fetch(await share(b"1"), tmp_path / "file", MB)


async def test_a_file_that_telegram_has_lost(adapter, share, tmp_path):
    with pytest.raises(UserError, match="send it again"):
        await adapter.fetch(replace(await share(b"1"), locator="lost"), tmp_path / "file", MB)


@pytest.mark.parametrize("status", [502, 200])
async def test_an_error_page_is_never_taken_for_the_file(telegram, adapter, share, tmp_path, status):
    file = await share(b"a,b\n1,2\n")
    telegram.fail("download", status, "<html>Try again later</html>")
    with pytest.raises(DeliveryError) as raised:
        await adapter.fetch(file, tmp_path / "file", MB)
    assert not raised.value.permanent
    assert not (tmp_path / "file").exists()
