"""A new skill that works as it is."""

import json
import re
from pathlib import Path

from core.errors import UserError
from core.skillpacks._skillpack import CONFIG_FILE, INSTRUCTIONS_FILE, MANIFEST_FILE, canonical_name

_INSTRUCTIONS = """\
---
name: {name}
description: Summarise a spreadsheet for a manager
argument_hint: "[what to focus on]"
version: 0.1.0
files: one
---

Summarise the current file in five lines or fewer, leading with the most important figure.
Compute every figure with the query tool.

Focus on this, if it is not empty: $ARGUMENTS
"""
_MAIN = '''\
from core.chat import Reply, Table, Text


def run(ctx):
    """`ctx.args` holds the arguments, `ctx.config` the options and `ctx.tables` the file's tables."""
    table = ctx.tables.main
    result = ctx.tables.query("SELECT * FROM data LIMIT ?", [ctx.config["rows"]])
    rows = [["" if cell is None else str(cell) for cell in row] for row in result.rows]
    return Reply(
        [Text(f"{table.file} has {table.rows:,} rows.", "bold"), Table(result.columns, rows)],
        data={"rows": table.rows},
    )
'''
_CONFIG = '# Defaults. The keys listed in skill.json\'s "options" can be set from chat: rows=10\nrows: 3\n'


def scaffold(parent: Path, name: str, *, code: bool) -> Path:
    """Write a prompt skill or a code skill into a new folder under `parent`."""
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,31}", name):
        example = canonical_name(name) if re.fullmatch(r"[A-Za-z][ -~]{0,31}", name) else "month-end"
        raise UserError(
            f"“{name}” can't be a command everywhere. "
            f"Use up to 32 lower-case letters, digits and hyphens, such as {example}."
        )
    folder = parent / name
    files = _code_files(name) if code else {INSTRUCTIONS_FILE: _INSTRUCTIONS.format(name=name)}
    try:
        folder.mkdir(parents=True)
        for file, text in files.items():
            (folder / file).write_text(text, encoding="utf-8")
    except OSError as error:
        raise UserError(f"{folder} can't be made: {error.strerror}. Choose another name or --dir.") from error
    return folder


def _code_files(name: str) -> dict[str, str]:
    manifest = {
        "name": name,
        "version": "0.1.0",
        "entry": "main:run",
        "description": "Show the first rows of a spreadsheet",
        "files": "one",
        "options": ["rows"],
    }
    return {"main.py": _MAIN, CONFIG_FILE: _CONFIG, MANIFEST_FILE: json.dumps(manifest, indent=2) + "\n"}
