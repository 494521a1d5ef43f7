"""Fetches a shared file. It is streamed to disk, where the SDK would hold all of it in memory."""

import asyncio
import shutil
from pathlib import Path

import aiohttp
from telegram.error import BadRequest

from adapters.kit import check_size, save_download
from adapters.telegram._client import Client, says
from adapters.telegram._config import MEGABYTE
from core.chat import DeliveryError, FileRef, UserError

_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=10, sock_read=30)


async def download(client: Client, file: FileRef, target: Path, max_bytes: int) -> None:
    """Leaves nothing at `target` unless the whole file arrived."""
    check_size(file, file.size, max_bytes)
    source, size = await _locate(client, file)
    check_size(file, size, max_bytes)
    try:
        if source.startswith(client.bot.base_file_url):
            await _stream(client, file, source, target, max_bytes)
        else:
            check_size(file, Path(source).stat().st_size, max_bytes)
            await asyncio.to_thread(shutil.copyfile, source, target)
        if size is not None and target.stat().st_size != size:
            raise DeliveryError("Telegram sent only part of a file")
    except BaseException:
        target.unlink(missing_ok=True)
        raise


async def _locate(client: Client, file: FileRef) -> tuple[str, int | None]:
    """An address, which holds the token and expires; or from a local Bot API server, a path."""
    with client.delivery_errors():
        try:
            found = await client.bot.get_file(file.locator)
        except BadRequest as error:
            if says(error, "temporarily"):
                raise DeliveryError(client.explain(error)) from None
            raise UserError(_too_big(file) if says(error, "too big") else _gone(file)) from None
    if not found.file_path:
        raise UserError(_gone(file))
    if found.file_path.startswith(f"{client.bot.base_file_url}//"):
        raise UserError(
            f"I can't reach {file.name}: the local Bot API server's folder is not readable from here. "
            "An admin needs to mount it at the same path."
        )
    return found.file_path, found.file_size


async def _stream(client: Client, file: FileRef, url: str, target: Path, max_bytes: int) -> None:
    try:
        async with (
            aiohttp.ClientSession(timeout=_TIMEOUT, trust_env=True) as session,
            session.get(url) as response,
        ):
            if not response.ok:
                raise DeliveryError(f"Telegram answered a download with status {response.status}")
            await save_download(response.content.iter_any(), file, target, max_bytes)
    except (aiohttp.ClientError, TimeoutError) as error:
        raise DeliveryError(f"A download from Telegram failed: {client.explain(error)}") from None


def _too_big(file: FileRef) -> str:
    size = f" ({file.size / MEGABYTE:,.1f} MB)" if file.size else ""
    return (
        f"{file.name}{size} is too large: Telegram lets bots download files of up to 20 MB. "
        "Send fewer sheets or rows, or save a CSV file as .xlsx, which is usually smaller."
    )


def _gone(file: FileRef) -> str:
    return f"Telegram no longer has {file.name}. Please send it again."
