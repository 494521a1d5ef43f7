"""Moving a file's bytes to and from OneDrive and SharePoint."""

import asyncio
from collections.abc import Mapping
from contextlib import aclosing
from pathlib import Path

from adapters.kit import save_download
from adapters.teams._microsoft import Microsoft
from core.chat import DeliveryError, FileRef, UserError

_MOST_REDIRECTS = 5
# A fragment must be a multiple of 320 KiB.
_FRAGMENT_BYTES = 32 * 320 * 1024
_FRAGMENT_SECONDS = 300


async def download(
    microsoft: Microsoft, file: FileRef, url: str, headers: Mapping[str, str], target: Path, max_bytes: int
) -> None:
    """`headers` go to `url` alone, and a redirect must lead to Microsoft's storage."""
    for _ in range(_MOST_REDIRECTS):
        with microsoft.errors():
            request = microsoft.http.build_request("GET", url, headers=headers)
            async with aclosing(await microsoft.http.send(request, stream=True)) as response:
                if response.status_code in (401, 403, 404, 410):
                    raise UserError(f"Teams no longer lets me download {file.name}. Please send it again.")
                if response.next_request is None:
                    await save_download(response.raise_for_status().aiter_bytes(), file, target, max_bytes)
                    return
                url, headers = str(response.next_request.url), {}
        if not microsoft.config.storage.match(url):
            break
    raise UserError(f"The address of {file.name} leads away from SharePoint, so I can't download it.")


async def upload(microsoft: Microsoft, path: Path, url: str) -> None:
    """To the upload session that a person's consent has opened."""
    if not microsoft.config.storage.match(url):
        raise DeliveryError("its address is not OneDrive's", permanent=True)
    size = path.stat().st_size
    with path.open("rb") as content, microsoft.errors():
        for start in range(0, size, _FRAGMENT_BYTES):
            fragment = await asyncio.to_thread(content.read, _FRAGMENT_BYTES)
            headers = {"Content-Range": f"bytes {start}-{start + len(fragment) - 1}/{size}"}
            response = await microsoft.http.put(
                url, content=fragment, headers=headers, timeout=_FRAGMENT_SECONDS
            )
            response.raise_for_status()
