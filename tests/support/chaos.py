"""Many messages over both platforms while servers are killed at random, and a count of what went wrong."""

import asyncio
import itertools
import random
import re
import time
from collections import Counter, defaultdict
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field

from tests.standins.slack_rules import on_screen
from tests.support.host import eventually
from tests.support.serve import Bot, is_gone
from tests.support.stage import open_stage

# Command, the words of its answer, its attachments, and its share of the messages.
_KINDS = (
    ("echo {}", "Echo {}.", 0, 40),
    ("echo {} a b", "Echo {}.", 2, 15),
    ("{}", "Unknown command /{}", 0, 30),
    ("help {}", "Unknown command /{}", 0, 10),
    ("analyze", "{}.csv", 2, 5),
)
_CSV = b"Date,Region,Sales\n" + b"".join(b"2025-%02d-15,R%d,%d\n" % (n, n % 3, n) for n in range(1, 13))
_TAG = re.compile(r"t\d{5}")
_STALL_SECONDS = 60
_LONGEST_WAIT_TO_KILL = 4


@dataclass(frozen=True)
class Ask:
    tag: str
    text: str
    words: str
    files: int

    @property
    def in_line(self):
        """`/help` skips the queue, so it has no place in the order."""
        return not self.text.startswith("help")


@dataclass
class Conversation:
    stage: object
    user: str | int
    asked: list = field(default_factory=list)
    outbox: asyncio.Queue = field(default_factory=asyncio.Queue)

    async def keep_sending(self):
        """On Slack each message waits for the last one's acknowledgement: its retries keep no order."""
        while ask := await self.outbox.get():
            files = {f"{ask.tag}.csv": _CSV} if ask.text == "analyze" else {}
            if isinstance(self.user, str):
                await self.stage.slack.dm(f"!{ask.text}", files, user=self.user)
            elif files:
                self.stage.telegram.send_document(f"{ask.tag}.csv", _CSV, f"/{ask.text}", user=self.user)
            else:
                self.stage.telegram.send_text(f"/{ask.text}", user=self.user)

    def parts(self):
        """What the bot has sent, in order, as ("text", words) and ("file", name)."""
        if isinstance(self.user, int):
            sent = self.stage.telegram.replies(self.user)
            return [("file", each.file_name) if each.file_name else ("text", each.text) for each in sent]
        parts = []
        for message in self.stage.slack.seen(self.stage.slack.direct(self.user)).messages:
            files = [("file", file["name"]) for file in message.get("files", ())]
            parts += files or [("text", on_screen(message))]
        return parts


@dataclass
class Tally:
    answered: int = 0
    lost: list = field(default_factory=list)
    out_of_order: int = 0
    duplicates: int = 0
    """Answers and attachments that were sent again."""
    stale_statuses: int = 0
    """Progress lines that were sent again, so that the first stays on show."""
    kills_with_work_pending: int = 0
    orphans: int = 0
    seconds: float = 0.0


def _tally(conversations):
    tally = Tally()
    for conversation in conversations:
        asks = {ask.tag: ask for ask in conversation.asked}
        parts, order, latest = defaultdict(Counter), [], ""
        for kind, text in conversation.parts():
            tally.stale_statuses += text.startswith("Working on")
            # A chart's name need not have the tag: it belongs to the answer before it.
            tag = match[0] if (match := _TAG.search(text)) else latest if kind == "file" else ""
            if tag in asks and (kind == "file" or asks[tag].words in text):
                parts[tag][text if kind == "file" else ""] += 1
                if asks[tag].in_line:
                    order.append(latest := tag)
        tally.lost += [
            tag for tag, ask in asks.items() if "" not in parts[tag] or len(parts[tag]) <= ask.files
        ]
        tally.duplicates += sum(counts.total() - len(counts) for counts in parts.values())
        tally.out_of_order += sum(before > after for before, after in itertools.pairwise(order))
    tally.answered = sum(len(each.asked) for each in conversations) - len(tally.lost)
    return tally


def _asks(count, chance):
    for number, kind in enumerate(chance.choices(_KINDS, [kind[-1] for kind in _KINDS], k=count)):
        tag = f"t{number:05}"
        yield Ask(tag, kind[0].format(tag), kind[1].format(tag), kind[2])


async def _answers_reach(count, conversations, patience):
    """Gives up once `patience` seconds pass with no new answer."""
    best, since = -1, time.monotonic()
    while (answered := _tally(conversations).answered) < count and time.monotonic() - since < patience:
        if answered > best:
            best, since = answered, time.monotonic()
        await asyncio.sleep(0.05 + answered / 5000)
    return answered


async def _kill(bot):
    """Returns how many of its descendants outlived it."""
    family = bot.descendants()
    await bot.kill()
    with suppress(TimeoutError):
        await eventually(lambda: all(map(is_gone, family)), 15)
    return sum(not is_gone(process) for process in family)


async def run_chaos(home, *, messages, kills, seed, people=40, database_url=""):
    """One server on SQLite; a gateway and two workers on PostgreSQL, any of which may be the one killed."""
    chance, started = random.Random(seed), time.monotonic()
    async with AsyncExitStack() as stack:
        stage = await stack.enter_async_context(open_stage(home))
        roles = ("gateway", "worker", "worker") if database_url else ("all",)
        bots = [Bot(home, role, **stage.env(), SLASHSHEET_DATABASE_URL=database_url) for role in roles]
        for bot in bots:
            stack.push_async_callback(bot.kill)
        await asyncio.gather(*(bot.start() for bot in bots))
        talks = [Conversation(stage, f"U{n:04}" if n % 2 else stage.new_user()) for n in range(people)]
        senders = [asyncio.create_task(talk.keep_sending()) for talk in talks]
        stack.callback(lambda: [sender.cancel() for sender in senders])
        asks, sent, orphans, with_work = list(_asks(messages, chance)), 0, 0, 0
        for number in range(1, kills + 1):
            batch = asks[sent : messages * number // kills]
            for ask in batch:
                talk = chance.choice(talks)
                talk.asked.append(ask)
                talk.outbox.put_nowait(ask)
            sent += len(batch)
            goal = _tally(talks).answered + chance.randrange(len(batch))
            await _answers_reach(goal, talks, _LONGEST_WAIT_TO_KILL)
            await asyncio.sleep(chance.uniform(0, 0.1))
            with_work += bool(_tally(talks).lost)
            orphans += await _kill(victim := chance.choice(bots))
            await victim.start(ready=False)
        await _answers_reach(messages, talks, _STALL_SECONDS)
        # A late duplicate counts too.
        with suppress(TimeoutError):
            await eventually(bots[0].is_idle, _STALL_SECONDS)
        tally = _tally(talks)
    tally.orphans, tally.kills_with_work_pending = orphans, with_work
    tally.seconds = time.monotonic() - started
    return tally
