"""A strict Telegram on loopback, with the people who use it.

async with TelegramServer() as telegram:
    ...  # Start the bot with telegram.env().
    asked = telegram.send_document("sales.csv", b"region,total\\nEast,1\\n", caption="/analyze", user=7)
    reply = await telegram.wait_for_reply(asked, "1 row")
    workbook = await telegram.wait_for_file(asked, ".xlsx")

A positive chat id is a private chat and a negative one a group. Without `chat`, people write in private.
"""

import itertools
import re
import time

from tests.standins.telegram_api import BOT, BotApi, Sent, chat_json
from tests.standins.telegram_rules import utf16_length

USER = 7
_ENTITY = re.compile(r"(?<![\w/])(?:(?P<bot_command>/\w+(?:@\w+)?)|(?P<mention>@\w+))", re.ASCII)
_MARKS = {"||": "spoiler", "**": "bold", "__": "italic", "~~": "strikethrough"}
_PAIRED = re.compile(r"(\|\||\*\*|__|~~)(.+?)\1", re.DOTALL)


class TelegramServer(BotApi):
    def __init__(self, **options):
        super().__init__(**options)
        self.update_ids = itertools.count(1000)
        self.last_update = None

    def push(self, **content):
        """Queue any update. It is delivered again and again until the bot confirms it."""
        self.last_update = {"update_id": next(self.update_ids), **content}
        self.pending.append(self.last_update)
        self._notify()
        return self.last_update

    def redeliver(self):
        """Send the last update again, as if its confirmation had been lost."""
        self.push(**{key: value for key, value in self.last_update.items() if key != "update_id"})

    def send(self, *, user=USER, chat=None, topic=None, reply_to=None, **content):
        """Send a message with any content, and return it as the Bot API shows it."""
        chat = chat or user
        self.known_chats.add(chat)
        message = {"message_id": next(self._message_ids), "date": int(time.time()), "chat": chat_json(chat)}
        message["from"] = _person(user)
        if topic:
            opening = {**message, "message_id": topic, "forum_topic_created": {"name": "Q4", "icon_color": 1}}
            message |= {"message_thread_id": topic, "is_topic_message": True, "reply_to_message": opening}
        if reply_to:
            replied = self.as_json(reply_to) if isinstance(reply_to, Sent) else reply_to
            message["reply_to_message"] = replied
            message.setdefault("message_thread_id", replied["message_id"])
        message |= content
        if not self._hidden_by_privacy_mode(message):
            self.push(message=message)
        return message

    def send_text(self, text, **where):
        return self.send(text=text, entities=_entities(text), **where)

    def type_text(self, typed, **where):
        """As Telegram's apps send it: paired marks are taken out, and what lay between is formatted."""
        text, formats = "", []
        while pair := _PAIRED.search(typed):
            text += typed[: pair.start()]
            formats.append(
                {"type": _MARKS[pair[1]], "offset": utf16_length(text), "length": utf16_length(pair[2])}
            )
            text, typed = text + pair[2], typed[pair.end() :]
        return self.send(text=text + typed, entities=[*_entities(text + typed), *formats], **where)

    def forward_document(self, name, data, caption="", **where):
        """A comment on a forward is a message of its own, which is sent first."""
        origin = {"type": "user", "date": int(time.time()) - 3600, "sender_user": _person(4242)}
        return self.send_document(name, data, caption, forward_origin=origin, **where)

    def reply_from_elsewhere(self, message, text, **where):
        """Reply in another topic or chat than the one that holds `message`."""
        replied = {"origin": {"type": "user", "date": message["date"], "sender_user": message["from"]}}
        if message["chat"]["type"] == "supergroup":
            replied |= {"chat": message["chat"], "message_id": message["message_id"]}
        return self.send_text(text, external_reply={**replied, "document": message["document"]}, **where)

    def add_bot(self, chat, user=USER, status="member"):
        self.known_chats.add(chat)
        change = {"old_chat_member": {"user": BOT, "status": "left"}, "new_chat_member": _member(status)}
        if "my_chat_member" in self.allowed_updates:
            common = {"chat": chat_json(chat), "from": _person(user), "date": int(time.time())}
            self.push(my_chat_member=common | change)
        return self.send(chat=chat, user=user, new_chat_members=[BOT])

    def send_document(self, name, data, caption="", **where):
        document = self._keep_file(data, f"file{len(self._files)}") | ({"file_name": name} if name else {})
        words = {"caption": caption, "caption_entities": _entities(caption)} if caption else {}
        return self.send(document=document, **words, **where)

    def send_album(self, files, caption="", **where):
        """Send {name: bytes} together. The caption goes on the last item."""
        group, last = f"album{next(self._message_ids)}", list(files)[-1]
        return [
            self.send_document(name, data, caption if name == last else "", media_group_id=group, **where)
            for name, data in files.items()
        ]

    def press(self, sent, label, user=USER):
        query = {"id": str(next(self._message_ids)), "from": _person(user), "chat_instance": "1"}
        self.push(callback_query={**query, "message": self.as_json(sent), "data": sent.buttons[label]})

    def migrate(self, old, new):
        """Upgrade a group to a supergroup, which gives it a new id."""
        self.migrated[old] = new
        self.send(chat=old, migrate_to_chat_id=new)
        self.send(chat=new, migrate_from_chat_id=old)

    def replies(self, asked):
        """What the bot has sent in a chat, given by id, or in a message's chat since that message."""
        if isinstance(asked, int):
            return list(self.messages[asked])
        return [sent for sent in self.messages[asked["chat"]["id"]] if sent.id > asked["message_id"]]

    async def wait_for_reply(self, asked, containing="", timeout=60):
        return await self._wait_for(asked, lambda s: s.kind == "text" and containing in s.text, timeout)

    async def wait_for_file(self, asked, suffix="", timeout=60):
        return await self._wait_for(asked, lambda s: s.file_name and s.file_name.endswith(suffix), timeout)

    async def wait_until_confirmed(self, timeout=60):
        await self.until(lambda: not self.pending, timeout)

    async def _wait_for(self, asked, matches, timeout):
        try:
            return await self.until(lambda: next(filter(matches, self.replies(asked)), None), timeout)
        except TimeoutError:
            seen = [sent.file_name or sent.text for sent in self.replies(asked)]
            raise TimeoutError(f"no such reply; the bot sent {seen}") from None

    def _hidden_by_privacy_mode(self, message):
        if not self.privacy_mode or message["chat"]["type"] == "private":
            return False
        if message.keys() & {"migrate_to_chat_id", "migrate_from_chat_id", "new_chat_members"}:
            return False
        named = re.match(rf"/\w+@{BOT['username']}\b", message.get("text", ""), re.IGNORECASE)
        return not named and message.get("reply_to_message", {}).get("from") != BOT


def _person(user):
    return {"id": user, "is_bot": False, "first_name": "User", "last_name": str(user)}


def _member(status):
    rights = ("can_be_edited", "is_anonymous", "can_manage_chat", "can_delete_messages", "can_change_info")
    rights += ("can_manage_video_chats", "can_restrict_members", "can_promote_members", "can_invite_users")
    rights += ("can_post_stories", "can_edit_stories", "can_delete_stories")
    return {
        "user": BOT,
        "status": status,
        **dict.fromkeys(rights if status == "administrator" else (), False),
    }


def _entities(text):
    return [
        {"type": match.lastgroup, "offset": utf16_length(text[: match.start()]), "length": len(match[0])}
        for match in _ENTITY.finditer(text)
    ]
