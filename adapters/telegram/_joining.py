"""What the bot says when it is added to a group whose files it can't see."""

import telegram
from telegram import ChatMember

from adapters.telegram._config import PLATFORM
from core.chat import Chat, Notes

_ABSENT = (ChatMember.LEFT, ChatMember.BANNED)
_SAME_JOIN_SECONDS = 60


async def joined_as_member(update: telegram.Update, state: Notes) -> int | None:
    """The group's id, once for each time that the bot is added. An admin sees every message, so not then.

    Telegram tells of it twice: by a change of status, and by a service message, which a group may hide.
    """
    news: telegram.ChatMemberUpdated | telegram.Message
    if (change := update.my_chat_member) and change.old_chat_member.status in _ABSENT:
        news, is_member = change, change.new_chat_member.status == ChatMember.MEMBER
    elif update.message and update.get_bot().id in (user.id for user in update.message.new_chat_members):
        news, is_member = update.message, True
    else:
        return None
    key, now = f"chat/{Chat(PLATFORM, str(news.chat.id)).key}/joined", news.date.timestamp()
    is_group = news.chat.type in (telegram.Chat.GROUP, telegram.Chat.SUPERGROUP)
    if not is_group or abs(now - float(await state.get(key) or 0)) < _SAME_JOIN_SECONDS:
        return None
    await state.put(key, str(now))
    return news.chat.id if is_member else None


def privacy_advice(username: str) -> str:
    return (
        "Unless I am an admin here, Telegram's privacy mode hides this group's files and their captions "
        f"from me. To use a file, reply to it with /analyze@{username}.\n"
        "To let me see files as they are shared, make me an admin of the group. Or have my owner send "
        "/setprivacy to BotFather and choose Disable, then remove me and add me again."
    )
