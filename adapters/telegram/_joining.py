"""What the bot says when it is added to a group whose files it can't see."""

import telegram
from telegram import ChatMember

_PRESENT = (ChatMember.MEMBER, ChatMember.RESTRICTED, ChatMember.ADMINISTRATOR)


def was_added(change: telegram.ChatMemberUpdated) -> bool:
    """As an ordinary member: an admin sees every message."""
    is_group = change.chat.type in (telegram.Chat.GROUP, telegram.Chat.SUPERGROUP)
    is_new = change.old_chat_member.status not in _PRESENT
    return is_group and is_new and change.new_chat_member.status == ChatMember.MEMBER


def privacy_advice(username: str) -> str:
    return (
        "Telegram's privacy mode hides this group's files and their captions from me. "
        f"To use a file, reply to it with /analyze@{username}.\n"
        "To let me see files as they are shared, make me an admin of the group. Or have my owner send "
        "/setprivacy to BotFather and choose Disable, then remove me and add me again."
    )
