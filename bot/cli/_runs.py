"""`slashsheet runs`: look at, search, repeat and compare past runs."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from core.errors import UserError

if TYPE_CHECKING:
    from core.runs import RunRecord

app = typer.Typer(help="List, search, replay and compare past runs.", no_args_is_help=True)

RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, its unique start or end, or 'last'.")]
Skill = Annotated[str, typer.Option(help="Only this skill.")]
Agent = Annotated[str, typer.Option(help="Only this agent.")]
Limit = Annotated[int, typer.Option("--limit", "-n", min=0, help="Print at most this many; 0 for all.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_RUNS_LISTED = 20
_REQUEST_WIDTH = 60
_DETAIL_WIDTH = 160
_SHOWN_DIFFERENCES = 50
_HASH_CHARS = 12
# Requests and replies come from chat users and their files, who must not get to steer the terminal.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@app.command("list")
def list_command(
    skill: Skill = "",
    status: Annotated[str, typer.Option(help="Only ok, error, undelivered or unfinished runs.")] = "",
    text: Annotated[str, typer.Option(help="Only runs whose request, sender or file has this.")] = "",
    person: Annotated[
        str, typer.Option(help="Only this person's: an id such as slack:U024, or a name.")
    ] = "",
    chat: Annotated[str, typer.Option(help="Only in this chat, such as slack:C024.")] = "",
    since: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Only from this day on.")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            "--limit", "-n", min=0, help="At most this many; 0 for all. By default 20, or all in an audit."
        ),
    ] = None,
    as_json: AsJson = False,
    audit: Annotated[
        Path | None, typer.Option(help="Write who ran what on which file to this .csv or .xlsx file.")
    ] = None,
) -> None:
    """List runs, newest first."""
    from core.runs import list_runs

    if status not in ("", "ok", "error", "undelivered", "unfinished"):
        raise typer.BadParameter("use ok, error, undelivered or unfinished", param_hint="--status")
    limit = _RUNS_LISTED if limit is None and not audit else limit
    runs = list_runs(
        _home(),
        skill=_skill_name(skill),
        status=status,
        text=text,
        person=person,
        chat=chat,
        since=since.astimezone() if since else None,
        limit=limit or None,
    )
    if audit:
        from bot.cli._audit import write_audit

        write_audit(audit, runs)
        _print(f"Wrote {audit}. Runs: {len(runs):,}.")
    elif as_json:
        _print_json([_summary(run) for run in runs])
    elif runs:
        _print_table([("RUN", "STARTED", "SKILL", "STATUS", "TOOK", "REQUEST"), *map(_row, runs)])
    else:
        _print("No runs found.")


@app.command()
def show(run_id: RunId, agent: Agent = "", as_json: AsJson = False) -> None:
    """Show a run's request, inputs, config, artifacts and result."""
    run = _find(run_id)
    agents = [
        {
            "agent_id": record.id,
            "status": record.status,
            "request": record.request,
            "events": list(record.events()),
            "memory": list(record.memory()),
            "artifacts": record.artifacts(),
            "result": record.result,
        }
        for record in ([run.agent(agent)] if agent else run.agents)
    ]
    if as_json:
        _print_json({**_summary(run), "agents": agents})
        return
    _print(f"Run {run.id} of /{run.skill}: {run.status}, started {_started(run)}\n{run.dir}")
    for details in agents:
        _print_agent(details)


@app.command()
def events(
    run_id: Annotated[str, typer.Argument(metavar="[RUN]", help="Only this run.")] = "",
    run: Annotated[str, typer.Option("--run", "--run-id", help="Only this run.")] = "",
    skill: Skill = "",
    agent: Agent = "",
    event_type: Annotated[str, typer.Option("--type", help="Only this type, such as query or error.")] = "",
    text: Annotated[str, typer.Option(help="Only events and replies that mention this.")] = "",
    memory: Annotated[bool, typer.Option("--memory", help="Search memory records too.")] = False,
    limit: Limit = 200,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object per line.")] = False,
) -> None:
    """Search events across runs, newest run first."""
    from core.runs import list_runs, search_events

    runs = [_find(run_id or run)] if run_id or run else list_runs(_home())
    runs = [record for record in runs if _skill_name(skill) in ("", record.skill)]
    matches = search_events(runs, agent=agent, type=event_type, text=text, memory=memory)
    found = list(islice(matches, limit or None))
    if as_json:
        for event in found:
            print(json.dumps(asdict(event)))
    elif found:
        rows = [(e.time[:19], e.run_id, e.agent_id, e.type, _fields(e.data)) for e in found]
        _print_table([("TIME (UTC)", "RUN", "AGENT", "TYPE", "DETAILS"), *rows])
    else:
        _print("No events found.")
    if next(matches, None):
        typer.echo(f"There are more than these {limit}; --limit 0 prints all.", err=True)


@app.command()
def replay(run_id: RunId, agent: Agent = "", as_json: AsJson = False) -> None:
    """Run a request again, as a new run, on the same files with the skill as it is now."""
    import asyncio

    from bot._replay import replay as run_again
    from bot._settings import load_settings

    recorded = _find(run_id).agent(agent).request
    if not recorded:
        raise UserError("This run can't be replayed: its request.json is missing or damaged.")
    run, reply = asyncio.run(run_again(load_settings(), recorded))
    attachments = [str(part.path) for part in reply.attachments]
    if as_json:
        status = "ok" if reply.ok else "error"
        result = {"status": status, "text": reply.text, "attachments": attachments, "data": reply.data}
        _print_json({**result, "run_id": run.id, "run_dir": str(run.dir)})
    else:
        _print("\n".join([reply.text, *attachments, f"Recorded as run {run.id}"]))
    if not reply.ok:
        raise typer.Exit(1)


@app.command()
def diff(left: RunId, right: RunId, agent: Agent = "", as_json: AsJson = False) -> None:
    """Show how two runs differ in request, inputs, config, queries, result and artifacts."""
    from core.runs import diff_runs

    first, second = _find(left), _find(right)
    differences = diff_runs(first, second, agent=agent)
    if as_json:
        _print_json([asdict(difference) for difference in differences])
        return
    _print(f"--- {first.id}\n+++ {second.id}" if differences else "The runs are the same.")
    for difference in differences[:_SHOWN_DIFFERENCES]:
        _print("\n  ".join([difference.field, *_changed_lines(difference.left, difference.right)]))
    if len(differences) > _SHOWN_DIFFERENCES:
        _print(f"And {len(differences) - _SHOWN_DIFFERENCES:,} more; --json prints all.")


def _home() -> Path:
    from bot._settings import load_settings

    return load_settings().home


def _find(run_id: str) -> "RunRecord":
    from core.runs import find_run

    return find_run(_home(), run_id)


def _skill_name(typed: str) -> str:
    from core.skillpacks import canonical_name

    return canonical_name(typed)


def _summary(run: "RunRecord") -> dict[str, Any]:
    return {
        "run_id": run.id,
        "skill": run.skill,
        "status": run.status,
        "started": run.started.isoformat(),
        "seconds": run.seconds,
        "text": run.text,
        "user": run.user,
        "user_id": run.user_id,
        "chat": run.chat_key,
        "files": run.file_names,
        "agents": [agent.id for agent in run.agents],
        "run_dir": str(run.dir),
    }


def _row(run: "RunRecord") -> tuple[str, ...]:
    took = "" if run.seconds is None else f"{run.seconds:.1f} s"
    return run.id, _started(run), run.skill, run.status, took, _one_line(run.text, _REQUEST_WIDTH)


def _started(run: "RunRecord") -> str:
    return f"{run.started.astimezone():%Y-%m-%d %H:%M:%S}"


def _print_agent(details: dict[str, Any]) -> None:
    request, result = details["request"], details["result"]
    faults = [event.get("data", {}) for event in details["events"] if event.get("type") == "error"]
    lines = [
        ("request", request.get("text")),
        ("version", request.get("skill_version")),
        ("user", " ".join(filter(None, (request.get("user"), request.get("user_id"))))),
        ("config", _fields(request.get("config", {}))),
        *(("input", _file(file)) for file in request.get("files", ())),
        ("meant", not request.get("files") and ", ".join(request.get("file_names", ()))),
        *(("artifact", _file(artifact)) for artifact in details["artifacts"]),
        ("records", f"{len(details['events'])} in events.jsonl, {len(details['memory'])} in memory.jsonl"),
        ("error", result.get("error") != result.get("text") and result.get("error")),
        ("undelivered", _fields(result.get("undelivered", {}))),
    ]
    _print(f"\nAgent {details['agent_id']}: {details['status']}")
    _print_table([(f"  {label}", str(value)) for label, value in lines if value])
    for text in filter(None, [result.get("text"), *(fault.get("traceback") for fault in faults)]):
        _print(f"\n{text}".rstrip())


def _file(record: dict[str, Any]) -> str:
    return f"{record.get('name')} (sha256 {str(record.get('sha256'))[:_HASH_CHARS]})"


def _changed_lines(left: Any, right: Any) -> list[str]:
    from difflib import unified_diff

    both_text = isinstance(left, str) and isinstance(right, str)
    before, after = (
        [] if side is None else (side if both_text else json.dumps(side, ensure_ascii=False)).splitlines()
        for side in (left, right)
    )
    lines = islice(unified_diff(before, after, n=0, lineterm=""), 2, None)  # Past the two header lines.
    return [f"{line[0]} {line[1:]}" for line in lines if not line.startswith("@@")]


def _fields(data: dict[str, Any]) -> str:
    pairs = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in data.items() if value != "")
    return _one_line(" ".join(pairs), _DETAIL_WIDTH)


def _one_line(text: str, width: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 1] + "…"


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        _print("  ".join(map(str.ljust, row, widths)).rstrip())


def _print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def _print(text: str) -> None:
    print(_CONTROL_CHARACTERS.sub("�", text))
