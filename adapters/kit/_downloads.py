"""Saving a shared file without holding it in memory, or trusting its stated size."""

import asyncio
from collections.abc import AsyncIterable
from pathlib import Path

from core.chat import FileRef, UserError


def check_size(file: FileRef, size: int | None, max_bytes: int) -> None:
    if size is not None and size > max_bytes:
        raise UserError(
            f"{file.name} is too large: the limit is {max_bytes / 2**20:,.4g} MB. "
            "Share only the part that you need."
        )


async def save_download(chunks: AsyncIterable[bytes], file: FileRef, target: Path, max_bytes: int) -> int:
    """Returns the size. Leaves nothing at `target` unless every chunk arrived within the limit."""
    size = 0
    try:
        with target.open("wb") as output:
            async for chunk in chunks:
                check_size(file, size := size + len(chunk), max_bytes)
                await asyncio.to_thread(output.write, chunk)
    except BaseException:
        target.unlink(missing_ok=True)
        raise
    return size
