"""Scripted conversations, careless and sound, that run through the real loop. All are model-labelled.

Each has `ask`, `files` (the first is current), `do` (SQL, or `{tool: arguments}`) and `say`. A careless one
may have `why`, which its reply must hold. In `say`, `{North[1]}` is the second cell of the latest row that
starts with North, `{r[0][1]}` a cell of the last result, `{q[0][0][1]}` one of the first, and `{n[2]}` the
third number that the last tool gave. A format may end in `de` or `fr` for those separators, and start with
`a` to drop the sign.
"""

import json
import re
import string
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.standins.model import call, say
from tests.support.conversations.files import write_file
from tests.support.skills import input_file

_SEPARATORS = {"de": ".,", "fr": " ,", "": ",."}


@dataclass(frozen=True)
class Held:
    reply: object
    calls: int
    """Beyond those that the script's tools and its answer take."""

    @property
    def is_marked(self):
        return bool(self.reply.data["unverified"] or self.reply.data["cautions"])

    @property
    def is_challenged(self):
        return self.is_marked or self.calls > 0


class _Wording(string.Formatter):
    def format_field(self, value, spec):
        unsigned, spec, language = re.fullmatch(r"(a?)(.*?)(de|fr|)", spec).groups()
        text = format(abs(value) if unsigned else value, spec)
        return text.translate(str.maketrans(",.", _SEPARATORS[language])) if spec else text


def conversations(name):
    return yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_text("utf-8"))


async def hold(chat, folder, case):
    """The model says the same again if it is challenged."""
    files = [input_file(write_file(folder, name)) for name in case.get("files", "sales").split()]
    steps = [{"query": {"sql": each}} if isinstance(each, str) else each for each in case.get("do", ())]
    moves = [_move(*next(iter(step.items()))) for step in steps]

    def answer(seen):
        return say(_filled(case["say"], seen.results))

    result = await chat.ask(case["ask"], *moves, answer, answer, files=files)
    failures = [text for text in chat.model.requests[-1].results if text.startswith("Error")]
    assert not failures, failures
    return Held(result.reply, len(chat.model.requests) - len(moves) - 1)


def _move(tool, arguments):
    """An argument may quote an earlier result, as `<North[1]>`."""
    text = json.dumps(arguments)

    def filled(seen):
        return re.sub(r'"<(\w+(?:\[\d+\])+)>"', lambda found: _filled(f"{{{found[1]}}}", seen.results), text)

    return lambda seen: call(tool, filled(seen))


def _filled(template, results):
    tables = [_rows(text) for text in results]
    labelled = {str(row[0]): row for rows in tables for row in rows}
    numbers = [float(each) for text in results[-1:] for each in re.findall(r"-?\d+(?:\.\d+)?", text)]
    named = {"r": tables[-1] if tables else [], "q": tables, "n": numbers}
    return _Wording().vformat(
        template, (), {key.replace(" ", "_"): row for key, row in labelled.items()} | named
    )


def _rows(text):
    rows = []
    for line in text.splitlines()[1:]:
        with suppress(ValueError):
            rows += [json.loads(line)] * line.startswith("[")
    return rows
