"""Who ran what on which file, as a table for an auditor."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.runs import RunRecord
from core.sheets.writing import Field, Sheet, write_csv, write_workbook

_FIELDS = (
    Field("Started (UTC)", "datetime"),
    *map(Field, ("Person", "Id", "Chat", "Command", "Request", "File")),
    Field("Version", "integer"),
    *map(Field, ("SHA-256", "Status", "Attachments", "Run")),
)


def write_audit(path: Path, runs: Sequence[RunRecord]) -> None:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise UserError("Name the audit with .csv or .xlsx at its end.")
    rows = [row for run in runs for row in _rows(run)]
    try:
        path.touch()
        if path.suffix.lower() == ".csv":
            write_csv(path, _FIELDS, rows)
        else:
            write_workbook(path, [Sheet("Runs", _FIELDS, rows)])
    except OSError as error:
        raise UserError(f"{path} can't be written: {error.strerror}.") from None


def _rows(run: RunRecord) -> Iterator[list[Any]]:
    """One for each file, even one that could not be fetched."""
    asked = [run.started.replace(tzinfo=None, microsecond=0), run.user, run.user_id, run.chat_key, run.skill]
    for agent in run.agents or [run.agent()]:
        files = agent.request.get("files") or [{"name": name} for name in agent.file_names] or [{}]
        made = ", ".join(str(artifact.get("name")) for artifact in agent.artifacts())
        for file in files:
            used = file.get("name"), file.get("version"), file.get("sha256")
            yield [*asked, agent.request.get("text"), *used, agent.status, made, run.id]
