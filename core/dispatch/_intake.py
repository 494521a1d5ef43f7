"""Turning an arriving message into a job, once."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from core.chat import Message, Reply, sheets_in_text
from core.dispatch._access import Caller
from core.dispatch._config import DispatchConfig
from core.dispatch._routing import Route
from core.dispatch.files._audience import UNPOSTED
from core.dispatch.files._choosing import attachments_of, reference_of, spreadsheets_among
from core.runs import new_run_id
from core.store import REFUSED, Inbox, Job, Lane, Place

_SHARES_OF_A_CHAT = 3


@dataclass(frozen=True)
class Arrival:
    message: Message
    caller: Caller
    route: Route
    refusal: Reply | None
    """Set for a stranger."""
    local_options: Mapping[str, Any] | None
    """Set for a terminal, whose jobs run in its own process and without limits."""
    schedule_id: int | None = None

    @property
    def place(self) -> Place:
        message = self.message
        # Until the bot has posted, a slash command's thread has no id of its own.
        thread = f"{UNPOSTED}{message.id}" if message.opens_thread else message.thread
        return Place(thread, message.user.id if message.personal else "")


def accept(inbox: Inbox, arrival: Arrival, config: DispatchConfig) -> Job | None:
    """The job to start, which may have been started already; None if there is nothing to answer."""
    message = arrival.message
    _note_files(inbox, arrival)
    if not message.addressed:
        arrival = replace(arrival, message=replace(message, text=""))
    if not (message.addressed or message.batch):
        return None
    if inbox.seen(message.id):
        job = inbox.job_of(message.id)
        if job and job.state == "waiting":
            _merge(inbox, job, arrival)
        return job if job and job.state != "done" else None
    if message.batch and (job := inbox.open_batch(message.batch)):
        inbox.record_arrival(message.id, job)
        _merge(inbox, job, arrival)
        return job
    # In an outage one run waits for the platform. More would only send the same report many times over.
    is_timed = all(file.origin for file in message.files)
    if arrival.schedule_id and is_timed and inbox.has_run_of(arrival.schedule_id):
        return None
    return _new_job(inbox, arrival, config)


def _note_files(inbox: Inbox, arrival: Arrival) -> None:
    message, now = arrival.message, time.time()
    files = attachments_of(message, now)
    if not (message.addressed or spreadsheets_among(files)):
        files += attachments_of(replace(message, files=sheets_in_text(message)), now)
    overheard = [] if message.addressed else spreadsheets_among(files)
    if overheard and message.thread not in ("", message.id) and not message.personal:
        # Or the first command in this thread would take the file at its root for the newest.
        inbox.conversation(arrival.place, "")
    for file in files:
        inbox.note_file(reference_of(file), current_at=arrival.place if file in overheard else None)


def _merge(inbox: Inbox, job: Job, arrival: Arrival) -> None:
    held, new = Message.from_json(job.request["message"]), arrival.message
    # An album's command can be on any of its items.
    new_leads = (new.addressed, bool(new.text)) > (held.addressed, bool(held.text))
    files = tuple({file.id: file for file in (*held.files, *new.files)}.values())
    lead = new if new_leads else held
    merged = replace(lead, files=files, replied_files=held.replied_files or new.replied_files)
    command = arrival.route.name if new_leads else job.command
    # Each item of a batch prolongs the wait; the fuller copy of a message ends it.
    ready_at = _ready_at(new) if new.batch else min(job.ready_at, _ready_at(new))
    inbox.amend(job, {**job.request, "message": merged.to_json()}, command, ready_at)


def _ready_at(message: Message) -> float:
    return time.time() + message.settle if message.settle else 0


def _new_job(inbox: Inbox, arrival: Arrival, config: DispatchConfig) -> Job | None:
    message, control, person = arrival.message, arrival.route.control, arrival.caller.key
    request = {"message": message.to_json(), **(arrival.local_options or {})}
    if arrival.schedule_id:
        request["schedule"] = arrival.schedule_id
    lane: Lane = "direct" if control and control.skips_queue and not message.batch else "queue"
    if arrival.local_options is not None:
        lane = "local"
    elif arrival.refusal or (message.addressed and arrival.route.name != "stop"):
        load = inbox.load(person)
        # Refusals are counted only to stop answering a stranger: a steady sender must get through again.
        recent = load.refused if arrival.refusal else load.recent
        too_fast = 0 < config.rate_limit <= recent and not arrival.schedule_id
        if too_fast and arrival.refusal:
            return None
        too_busy = lane == "queue" and 0 < config.queue_limit <= load.unfinished
        if refusal := arrival.refusal or _limit_reply(config, too_fast, too_busy):
            lane, request["refusal"] = "direct", refusal.to_json()
    command = REFUSED if "refusal" in request else arrival.route.name
    conversation = "" if "refusal" in request else _conversation(inbox, arrival)
    job = Job(
        new_run_id(),
        message.chat.key,
        person,
        command,
        lane,
        request,
        message.batch,
        _ready_at(message),
        conversation,
        share=_share(inbox, person) if lane == "queue" and (arrival.route.runs or message.batch) else "",
    )
    return inbox.add(message.id, job)


def _share(inbox: Inbox, person: str) -> str:
    """A person's own, unless their chat has all the shares that it may: then the least busy of those."""
    waiting: Counter[str] = Counter()
    for share, sender, count in inbox.shares():
        if sender == person:
            return share
        waiting[share] += count
    return person if len(waiting) < _SHARES_OF_A_CHAT else min(waiting, key=waiting.__getitem__)


def _limit_reply(config: DispatchConfig, too_fast: bool, too_busy: bool) -> Reply | None:
    if too_fast:
        limit = f"That is more than my limit of {config.rate_limit} commands a minute"
        return Reply.of(f"{limit}. Please wait a minute and send it again.", ok=False)
    if too_busy:
        return Reply.of(
            "I am too busy just now: my queue is full. Please try again in a few minutes.", ok=False
        )
    return None


def _conversation(inbox: Inbox, arrival: Arrival) -> str:
    message, control = arrival.message, arrival.route.control
    # Typed outside any thread, a control command means the caller's latest conversation in that chat.
    if message.opens_thread and control and (latest := inbox.latest_conversation(arrival.caller.key)):
        return latest
    starts_thread = message.opens_thread or message.thread in ("", message.id)
    return inbox.conversation(arrival.place, message.user.id if starts_thread else "")
