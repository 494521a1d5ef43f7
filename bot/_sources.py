"""Reading the three places that settings come from into one mapping of variable names."""

import codecs
import io
import json
import os
import re
from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches
from pathlib import Path

import yaml
from dotenv.parser import parse_stream

from bot._declarations import DECLARATIONS
from core.errors import UserError

DOTENV_FILE = ".env"
YAML_FILE = "slashsheet.yaml"
PREFIX = "SLASHSHEET_"
PLATFORMS = (*(declaration.platform for declaration in DECLARATIONS), "terminal", "mcp")
_LISTS_PEOPLE = re.compile(rf"(?:{'|'.join(map(re.escape, PLATFORMS))}):(?!//)\S", re.IGNORECASE)

Variables = dict[str, str]


def read_variables(known: Collection[str], warn: Callable[[str], None]) -> Variables:
    """The environment, over `.env`, over `slashsheet.yaml`. An empty value unsets those below it."""
    merged = {**_from_yaml(Path(YAML_FILE), known), **_from_dotenv(Path(DOTENV_FILE)), **os.environ}
    variables = {name: value.strip() for name, value in merged.items() if value.strip()}
    # These are a skill's own, whatever they are called.
    granted = re.findall(r"\w+", variables.get(f"{PREFIX}SKILL_ENV", ""))
    faults = []
    for name in (name for name in variables if name not in known and name not in granted):
        if fault := _misspelling(name, variables[name], known):
            faults.append(fault)
        elif name.startswith(PREFIX):
            warn(f"{name} is not a setting.")
    if faults:
        raise UserError("\n".join(faults))
    return variables


def _misspelling(name: str, value: str, known: Collection[str]) -> str:
    """Passing over a setting that was meant, such as the allow list, could leave the bot open to all."""
    head, _, stem = name.upper().replace("-", "_").partition("_")
    is_ours = bool(get_close_matches(f"{head}_", [PREFIX], cutoff=0.8))
    if _LISTS_PEOPLE.match(value) and (is_ours or _guess(name.upper(), known) or _guess(stem, known)):
        guess = _guess(stem, known) or f" Did you mean {PREFIX}ALLOW or {PREFIX}ADMINS?"
        return f"{name} is not a setting.{guess}"
    guess = _guess(stem, known) if is_ours else ""
    return f"{name} is not a setting.{guess}" if guess else ""


def _from_dotenv(path: Path) -> Variables:
    variables = {}
    for binding in parse_stream(io.StringIO(_read(path), newline=None)):
        if binding.error or (binding.key and binding.value is None):
            text = binding.original.string
            line = binding.original.line + text[: len(text) - len(text.lstrip())].count("\n")
            raise UserError(f"{path}, line {line}: write it as NAME=value.")
        if binding.key and binding.value is not None:
            variables[binding.key.upper()] = _without_curly_quotes(binding.value)
    return variables


def _from_yaml(path: Path, known: Collection[str]) -> Variables:
    """Keys are variable names in any case, with or without the prefix, and may be nested."""
    try:
        # This loader keeps every value as text, so an id keeps its leading zeros and `no` stays a word.
        content = yaml.load(_read(path), yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        raise UserError(
            f"{path}{place} is not valid YAML: {getattr(error, 'problem', 'bad text')}."
        ) from None
    if not isinstance(content, Mapping):
        raise UserError(f"{path} must hold settings such as `port: 8080`, one to a line.")
    return _flattened(content, "", known)


def _flattened(content: Mapping[str, object], parent: str, known: Collection[str]) -> Variables:
    variables = {}
    for key, value in content.items():
        typed = parent + key.strip().upper().replace("-", "_")
        if name := next((name for name in (typed, PREFIX + typed) if name in known), None):
            text = _without_curly_quotes(value) if isinstance(value, str) else json.dumps(value)
            variables[name] = "" if text in ("~", "null") else text
        elif isinstance(value, Mapping):
            variables |= _flattened(value, f"{typed}_", known)
        else:
            guess = _guess(typed, known) or _guess(PREFIX + typed, known)
            raise UserError(f"{YAML_FILE}: {typed.lower()} is not a setting.{guess}")
    return variables


def _guess(name: str, known: Collection[str]) -> str:
    by_stem = {other.removeprefix(PREFIX): other for other in known}
    nearest = get_close_matches(name.removeprefix(PREFIX), by_stem, 1, cutoff=0.75)
    return f" Did you mean {by_stem[nearest[0]]}?" if nearest else ""


def _without_curly_quotes(value: str) -> str:
    return value[1:-1] if value[:1] + value[-1:] in ("“”", "‘’") else value


def _read(path: Path) -> str:
    """Windows editors and PowerShell save with a byte order mark, or as UTF-16."""
    try:
        data = path.read_bytes() if path.is_file() else b""
    except OSError as error:
        raise UserError(f"{path} can't be read: {error.strerror}.") from None
    try:
        return data.decode(
            "utf-16" if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
        )
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")
