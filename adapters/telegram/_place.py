"""Where in Telegram an answer goes."""

from dataclasses import dataclass
from typing import Any, Self

from telegram import ReplyParameters

from core.chat import Message, Posted


@dataclass(frozen=True)
class Place:
    chat_id: int
    topic: str = ""
    reply_to: str = ""
    """In a group, the message being answered."""

    @classmethod
    def of(cls, to: Message, status: Posted | None = None) -> Self:
        """The route names the chat too, since a group may get a new id in the middle of a job."""
        chat_id, _, reply_to = (status.route if status else to.route).partition(":")
        return cls(int(chat_id or to.chat.id), to.thread, reply_to)

    @property
    def route(self) -> str:
        return f"{self.chat_id}:{self.reply_to}"

    @property
    def is_group(self) -> bool:
        return self.chat_id < 0

    def posted(self, message_id: str) -> Posted:
        return Posted(message_id, self.topic, self.route)

    def arguments(self) -> dict[str, Any]:
        """For any of the Bot API's send methods."""
        arguments: dict[str, Any] = {"chat_id": self.chat_id}
        if self.topic:
            arguments["message_thread_id"] = int(self.topic)
        if self.reply_to:
            quote = ReplyParameters(int(self.reply_to), allow_sending_without_reply=True)
            arguments["reply_parameters"] = quote
        return arguments
