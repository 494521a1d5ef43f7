"""`/schedule`."""

import re
import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from core.chat import DeliveryError, Message, Reply, Text, UserError
from core.dispatch._access import Caller
from core.dispatch._arguments import read_arguments
from core.dispatch._results import Answered
from core.dispatch._routing import Route, parse_command, route
from core.dispatch._scheduling import standing_order, timetable_of
from core.dispatch._table import CommandTable, Control, announcement
from core.dispatch._timetable import read_timetable
from core.dispatch._work import Work
from core.dispatch.controls._trial import try_once
from core.dispatch.files._choosing import known_files
from core.dispatch.files._in_text import with_sheets_attached
from core.dispatch.saved._shelf import SAVED_GROUP
from core.store import Schedule

_MOST_SCHEDULES = 20
_WHEN_AND_COMMAND = re.compile(
    r"(?P<when>.*?)\s*(?<!\S)[/!](?:sheet\s+/?)?(?P<name>[^\W\d]\S*)(?P<rest>.*)", re.DOTALL
)
_ON_UPLOAD = re.compile(r"(?:on\s+)?upload", re.IGNORECASE)
_IF_ANY = re.compile(r"[\s,]+(?:only\s+)?if\s+any\.?(?=\s*$|\s+https?://\S+\s*$)", re.IGNORECASE)
_REMOVAL = re.compile(r"(?:remove|delete|cancel|rm)\s+#?(\d{1,9})", re.IGNORECASE)
_RESUMING = re.compile(r"resume\s+#?(\d{1,9})", re.IGNORECASE)
_EXAMPLE = "weekdays 9:00 Europe/Berlin /analyze sales*.xlsx"


async def _schedule(work: Work, arguments: str) -> Reply | Answered:
    schedules = await work.store.schedules.of_chat(work.chat_key)
    if arguments.lower() in ("", "list"):
        return _listing(work, schedules)
    if removal := _REMOVAL.fullmatch(arguments):
        return await _remove(work, _own(work, schedules, int(removal[1])))
    if resuming := _RESUMING.fullmatch(arguments):
        return await _resume(work, _own(work, schedules, int(resuming[1])))
    typed = _WHEN_AND_COMMAND.fullmatch(arguments)
    if typed is None:
        raise UserError(_usage(work))
    if len(schedules) >= _MOST_SCHEDULES:
        raise UserError(f"A chat can have {_MOST_SCHEDULES} schedules. Remove one first.")
    command = f"/{work.services.table.name_of(typed['name'], work.adapter.spell)}{typed['rest']}"
    return await _add(work, typed["when"], command)


async def _add(work: Work, when: str, command: str) -> Answered:
    services = work.services
    with suppress(DeliveryError):  # The list shows its creator's name, which may need looking up.
        user = (await work.adapter.resolve(work.message)).user
        work = replace(work, message=replace(work.message, user=user))
    command, if_any = _IF_ANY.subn("", command)
    routing = work.caller, services.table, work.adapter.spell, services.agent is not None
    order = replace(standing_order(work.message, command), id=work.message.id)
    # The link is private only if it was never posted, whichever way the runs are.
    typed = replace(order, opens_thread=work.message.opens_thread)
    attached = with_sheets_attached(typed, route(order, *routing), services.config.link_hosts)
    order = replace(attached, opens_thread=order.opens_thread)
    order, chosen = replace(order, id=""), route(order, *routing)
    schedule = replace(await _new_schedule(work, when, order, chosen), if_any=bool(if_any))
    trial = await try_once(work, order, chosen, schedule.if_any)
    # One that runs on upload is meant for other files than today's.
    if trial.cannot_alert or (trial.failed and schedule.cron):
        reply = Reply.of("Nothing was scheduled.", trial.report, ok=False)
    else:
        schedule = await work.store.schedules.add(replace(schedule, reads=trial.reads), work.job.id)
        ending = f"It runs with your rights. To end it: {work.adapter.spell('schedule')} remove {schedule.id}"
        report = f"⚠ {trial.report}" if trial.failed else trial.report
        reply = announcement(Text("Scheduled.", "bold"), _line(work, schedule), report, Text(ending, "note"))
    return Answered(reply, tells_of=trial.file_ids if trial.failed else (), confidential=trial.confidential)


def _usage(work: Work) -> str:
    command = work.adapter.spell("schedule")
    timed = _EXAMPLE.replace("/analyze", work.adapter.spell("analyze"))
    examples = (timed, f"on upload {work.adapter.spell('audit')}", "list", "remove 1")
    return "\n".join(["Say when, and then the command:", *(f"{command} {example}" for example in examples)])


async def _new_schedule(work: Work, when: str, order: Message, chosen: Route) -> Schedule:
    if chosen.answer or chosen.skill is None:
        raise UserError(
            chosen.answer.text if chosen.answer else "Only a skill or a saved command can be scheduled."
        )
    known = [file.name for file in await known_files(work, ask_platform=True)]
    patterns = read_arguments(chosen.arguments, chosen.skill, known).names
    schedule = Schedule(work.chat_key, work.caller.key, "on upload", order.to_json(), patterns)
    if _ON_UPLOAD.fullmatch(when):
        return schedule
    timetable = read_timetable(when, order.user.zone)
    if timetable.has_seconds and not work.caller.admin:
        raise UserError("A cron line has five fields here: minute, hour, day, month and weekday.")
    if work.job.lane == "local":
        raise UserError(
            "A terminal is not there when the time comes. Set this up in Slack or Telegram, or use cron."
        )
    return replace(schedule, when=when, cron=timetable.cron, zone=timetable.zone)


def spelled_command(work: Work, schedule: Schedule) -> str:
    name, *arguments = schedule.message["text"].split(maxsplit=1)
    # The link itself is a secret, which a slash command's sender has not shown to the chat.
    sources = [f"({file['name']})" for file in schedule.message["files"]]
    ending = ["if any"] if schedule.if_any else []
    return " ".join([work.adapter.spell(name.removeprefix("/")), *arguments, *sources, *ending])


def _creator(schedule: Schedule) -> str:
    user = Message.from_json(schedule.message).user
    return user.name or user.id


def _line(work: Work, schedule: Schedule) -> str:
    line = f"{schedule.id}. {schedule.when}: {spelled_command(work, schedule)}"
    line += f"\n   Set up by {_creator(schedule)}"
    line += "\n   Its last run failed" if schedule.failing else ""
    if schedule.paused:
        line += f"\n   Paused. To go on: {work.adapter.spell('schedule')} resume {schedule.id}"
    elif timetable := timetable_of(schedule):
        line += f"\n   Next: {timetable.next_after(datetime.now(UTC)):%a %d %b %Y, %H:%M} {timetable.zone}"
    elif schedule.patterns:
        line += f"\n   For each file named {schedule.patterns[-1]}"
    return line


def _listing(work: Work, schedules: list[Schedule]) -> Reply:
    if not schedules:
        return Reply.of("Nothing is scheduled in this chat.", _usage(work))
    return Reply.of(Text("Schedules in this chat", "bold"), *(_line(work, item) for item in schedules))


def _own(work: Work, schedules: list[Schedule], number: int) -> Schedule:
    schedule = next((schedule for schedule in schedules if schedule.id == number), None)
    if schedule is None:
        raise UserError(
            f"This chat has no schedule {number}. {work.adapter.spell('schedule')} list shows them."
        )
    if not (work.caller.admin or schedule.creator == work.caller.key):
        raise UserError("Only the person who set it up, or an admin, can remove or resume a schedule.")
    return schedule


async def _remove(work: Work, schedule: Schedule) -> Reply:
    await work.store.schedules.remove(schedule.id)
    return announcement(f"Removed schedule {schedule.id}: {spelled_command(work, schedule)}")


async def _resume(work: Work, schedule: Schedule) -> Reply:
    if not schedule.paused:
        raise UserError(f"Schedule {schedule.id} is not paused.")
    order = Message.from_json(schedule.message)
    creator = await work.services.access.caller(work.message.chat, order.user)
    if pausing_route(order, creator, work.services.table):
        raise UserError(
            f"{_creator(schedule)}, whose rights it runs with, still may not run it. "
            f"Allow them first, or have an admin take it over with {work.adapter.spell('person')}."
        )
    await resume(work, schedule)
    return announcement(Text("Resumed.", "bold"), _line(work, replace(schedule, paused=False)))


async def resume(work: Work, schedule: Schedule) -> None:
    """The times that it missed are not made up for."""
    await work.store.schedules.mark_fired(schedule.id, time.time())
    await work.store.schedules.amend(schedule.id, paused=False)


def pausing_route(order: Message, creator: Caller, table: CommandTable) -> Route | None:
    """In place of a schedule's command, if its creator may no longer run that."""
    name, _ = parse_command(order) or ("", "")
    entry = table.find(name, order.chat.key)
    if creator.admitted and (entry is None or table.permits(entry, creator)):
        return None
    return Route("schedule", control=Control("schedule", "", _pause))


async def _pause(work: Work, _arguments: str) -> Reply:
    number, command = work.schedule_id or 0, work.adapter.spell("schedule")
    await work.store.schedules.amend(number, paused=True)
    return announcement(
        f"I have paused schedule {number}: {work.author}, who set it up, is not allowed to run its command.",
        f"An admin can end it with {command} remove {number}, "
        f"or allow them and send {command} resume {number}.",
    )


CONTROLS = (
    Control(
        "schedule",
        "Run a command at set times, or on each upload.",
        _schedule,
        "WHEN /command [if any] | list | remove N | resume N",
        f"/schedule {_EXAMPLE}",
        SAVED_GROUP,
    ),
)
