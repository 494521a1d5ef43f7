"""Telegram's messages as the core's."""

import mimetypes
from dataclasses import replace

import telegram

from adapters.kit import storable
from adapters.telegram._config import PLATFORM
from adapters.telegram._place import Place
from core.chat import Chat, FileRef, Message, User

_ALBUM_QUIET_SECONDS = 1.5
_EXTENSIONS = {
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.oasis.opendocument.spreadsheet": ".ods",
}


def to_message(source: telegram.Message, text: str, *, addressed: bool) -> Message:
    return Message(
        id=_identity(source),
        chat=_chat(source.chat),
        user=_sender(source),
        text=text,
        thread=_topic(source),
        files=_documents(source) or (_media(source) if addressed else ()),
        replied_files=_replied_files(source, text),
        addressed=addressed,
        personal=not is_private(source.chat),
        batch=source.media_group_id or "",
        settle=_ALBUM_QUIET_SECONDS if source.media_group_id else 0.0,
        route=_route(source),
    )


def press_to_message(
    press: telegram.CallbackQuery, source: telegram.MaybeInaccessibleMessage, command: str
) -> Message:
    return Message(
        id=f"press-{press.id}",
        chat=_chat(source.chat),
        user=_person(press.from_user),
        text=command,
        thread=_topic(source) if isinstance(source, telegram.Message) else "",
        personal=not is_private(source.chat),
        route=_route(source),
    )


def is_private(chat: telegram.Chat) -> bool:
    return chat.type == telegram.Chat.PRIVATE


def is_from_a_person(source: telegram.Message) -> bool:
    if source.sender_chat:
        return not source.is_automatic_forward
    return source.from_user is not None and not source.from_user.is_bot


def replies_to_us(source: telegram.Message) -> bool:
    replied = _replied_to(source)
    return bool(replied and replied.from_user and replied.from_user.id == source.get_bot().id)


def _identity(source: telegram.Message) -> str:
    """A private chat numbers its messages from 1 for each bot, and an operator may change bots."""
    return f"{source.get_bot().id}-{source.message_id}"


def _replied_files(source: telegram.Message, text: str) -> tuple[FileRef, ...]:
    """A question in reply to our own workbook is a follow-up about the file behind it."""
    if source.external_reply:
        return _distant_file(source, source.external_reply)
    replied = _replied_to(source)
    follow_up = replies_to_us(source) and not text.startswith("/")
    return _documents(replied) if replied and not follow_up else ()


def _distant_file(source: telegram.Message, replied: telegram.ExternalReplyInfo) -> tuple[FileRef, ...]:
    """The file replied to in another topic or chat. A group sees only the name of another chat's file."""
    document, origin = replied.document, replied.origin
    if document is None or replied.animation:
        return ()
    is_here = replied.chat is not None and replied.chat.id == source.chat.id
    author = origin.sender_user if isinstance(origin, telegram.MessageOriginUser) else None
    if is_here and author and author.id == source.get_bot().id and not (source.text or "").startswith("/"):
        return ()
    file = _file(source, document, _name(source, document))
    if is_here:
        identity = (
            f"{source.get_bot().id}-{replied.message_id or source.message_id}-{document.file_unique_id}"
        )
        sharer = _person(author) if author else file.shared_by
        return (replace(file, id=identity, shared_by=sharer, shared_at=origin.date.timestamp()),)
    if is_private(source.chat):
        return (file,)
    why = f"{file.name} is in another chat, so I won't show its contents in this one. Forward it here first."
    return (replace(file, locator="", unavailable=why),)


def _replied_to(source: telegram.Message) -> telegram.Message | None:
    """Every message in a topic looks like a reply to the one that opened the topic."""
    replied = source.reply_to_message
    return None if replied is None or replied.forum_topic_created else replied


def _chat(chat: telegram.Chat) -> Chat:
    return Chat(PLATFORM, str(chat.id), private=is_private(chat))


def _topic(source: telegram.Message) -> str:
    """Outside topics `message_thread_id` names a chain of replies, and sending it back is refused."""
    return str(source.message_thread_id or "") if source.is_topic_message else ""


def _route(source: telegram.MaybeInaccessibleMessage) -> str:
    return Place(source.chat.id, reply_to="" if is_private(source.chat) else str(source.message_id)).route


def _person(user: telegram.User) -> User:
    return User(str(user.id), storable(user.full_name))


def _sender(source: telegram.Message) -> User:
    """Anonymous admins of every group share one placeholder user, so they count as their chat instead."""
    if source.from_user and not source.sender_chat:
        return _person(source.from_user)
    chat = source.sender_chat or source.chat
    return User(str(chat.id), storable(source.author_signature or chat.title or ""))


def _documents(source: telegram.Message) -> tuple[FileRef, ...]:
    document = source.document
    if document is None or source.animation:
        return ()
    return (_file(source, document, _name(source, document)),)


def _name(source: telegram.Message, document: telegram.Document) -> str:
    kind = document.mime_type or ""
    suffix = _EXTENSIONS.get(kind) or mimetypes.guess_extension(kind) or ""
    return document.file_name or f"file-{source.message_id}{suffix}"


def _media(source: telegram.Message) -> tuple[FileRef, ...]:
    """Passed on so that a command on a screenshot is told why it can't work, and reads no older file."""
    media = {
        "photo.jpg": source.photo[-1] if source.photo else None,
        "video.mp4": source.video,
        "audio.mp3": source.audio,
        "voice.ogg": source.voice,
    }
    return tuple(_file(source, item, name) for name, item in media.items() if item)


def _file(
    source: telegram.Message,
    item: telegram.Document | telegram.PhotoSize | telegram.Video | telegram.Audio | telegram.Voice,
    name: str,
) -> FileRef:
    # A file that is sent again keeps its `file_unique_id`, yet must not inherit the first upload's edits.
    identity, shared_at = f"{_identity(source)}-{item.file_unique_id}", source.date.timestamp()
    return FileRef(identity, storable(name), item.file_size, item.file_id, _sender(source), shared_at)
