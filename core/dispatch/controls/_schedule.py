"""`/schedule`."""

import re
from dataclasses import replace
from datetime import UTC, datetime

from core.chat import Reply, Text, UserError
from core.dispatch._arguments import read_arguments
from core.dispatch._choosing import known_files
from core.dispatch._routing import route
from core.dispatch._scheduling import standing_order, timetable_of
from core.dispatch._table import Control, announcement
from core.dispatch._timetable import read_timetable
from core.dispatch._work import Work
from core.dispatch.saved._shelf import SAVED_GROUP
from core.store import Schedule

_MOST_SCHEDULES = 20
_WHEN_AND_COMMAND = re.compile(
    r"(?P<when>.*?)\s*(?<!\S)[/!](?:sheet\s+/?)?(?P<name>[^\W\d]\S*)(?P<rest>.*)", re.DOTALL
)
_ON_UPLOAD = re.compile(r"(?:on\s+)?upload", re.IGNORECASE)
_REMOVAL = re.compile(r"(?:remove|delete|cancel|rm)\s+#?(\d{1,9})", re.IGNORECASE)
_EXAMPLE = "weekdays 9:00 Europe/Berlin /analyze sales*.xlsx"


async def _schedule(work: Work, arguments: str) -> Reply:
    schedules = await work.store.schedules.of_chat(work.chat_key)
    if arguments.lower() in ("", "list"):
        return _listing(work, schedules)
    if removal := _REMOVAL.fullmatch(arguments):
        return await _remove(work, schedules, int(removal[1]))
    typed = _WHEN_AND_COMMAND.fullmatch(arguments)
    if typed is None:
        raise UserError(_usage(work))
    if len(schedules) >= _MOST_SCHEDULES:
        raise UserError(f"A chat can have {_MOST_SCHEDULES} schedules. Remove one first.")
    command = f"/{work.services.table.name_of(typed['name'], work.adapter.spell)}{typed['rest']}"
    schedule = await work.store.schedules.add(await _new_schedule(work, typed["when"], command), work.job.id)
    removing = f"It runs with your rights. To end it: {work.adapter.spell('schedule')} remove {schedule.id}"
    return announcement(Text("Scheduled.", "bold"), _line(work, schedule), Text(removing, "note"))


def _usage(work: Work) -> str:
    command = work.adapter.spell("schedule")
    timed = _EXAMPLE.replace("/analyze", work.adapter.spell("analyze"))
    examples = (timed, f"on upload {work.adapter.spell('audit')}", "list", "remove 1")
    return "\n".join(["Say when, and then the command:", *(f"{command} {example}" for example in examples)])


async def _new_schedule(work: Work, when: str, command: str) -> Schedule:
    order, services = standing_order(work.message, command), work.services
    chosen = route(order, work.caller, services.table, work.adapter.spell, services.agent is not None)
    if chosen.answer or chosen.skill is None:
        raise UserError(
            chosen.answer.text if chosen.answer else "Only a skill or a saved command can be scheduled."
        )
    known = [file.name for file in await known_files(work, ask_platform=True)]
    patterns = read_arguments(chosen.arguments, chosen.skill, known).names
    schedule = Schedule(work.chat_key, work.caller.key, "on upload", order.to_json(), patterns)
    if _ON_UPLOAD.fullmatch(when):
        return schedule
    timetable = read_timetable(when)
    if timetable.has_seconds and not work.caller.admin:
        raise UserError("A cron line has five fields here: minute, hour, day, month and weekday.")
    if work.job.lane == "local":
        raise UserError(
            "A terminal is not there when the time comes. Set this up in Slack or Telegram, or use cron."
        )
    return replace(schedule, when=when, cron=timetable.cron, zone=timetable.zone)


def _command(work: Work, schedule: Schedule) -> str:
    name, *arguments = schedule.message["text"].split(maxsplit=1)
    return " ".join([work.adapter.spell(name.removeprefix("/")), *arguments])


def _line(work: Work, schedule: Schedule) -> str:
    line = f"{schedule.id}. {schedule.when}: {_command(work, schedule)}"
    if timetable := timetable_of(schedule):
        line += f"\n   Next: {timetable.next_after(datetime.now(UTC)):%a %d %b %Y, %H:%M} {timetable.zone}"
    elif schedule.patterns:
        line += f"\n   For each file named {schedule.patterns[-1]}"
    return line


def _listing(work: Work, schedules: list[Schedule]) -> Reply:
    if not schedules:
        return Reply.of("Nothing is scheduled in this chat.", _usage(work))
    return Reply.of(Text("Schedules in this chat", "bold"), *(_line(work, item) for item in schedules))


async def _remove(work: Work, schedules: list[Schedule], number: int) -> Reply:
    schedule = next((schedule for schedule in schedules if schedule.id == number), None)
    if schedule is None:
        raise UserError(
            f"This chat has no schedule {number}. {work.adapter.spell('schedule')} list shows them."
        )
    if not (work.caller.admin or schedule.creator == work.caller.key):
        raise UserError("Only the person who set it up, or an admin, can remove a schedule.")
    await work.store.schedules.remove(number)
    return announcement(f"Removed schedule {number}: {_command(work, schedule)}")


CONTROLS = (
    Control(
        "schedule",
        "Run a command at set times, or on each upload.",
        _schedule,
        "WHEN /command | list | remove N",
        f"/schedule {_EXAMPLE}",
        SAVED_GROUP,
    ),
)
