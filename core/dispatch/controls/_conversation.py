"""`/new` and `/stop`."""

from core.chat import Reply, UserError
from core.dispatch._table import Control, not_understood
from core.dispatch._work import Work
from core.store import Job


async def _new(work: Work, _arguments: str) -> Reply:
    await work.store.conversations.start_afresh(work.job.conversation, since=work.job.created_at)
    return Reply.of(
        "Starting afresh: I have forgotten this conversation and its current file.",
        f"Share a file, or name an earlier one from {work.adapter.spell('files')}.",
    )


async def _stop(work: Work, arguments: str) -> Reply:
    if arguments.lower() not in ("", "all"):
        raise not_understood(work, arguments)
    unfinished = await work.store.jobs.unfinished(work.chat_key)
    earlier = [job for job in unfinished if job.seq < work.job.seq and job.lane != "direct"]
    own = [job for job in earlier if job.person == work.caller.key]
    stopping = _jobs_to_stop(work, earlier)
    if arguments:
        stopping = earlier if work.caller.admin and not own else own
    if not stopping:
        if earlier:
            raise UserError(
                "Nothing of yours is running. Only the person who asked, or an admin, can stop a run."
            )
        return Reply.of("Nothing is running.")
    await work.store.jobs.flag_stop([job.id for job in stopping])
    running = [_label(work, job) for job in stopping if job.state == "running"]
    lines = [f"Stopping {', '.join(running)}."] if running else []
    if waiting := len(stopping) - len(running):
        lines.append(f"Cancelled {waiting} queued {'request' if waiting == 1 else 'requests'}.")
    if going_on := [job for job in own if job not in stopping and not job.stop]:
        still = ", ".join(_label(work, job) for job in going_on)
        lines.append(f"Still running for you elsewhere: {still}. {work.adapter.spell('stop')} all ends them.")
    return Reply.of(*lines)


def _jobs_to_stop(work: Work, jobs: list[Job]) -> list[Job]:
    """The run in this conversation, and what the caller has queued. Failing those, any run they may stop."""
    own = [job for job in jobs if job.person == work.caller.key]
    stoppable = [job for job in (jobs if work.caller.admin else own) if job.state == "running"]
    here = [job for job in stoppable if job.conversation == work.job.conversation]
    queued = [job for job in own if job.state == "waiting"]
    if here or queued:
        return here + queued
    return [job for job in stoppable if job in own] or stoppable


def _label(work: Work, job: Job) -> str:
    return "the answer" if job.command == "agent" else work.adapter.spell(job.command)


CONTROLS = (
    Control("new", "Start afresh, with no history or current file.", _new),
    Control("stop", "Stop the current run and cancel your queued ones.", _stop, "[all]", skips_queue=True),
)
