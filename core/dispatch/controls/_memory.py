"""What a chat has told the bot: `/remember`, `/forget` and `/fiscal`."""

import calendar

from core.chat import Reply, Text, UserError
from core.dispatch._table import Control, announcement
from core.dispatch._work import Work

_DEFINITIONS = "definitions"
_FISCAL_START = "fiscal_start"
_MOST_DEFINITIONS = 20
_LONGEST_DEFINITION = 300
_MONTHS = tuple(calendar.month_name)[1:]
_BEFORE_A_MONTH = ("our", "the", "fiscal", "year", "start", "starts", "begins", "in", "from", "is")


async def _definitions(work: Work) -> list[str]:
    return list((await work.store.preferences.get(work.chat_key)).get(_DEFINITIONS) or ())


async def _remember(work: Work, arguments: str) -> Reply:
    spell, known = work.adapter.spell, await _definitions(work)
    text = " ".join(arguments.split())
    if not text:
        if not known:
            return Reply.of(
                f"I remember nothing for this chat. Try: {spell('remember')} our year starts in April"
            )
        lines = (f"{number}. {definition}" for number, definition in enumerate(known, 1))
        return Reply.of(Text("I remember for this chat", "bold"), *lines)
    if len(text) > _LONGEST_DEFINITION:
        raise UserError(f"That is too long to remember. Keep it to {_LONGEST_DEFINITION} characters.")
    if len(known) >= _MOST_DEFINITIONS and text not in known:
        raise UserError(f"I keep {_MOST_DEFINITIONS} definitions a chat. Make room with {spell('forget')}.")
    await work.store.preferences.change(
        work.chat_key, _DEFINITIONS, lambda old: list(dict.fromkeys([*(old or ()), text]))
    )
    return announcement(f"I will remember in this chat: {text}")


async def _forget(work: Work, arguments: str) -> Reply:
    # After a crash, "number 2" would be another definition, so the choice is recorded first.
    receipts = work.store.receipts(work.job.id, "forget")
    chosen = await receipts.get("chosen") or "\n".join(_to_forget(work, await _definitions(work), arguments))
    await receipts.put("chosen", chosen)
    gone = chosen.split("\n")
    await work.store.preferences.change(
        work.chat_key, _DEFINITIONS, lambda old: [text for text in old or () if text not in gone]
    )
    return announcement(*(f"Forgotten: {text}" for text in gone))


def _to_forget(work: Work, known: list[str], typed: str) -> list[str]:
    if not known:
        raise UserError("I remember nothing for this chat.")
    if typed.lower() == "all":
        return known
    by_number = [text for number, text in enumerate(known, 1) if typed == str(number)]
    fitting = by_number or [text for text in known if typed and typed.lower() in text.lower()]
    if len(fitting) != 1:
        listing = "\n".join(f"{number}. {text}" for number, text in enumerate(known, 1))
        raise UserError(f"Which one? Send {work.adapter.spell('forget')} with its number, or all.\n{listing}")
    return fitting


async def _fiscal(work: Work, arguments: str) -> Reply:
    if arguments:
        month = _month(arguments)
        await work.store.preferences.change(work.chat_key, _FISCAL_START, lambda _: month)
    start = (await work.store.preferences.get(work.chat_key)).get(_FISCAL_START) or 1
    line = f"In this chat, the fiscal year starts in {_MONTHS[start - 1]}. Quarters and years follow it."
    return announcement(line) if arguments else Reply.of(line)


def _month(text: str) -> int:
    words = [word for word in text.lower().rstrip(".").split() if word not in _BEFORE_A_MONTH]
    word = " ".join(words).lstrip("0")
    for number, name in enumerate(_MONTHS, 1):
        if word == str(number) or (len(word) >= 3 and name.lower().startswith(word)):
            return number
    raise UserError(f"“{text}” is not a month. Give its name or its number, such as April or 4.")


CONTROLS = (
    Control(
        "remember",
        "Keep a definition for later questions. Alone, it lists them.",
        _remember,
        "[definition]",
        "/remember our year starts in April",
        group="Ask",
    ),
    Control("forget", "Drop a remembered definition.", _forget, "NUMBER | all", "/forget 2", group="Ask"),
    Control("fiscal", "Set the month in which this chat's year starts.", _fiscal, "[month]", "/fiscal April"),
)
