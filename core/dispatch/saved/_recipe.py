"""What a saved command's steps.yaml holds."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import yaml

from core.errors import UserError

STEPS_FILE = "steps.yaml"
MAIN_TABLE = "data"
COMMAND = "command"
"""The `tool` of a step that runs a slash command. The other tools are the agent's."""

_FORMAT = 1
_KINDS = {"integer": "number", "decimal": "number", "datetime": "date"}
_SQL_TOKEN = re.compile(r"""'(?P<text>(?:[^']|'')*)'|"(?:[^"]|"")*"|[^\W\d]\w*|(?P<number>\d+(?:\.\d+)?)""")

Step = Mapping[str, Any]


@dataclass(frozen=True)
class Recipe:
    steps: Sequence[Step]
    needs: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each table, the columns that the steps use, with their kinds."""
    layouts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """For each table that the steps reach by position: its columns by letter, and where its rows are."""
    read_options: Mapping[str, str] = field(default_factory=dict)
    also_reads: Sequence[str] = ()
    """Other files of the chat, by name, such as a price list."""
    saved_by: str = ""
    saved_in_run: str = ""

    def to_yaml(self) -> str:
        content = {"format": _FORMAT, **{key: value for key, value in asdict(self).items() if value}}
        return yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=100)


def read_recipe(folder: Path) -> Recipe:
    path = folder / STEPS_FILE
    try:
        content = dict(yaml.safe_load(path.read_text("utf-8-sig")))
        if content.pop("format", _FORMAT) != _FORMAT:
            raise UserError(f"/{folder.name} was saved by a newer Slashsheet.")
        recipe = Recipe(**content)
        if not recipe.steps or not all(isinstance(step["tool"], str) for step in recipe.steps):
            raise ValueError("it has no steps")
    except (OSError, yaml.YAMLError, TypeError, ValueError, KeyError) as error:
        cause = str(error).splitlines()[0]
        raise UserError(f"The {STEPS_FILE} of /{folder.name} is damaged ({cause}). Save it again.") from None
    return recipe


def kind_of(column_type: str) -> str:
    """Next month's amounts may happen to be whole numbers, which is no change of type."""
    return _KINDS.get(column_type, column_type)


def queries_of(step: Step) -> Iterator[str]:
    parts = (step, *step.get("sheets", ()), *step.get("edits", ()))
    yield from (part["sql"] for part in parts if "sql" in part)
    if step.get("name") == "sql" and "arguments" in step:
        yield step["arguments"]


def texts_in(sql: str) -> list[str]:
    return [token["text"] for token in _SQL_TOKEN.finditer(sql) if token["text"]]


def numbers_in(sql: str) -> list[str]:
    return [token["number"] for token in _SQL_TOKEN.finditer(sql) if token["number"]]
