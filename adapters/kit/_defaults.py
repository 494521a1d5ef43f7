"""The methods of `Adapter` that many platforms have no use for."""

from collections.abc import Sequence

from core.chat import Chat, FileRef, Menu, Message


class AdapterDefaults:
    def spell(self, command: str) -> str:
        return f"/{command.removeprefix('/')}"

    async def resolve(self, message: Message) -> Message:
        return message

    async def recent_files(self, chat: Chat) -> Sequence[FileRef]:
        return ()

    async def publish_commands(self, menus: Sequence[Menu]) -> None:
        """There is no menu to bring up to date."""
