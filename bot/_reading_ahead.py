"""Under `slashsheet run`, files are read while the rest of the program is still being imported."""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from bot._loader import make_loader
from bot._runner import make_runner
from bot._settings import MEGABYTE, Settings
from core.chat import Chat
from core.runs import Runner

# With an option such as sheet=, the command would read the file in another way.
_PLAIN_COMMAND = re.compile(r"\s*/([\w-]+)(?!.*\w=)", re.DOTALL)


@asynccontextmanager
async def reading_ahead(
    settings: Settings, chat: Chat, text: str, files: Sequence[Path]
) -> AsyncIterator[Runner]:
    """A runner that is already filling the cache. A wrong guess only costs time."""
    runner = make_runner(settings)
    reads = [
        asyncio.create_task(runner.read_ahead(chat.key, path)) for path in _to_read(settings, text, files)
    ]
    try:
        await asyncio.sleep(0)
        yield runner
    finally:
        for read in reads:
            read.cancel()
        await asyncio.gather(*reads, return_exceptions=True)
        await runner.close()


def _to_read(settings: Settings, text: str, files: Sequence[Path]) -> list[Path]:
    fitting = [path for path in files if path.stat().st_size <= settings.max_file_mb * MEGABYTE]
    command = _PLAIN_COMMAND.match(text)
    skill = make_loader(settings).get(command[1]) if fitting and command else None
    return fitting if skill and skill.reads_tables and skill.files != "none" else []
