"""The keys that SKILL.md's frontmatter and skill.json share, and the values that each takes."""

import difflib
import functools
import re
from collections.abc import Callable, Mapping
from typing import Any

from core.skillpacks._formats import printable
from core.skillpacks._skillpack import MANIFEST_FILE, SkillpackValidationError

_FLAGS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}
_TOOL = re.compile(r"[^\s,()\[\]]+(?:\([^)]*\))?")
# Defined by the Agent Skills format; nothing here depends on them.
_INFORMATIVE_KEYS = frozenset({"license", "compatibility", "author", "homepage", "$schema", "format"})


class _WrongValueError(Exception):
    """Its message is what the key takes."""


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise _WrongValueError("a string")
    return printable(value).strip()


def _version(value: Any) -> str:
    return str(value) if type(value) in (int, float) else _text(value)


def _flag(value: Any) -> bool:
    if (flag := _FLAGS.get(str(value).strip().lower())) is None:
        raise _WrongValueError("true or false")
    return flag


def _whole_number(value: Any) -> int:
    if not re.fullmatch(r"-?[0-9]+(\.0)?", str(value).strip()):
        raise _WrongValueError("a whole number")
    return int(float(value))


def _one_of(*choices: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if (choice := str(value).strip().lower()) not in choices:
            raise _WrongValueError(f"{', '.join(choices[:-1])} or {choices[-1]}")
        return choice

    return parse


def _names(value: Any) -> tuple[str, ...]:
    """A list, a map's keys, or a string of names between commas or spaces."""
    if isinstance(value, str):
        return tuple(_TOOL.findall(value))
    if not isinstance(value, list | dict) or not all(isinstance(item, str) for item in value):
        raise _WrongValueError("a list of names")
    return tuple(item.strip() for item in value)


_PARSERS: Mapping[str, Callable[[Any], Any]] = {
    "name": _text,
    "description": _text,
    "argument_hint": _text,
    "version": _version,
    "entry": _text,
    "files": _one_of("none", "optional", "one", "many"),
    "capabilities": _names,
    "options": _names,
    "always": _flag,
    "user_invocable": _flag,
    "disable_model_invocation": _flag,
    "allowed_tools": _names,
    "metadata": lambda value: value,
    "group": _text,
    "order": _whole_number,
    "example": _text,
    "tables": _one_of("chosen", "chat"),
    "reads_tables": _flag,
    "raw_arguments": _flag,
}
# Other products use keys such as `files` in their own ways, so most faults in frontmatter only warn.
_ALWAYS_STRICT = frozenset({"argument_hint", "allowed_tools", "user_invocable", "disable_model_invocation"})


def parse_fields(declared: Mapping[str, Any], file: str, warnings: list[str]) -> dict[str, Any]:
    """The known keys of one file, checked and spelled with underscores."""
    fields = {}
    unknown = []
    for written, value in declared.items():
        key = written.strip().lower().replace("-", "_")
        if key not in _PARSERS or (key == "entry" and file != MANIFEST_FILE):
            if key not in _INFORMATIVE_KEYS:
                unknown.append(_with_suggestion(written, key))
        elif value is not None:
            try:
                fields[key] = _PARSERS[key](value)
            except _WrongValueError as wanted:
                fault = f"`{written}` in {file} must be {wanted}, not {value!r}"
                if file == MANIFEST_FILE or key in _ALWAYS_STRICT:
                    raise SkillpackValidationError(f"{fault}.") from None
                warnings.append(f"{fault}; it was ignored.")
    if unknown:
        warnings.append(f"{file} has keys that Slashsheet ignores: {', '.join(unknown)}.")
    return fields


@functools.lru_cache(maxsize=512)
def _with_suggestion(written: str, key: str) -> str:
    close = difflib.get_close_matches(key, _PARSERS.keys() - {key}, n=1, cutoff=0.8)
    return f"{written} (did you mean {close[0]}?)" if close else written
