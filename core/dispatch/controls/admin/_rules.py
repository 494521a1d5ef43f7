"""`/allow`, `/deny` and `/purge`."""

from core.chat import ChecksGroups, Reply, Text, UserError, links_in, read_entry
from core.dispatch._access import entry_of
from core.dispatch._table import ADMIN_GROUP, Control, announcement, not_understood
from core.dispatch._work import Work
from core.dispatch.files._erasing import erase_chat
from core.dispatch.files._links import set_approval


async def _allow(work: Work, arguments: str) -> Reply:
    if not arguments:
        return await _listing(work)
    if links_in(arguments):
        return await set_approval(work, arguments, True)
    entries = await _entries(work, arguments)
    for entry in entries:
        await work.store.access.set(entry, True, by=work.caller.key)
    return Reply.of(f"Allowed: {', '.join(entries)}.")


async def _deny(work: Work, arguments: str) -> Reply:
    if not arguments:
        return await _listing(work)
    if links_in(arguments):
        return await set_approval(work, arguments, False)
    entries = await _entries(work, arguments)
    if admins := [entry for entry in entries if entry in work.services.config.admins]:
        raise UserError(
            f"Admins are always admitted. Take {', '.join(admins)} out of SLASHSHEET_ADMINS first."
        )
    for entry in entries:
        await work.store.access.set(entry, False, by=work.caller.key)
    return Reply.of(f"Denied: {', '.join(entries)}.")


async def _entries(work: Work, arguments: str) -> list[str]:
    entries = [entry_typed(work, word) for word in arguments.replace(",", " ").split()]
    for platform, _, identifier in (entry.partition(":") for entry in entries):
        if isinstance(adapter := work.services.adapters.get(platform), ChecksGroups):
            await adapter.check_group(identifier)
    return entries


def entry_typed(work: Work, word: str) -> str:
    chat = work.message.chat
    entry = entry_of(chat, chat.id) if word.lower() == "here" else read_entry(word, chat.platform)
    if entry is None:
        raise UserError(
            f"“{word}” is not an id. Use one such as telegram:7 or slack:U024, or “here” for this chat. "
            "I tell people their id when I refuse them."
        )
    return entry


async def _listing(work: Work) -> Reply:
    config = work.services.config
    rules = dict.fromkeys(config.allow, True) | await work.store.access.rules()
    lists = {
        "Admins": config.admins,
        "Allowed": [entry for entry, allowed in rules.items() if allowed],
        "Denied": [entry for entry, allowed in rules.items() if not allowed],
    }
    lines = (f"{title}: {', '.join(sorted(entries)) or 'none listed'}" for title, entries in lists.items())
    chat = work.message.chat
    return Reply.of(*lines, Text(f"This chat is {entry_of(chat, chat.id)}.", "note"))


async def _purge(work: Work, arguments: str) -> Reply:
    command = work.adapter.spell("purge")
    if not (work.caller.admin or work.message.chat.private):
        raise UserError(f"In a shared chat, {command} is for admins.")
    if arguments.lower() not in ("", "confirm", "yes"):
        advice = (
            f"{command} erases this whole chat. To erase one file: {work.adapter.spell('files')} remove NAME"
        )
        raise UserError(f"{not_understood(work, arguments)}\n{advice}")
    if not arguments:
        return Reply.of(
            "This erases everything that I hold for this chat: files and their versions, history, "
            "definitions, saved commands, schedules and run records. It can't be undone.",
            f"To go ahead, send: {command} confirm",
        )
    await erase_chat(work.store, work.chat_key, work.job.seq)
    return announcement("Erased everything that I held for this chat. The chat's own messages are untouched.")


CONTROLS = (
    Control("purge", "Erase all that I hold for this chat.", _purge, "[confirm]", "/purge confirm"),
    Control(
        "allow",
        "Admit a person, a group or a chat. Alone, it lists them.",
        _allow,
        "[id | here | link]",
        "/allow telegram:7",
        ADMIN_GROUP,
        admin=True,
    ),
    Control(
        "deny",
        "Shut a person, a group or a chat out.",
        _deny,
        "[id | here | link]",
        "/deny slack:U024",
        ADMIN_GROUP,
        admin=True,
    ),
)
