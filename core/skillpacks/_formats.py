"""Reading SKILL.md, skill.json and config.yaml as people and their editors save them."""

import codecs
import json
import re
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from core.skillpacks._skillpack import SkillpackValidationError

if TYPE_CHECKING:
    from yaml import SafeLoader as _BaseLoader
else:
    _BaseLoader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

_MAX_FILE_BYTES = 2**20
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_OPENING = re.compile(r"\s*---[^\S\n]*\n")
_CLOSING = re.compile(r"^(?:---+|\.\.\.)[^\S\n]*$\n?", re.MULTILINE)
_TOP_LEVEL_KEY = re.compile(r"^([\w-]+)[^\S\n]*:(?!//)", re.MULTILINE)
_BRACKETED_HINT = re.compile(r"^(argument-hint: +)(\[.*\]) *$", re.MULTILINE)
_INDENT = re.compile(r"^[^\S\n]+", re.MULTILINE)
# YAML would turn `[file]` into a list and version 1.10 into 1.1.
_KEYS_TAKEN_AS_WRITTEN = ("argument-hint", "name", "description", "version", "example")
# YAML 1.1 reads these as octal, base 60, or false; in a team's config they are codes, times and Norway.
_LOOKS_TYPED = re.compile(r"[-+]?0[0-9_]+|[-+]?[0-9_]+(?::[0-9.]+)+|NO|ON")


class _Loader(_BaseLoader):
    """Builds JSON values only, because a config is stored with each run and sent to a child."""


def _text(_: _Loader, node: yaml.Node) -> str:
    return str(node.value)


def _typed_unless_code(loader: _Loader, node: yaml.Node) -> Any:
    if _LOOKS_TYPED.fullmatch(node.value):
        return node.value
    return yaml.SafeLoader.yaml_constructors[node.tag](loader, node)


for _tag in ("timestamp", "binary", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _text)
for _tag in ("int", "float", "bool"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _typed_unless_code)


def read_text(path: Path, warnings: list[str]) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SkillpackValidationError(f"{path.name} can't be read: {error.strerror}.") from error
    if len(data) > _MAX_FILE_BYTES:
        raise SkillpackValidationError(f"{path.name} is over 1 MB. Move the bulk of it to resources/.")
    text = _decode(data, path.name, warnings)
    if "\0" in text:
        raise SkillpackValidationError(f"{path.name} is not a text file. Save it as UTF-8.")
    text = re.sub(r"\r+\n?" if "\r\r\n" in text else r"\r\n?", "\n", text) if "\r" in text else text
    return unicodedata.normalize("NFC", printable(text.lstrip("\ufeff")))


def printable(text: str) -> str:
    """Without the colour codes and control characters that come with text pasted from a terminal."""
    return text if text.replace("\n", "").isprintable() else _CONTROL.sub("", text)


def _decode(data: bytes, name: str, warnings: list[str]) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        warnings.append(f"{name} is not UTF-8 and was read as Windows-1252. Save it as UTF-8.")
        return data.decode("cp1252", errors="replace")


def read_manifest(path: Path, warnings: list[str]) -> dict[str, Any]:
    try:
        manifest = json.loads(read_text(path, warnings))
    except json.JSONDecodeError as error:
        raise SkillpackValidationError(
            f"{path.name} is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}. "
            "JSON takes straight double quotes, and no comments or trailing commas."
        ) from error
    if not isinstance(manifest, dict):
        raise SkillpackValidationError(f'{path.name} must hold an object, such as {{"entry": "main:run"}}.')
    return manifest


def read_config(path: Path, warnings: list[str]) -> dict[str, Any]:
    try:
        config = _parse_yaml(read_text(path, warnings))
    except yaml.YAMLError as error:
        raise SkillpackValidationError(f"{path.name} is not valid YAML{_fault(error)}.") from error
    if not isinstance(config, dict | None):
        raise SkillpackValidationError(f"{path.name} must hold lines of `key: value`.")
    try:
        return dict(json.loads(json.dumps(config or {}, allow_nan=False)))
    except (TypeError, ValueError) as error:
        raise SkillpackValidationError(
            f"{path.name} may hold only text, numbers, true, false, lists and maps: {error}."
        ) from error


def read_instructions(path: Path, warnings: list[str]) -> tuple[dict[str, Any], str]:
    """The frontmatter and the body."""
    text = read_text(path, warnings)
    opening = _OPENING.match(text)
    if not opening:
        return {}, text.strip()
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise SkillpackValidationError(f"{path.name}'s frontmatter never ends. Close it with a line of ---.")
    return _parse_frontmatter(text[opening.end() : closing.start()], warnings), text[closing.end() :].strip()


def _parse_frontmatter(text: str, warnings: list[str]) -> dict[str, Any]:
    written = _values_as_written(text)
    try:
        fields = _parse_yaml(_BRACKETED_HINT.sub(lambda line: line[1] + _quoted(line[2]), text)) or {}
    except yaml.YAMLError:
        fields = None
    if not isinstance(fields, dict) or not written.keys() <= fields.keys():
        fields = {key: _parse_value(key, value, warnings) for key, value in written.items()}
    for key in _KEYS_TAKEN_AS_WRITTEN:
        if key in written and not isinstance(fields[key], str | None):
            fields[key] = _one_line(re.sub(r"\s#.*|^\s*- ", "", written[key], flags=re.MULTILINE))
    return {str(key): value for key, value in fields.items()}


def _values_as_written(text: str) -> dict[str, str]:
    pieces = _TOP_LEVEL_KEY.split(text)[1:]
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def _parse_value(key: str, written: str, warnings: list[str]) -> Any:
    """One key on its own, so that a fault in a description doesn't cost the requirements."""
    try:
        return _parse_yaml(f"value: {written}")["value"]
    except yaml.YAMLError:
        if key != "argument-hint":
            warnings.append(f"`{key}` is not valid YAML and was taken as written. Put it in quotes.")
        return _one_line(written)


def _parse_yaml(text: str) -> Any:
    # Editors indent with tabs, and web pages with no-break spaces; YAML allows neither.
    if "\t" in text or "\xa0" in text:
        text = _INDENT.sub(lambda indent: indent[0].replace("\xa0", " ").expandtabs(4), text)
        text = text.replace(":\xa0", ": ")
    return yaml.load(text, _Loader)


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _fault(error: yaml.YAMLError) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f" at line {error.problem_mark.line + 1}: {error.problem}"
    return ""
