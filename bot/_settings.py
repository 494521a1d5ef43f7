"""Every setting, with its default and the line that docs/settings.md shows for it."""

import json
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    create_model,
)

from adapters.kit import Setting
from bot._declarations import DECLARATIONS
from bot._sources import PREFIX, read_variables
from core.chat import read_entry
from core.errors import UserError

MEGABYTE = 2**20
_OWN_NAMES = ("openai_", "skillbox_")


def _listed(value: Any, separators: str = r"[,;\s]+") -> Any:
    if not isinstance(value, str):
        return value
    if value.startswith(('["', "[]")):  # A list from YAML, and not an address such as [::1].
        return json.loads(value)
    return [item for item in re.split(separators, value) if item]


def _entries(entries: tuple[str, ...]) -> tuple[str, ...]:
    read = {entry: read_entry(entry) for entry in entries}
    for typed, entry in read.items():
        if entry is None:
            raise ValueError(f"“{typed}” is not a platform and an id, such as telegram:7 or slack:U024")
    return tuple(filter(None, read.values()))


def _link_hosts(hosts: tuple[str, ...]) -> tuple[str, ...]:
    if hosts:
        from core.web import Links  # aiohttp is slow to import

        Links(hosts)  # It refuses an entry that is no host.
    return hosts


def _absolute(path: Path) -> Path:
    try:
        return path.expanduser().absolute()
    except RuntimeError:
        raise ValueError("this user has no home folder, so set it to a full path") from None


def _restrictions(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if value.startswith("{"):
        rules = json.loads(value)
    elif all("=" in rule for rule in value.split(";") if rule.strip()):
        rules = dict(rule.split("=", 1) for rule in value.split(";") if rule.strip())
    else:
        raise ValueError("write it as sql=admin;payroll=slack:C024,slack:U7")
    roles = ("admin", "admins")
    return {name.strip(): [e for e in _listed(who) if e.lower() not in roles] for name, who in rules.items()}


_Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
_Entries = Annotated[_Names, AfterValidator(_entries)]
_Path = Annotated[Path, AfterValidator(_absolute)]
_Paths = Annotated[tuple[_Path, ...], BeforeValidator(lambda value: _listed(value, os.pathsep))]
_Restrictions = Annotated[dict[str, _Entries], BeforeValidator(_restrictions)]


def _setting(default: Any, description: str, **rules: Any) -> Any:
    return Field(default, description=description, **rules)


def _secret(description: str) -> Any:
    return Field("", description=description, repr=False)


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        validate_default=True,
        alias_generator=lambda name: ("" if name.startswith(_OWN_NAMES) else PREFIX) + name.upper(),
    )

    pace_sends: bool = _setting(True, "Space out sends, to stay under the platforms' rate limits")

    allow: _Entries = _setting((), "Users and chats to admit, as `platform:id`")
    admins: _Entries = _setting((), "Admins, likewise")
    admin_contact: str = _setting("", "Whom a stranger is told to ask")
    restrict: _Restrictions = _setting({}, "Who may use a command: `sql=admin;payroll=slack:C024,slack:U7`")
    rate_limit: int = _setting(20, "Commands a minute from one person; 0 for no limit", ge=0)
    queue_limit: int = _setting(1000, "Unanswered messages to hold; 0 for no limit", ge=0)
    retention_days: float = _setting(30, "How long files, runs and jobs are kept; 0 for ever", ge=0)

    openai_api_key: str = _secret("The model's key")
    openai_base_url: str = _setting("", "Another vendor's OpenAI-compatible API")
    model: str = _setting("", "The model's name; without one, only commands work")
    model_api: Literal["", "responses", "chat"] = _setting(
        "", "`responses` or `chat`; by default it follows the server"
    )
    send_samples: bool = _setting(True, "Put a few sample rows in the model's first prompt")
    explain_analysis: bool = _setting(False, "Have the model comment on every `/analyze`")
    agent_steps: int = _setting(12, "Model calls in one run", gt=0)
    agent_seconds: float = _setting(240, "Time for one answer", gt=0)
    model_timeout_seconds: float = _setting(120, "Time for one model call", gt=0)
    run_tokens: int = _setting(200_000, "Tokens in one run", gt=0)
    daily_tokens: int = _setting(1_000_000, "Tokens a person a day; 0 for no limit", ge=0)
    company_daily_tokens: int = _setting(0, "Tokens a day for everyone together; 0 for no limit", ge=0)
    history_chars: int = _setting(12_000, "Characters of history sent to the model", ge=0)

    max_file_mb: float = _setting(200, "The largest file", gt=0)
    max_unpacked_mb: float = _setting(2048, "The largest workbook or zip once unzipped", gt=0)
    max_cells: int = _setting(30_000_000, "Filled cells in one file", gt=0)
    link_hosts: Annotated[_Names, AfterValidator(_link_hosts)] = _setting(
        (), "More hosts whose links may be fetched; these may be private, or http"
    )
    google_key_file: _Path | None = _setting(None, "A service account's JSON key, for private Google Sheets")
    google_api_url: str = _setting("", "Another host for Google Drive's API: scheme and host")
    run_memory_mb: int = _setting(4096, "Memory for one run", gt=0)
    run_seconds: float = _setting(300, "Time for one run", gt=0)

    skill_paths: _Paths = _setting((), "More skill roots, separated as in `PATH`")
    skillbox_skill_paths: _Paths = _setting((), "Read after those")
    skill_env: _Names = _setting((), "Variables that a skill gets if it declares them")
    confine: bool = _setting(True, "Confine child processes, where the system can")
    unconfined_scripts: bool = _setting(False, "Run scripts for a model even without confinement")
    browser: bool = _setting(False, "Switch browser skills on")
    browser_channel: str = _setting("", "`chrome` or `msedge`")
    browser_executable_path: str = _setting("", "The browser's program; by default, one on `PATH`")
    browser_hosts: _Names = _setting((), "Private hosts that browser skills may reach")
    search_url: str = _setting("", "The search engine for `/websearch`")

    home: _Path = _setting("~/.slashsheet", "The folder for all state")
    database_url: str = _secret("PostgreSQL's URL; by default, SQLite in the home folder")
    host: str = _setting("127.0.0.1", "The HTTP server's address")
    port: int = _setting(8080, "Its port; 0 picks a free one", ge=0, le=65535)
    public_url: str = _setting("", "Its address as Slack or Teams reaches it")
    workers: int = _setting(8, "Jobs that one process runs at once for each platform", gt=0)
    person_workers: int = _setting(0, "How many of those one person may use; by default, a quarter", ge=0)
    drain_seconds: float = _setting(25, "How long SIGTERM waits for running jobs", ge=0)
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = _setting(
        "info", "`debug`, `info`, `warning` or `error`"
    )
    log_format: Literal["", "json", "text"] = _setting("", "`json` or `text`; by default, text on a terminal")

    variables: Mapping[str, str] = Field({}, repr=False, exclude=True)
    """Everything that was set, for skills' requirements and for other packages' adapters."""
    declared: Mapping[str, Any] = Field({}, repr=False, exclude=True)
    """The settings that adapters declare, by variable."""

    @property
    def person_share(self) -> int:
        return self.person_workers or max(1, self.workers // 4)


def _declared_field(setting: Setting) -> Any:
    kind = _Names if isinstance(setting.default, tuple) else type(setting.default)
    return kind, _setting(setting.default, setting.description, repr=not setting.secret)


_Declared = create_model(
    "Declared", **{each.variable: _declared_field(each) for one in DECLARATIONS for each in one.settings}
)
VARIABLES = {
    **_Declared.model_fields,
    **{str(field.alias): field for field in Settings.model_fields.values() if not field.exclude},
}
SECRET_VARIABLES = frozenset(name for name, field in VARIABLES.items() if not field.repr)


def load_settings() -> Settings:
    return settings_from(read_variables(VARIABLES, lambda warning: print(warning, file=sys.stderr)))


def settings_from(variables: Mapping[str, str]) -> Settings:
    try:
        declared = dict(_Declared.model_validate(variables))
        own = {f"{PREFIX}VARIABLES": variables, f"{PREFIX}DECLARED": declared}
        return Settings.model_validate({**variables, **own})
    except ValidationError as error:
        faults = (
            f"{fault['loc'][0]}: {fault['msg'].removeprefix('Value error, ')}." for fault in error.errors()
        )
        raise UserError("\n".join(faults)) from None
