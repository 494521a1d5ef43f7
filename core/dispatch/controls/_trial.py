"""Trying a new schedule's command once, so that a typo shows today and not next month."""

import asyncio
from dataclasses import dataclass, replace

from core.chat import Message, Reply, UserError
from core.dispatch._alerts import gives_rows
from core.dispatch._answering import run_code
from core.dispatch._recording import close_run
from core.dispatch._routing import Route, needs_model
from core.dispatch._work import Work
from core.dispatch.files._fetching import fetch_inputs

_SECONDS = 15
_NO_SCHEDULE_YET = -1
_NO_ROWS = "“if any” needs a command whose answer is rows, such as /filter or /sql."


@dataclass(frozen=True)
class Trial:
    report: str
    failed: bool = False
    file_ids: tuple[int, ...] = ()
    reads: tuple[str, ...] = ()
    """The names of the files that it read besides those it was given."""
    confidential: bool = False
    cannot_alert: bool = False


async def try_once(creation: Work, order: Message, route: Route, if_any: bool) -> Trial:
    """Its answer is not sent, and no file changes."""
    if if_any and (route.skill is None or needs_model(route.skill)):
        return Trial(_NO_ROWS, cannot_alert=True)
    request = {**creation.job.request, "schedule": _NO_SCHEDULE_YET, "run_id": f"{creation.run_id}-trial"}
    job = replace(creation.job, request=request, results={})
    work = replace(creation, job=job, message=order, route=route, trial=True)
    fetched = await fetch_inputs(work)
    work = replace(work, job=replace(job, results={"fetch": fetched.to_json()}))
    if fetched.reply and not (fetched.files or order.files):
        return Trial(f"I could not try it yet. {fetched.reply.text}", confidential=fetched.confidential)
    known = Trial("", file_ids=tuple(work.results.file_ids), confidential=fetched.confidential)
    on_files = f" on {', '.join(fetched.meant)}" if fetched.meant else ""
    reply = fetched.reply
    if reply is None and (route.skill is None or needs_model(route.skill)):
        return replace(known, report=f"I have not tried it{on_files}, as that would use the model.")
    if reply is None and route.skill:
        try:
            async with asyncio.timeout(_SECONDS):
                reply, read = await run_code(work, route.skill, lambda _text: None)
            known = replace(known, reads=tuple(file.name for file in read if file not in fetched.files))
        except TimeoutError:
            await close_run(work, Reply.of("Stopped.", ok=False), "", by_agent=False)
            return replace(known, report=f"I tried it{on_files}, and stopped it after {_SECONDS} seconds.")
        except UserError as error:
            reply = Reply.of(work.services.redact(str(error)), ok=False)
    if reply:
        await close_run(work, reply, "", by_agent=False)
    if reply and not reply.ok:
        return replace(known, report=f"I tried it{on_files}, and it failed: {reply.text}", failed=True)
    if reply and if_any and not gives_rows(reply):
        return replace(known, report=_NO_ROWS, cannot_alert=True)
    silence = " It will stay silent whenever there are no rows." if if_any else ""
    return replace(known, report=f"I tried it{on_files}, and it works.{silence}")
