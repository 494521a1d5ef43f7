"""Turning a schedule's moment, or a matching upload, into a message from the schedule's creator."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from core.chat import Chat, Message
from core.dispatch._names import matches
from core.dispatch._timetable import Timetable
from core.formats import format_named, is_spreadsheet
from core.store import Schedule


def timetable_of(schedule: Schedule) -> Timetable | None:
    """None for a schedule that runs on upload."""
    return Timetable(schedule.cron, schedule.zone) if schedule.cron else None


def standing_order(creation: Message, command: str) -> Message:
    """The message to send each time. It starts a new thread, unless it was set up inside one."""
    at_top = creation.opens_thread or creation.thread == creation.id
    thread = "" if at_top else creation.thread
    return Message(
        "", creation.chat, creation.user, command, thread, opens_thread=at_top, personal=creation.personal
    )


def timed_message(schedule: Schedule, timetable: Timetable, moment: datetime) -> Message:
    """Its id names the moment, so however many workers fire it, it runs once."""
    return replace(_order_of(schedule), id=f"schedule-{schedule.id}-{timetable.label(moment)}")


def upload_messages(schedules: Sequence[Schedule], upload: Message) -> Iterator[tuple[Schedule, Message]]:
    for schedule in schedules:
        order = _order_of(schedule)
        for file in upload.files:
            if not (schedule.cron or schedule.paused or file.private or file.origin) and _wants(
                schedule, file.name
            ):
                here = replace(order, thread=upload.thread, opens_thread=upload.opens_thread)
                yield (
                    schedule,
                    replace(here, id=f"upload-{schedule.id}-{file.id}", files=(*order.files, file)),
                )


def _order_of(schedule: Schedule) -> Message:
    """In the chat's present place, should the platform have moved it."""
    order = Message.from_json(schedule.message)
    return replace(order, chat=replace(Chat.from_key(schedule.chat), private=order.chat.private))


def _wants(schedule: Schedule, name: str) -> bool:
    """A PDF or a zip has to be asked for, as most that a chat shares hold no table."""
    if schedule.patterns:
        return bool(format_named(name)) and matches(schedule.patterns[-1], name)
    return is_spreadsheet(name)
