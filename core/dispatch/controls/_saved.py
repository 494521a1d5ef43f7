"""`/save` and `/saved`."""

import asyncio
import hashlib
import re
import textwrap
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from core import agent
from core.chat import Part, Reply, Text, UserError
from core.dispatch._results import Input
from core.dispatch._table import Control, announcement, not_understood
from core.dispatch._work import Work
from core.dispatch.files._audience import is_posted, last_turn
from core.dispatch.saved._capturing import capture, inputs_of, steps_of
from core.dispatch.saved._recipe import COMMAND, Recipe, read_recipe
from core.dispatch.saved._replaying import fixed_values, outline_for
from core.dispatch.saved._shelf import HAS_SAVED, SAVED_GROUP, publish, remove
from core.runs import Request
from core.skillpacks import Skillpack, canonical_name

_NAME = re.compile(r"[a-z][a-z0-9-]{1,30}")
_RESERVED = ("agent", "unknown", "refused", "sheet", "exit", "quit")
_MOST_SAVED = 30
_DESCRIPTION_CHARACTERS = 100


async def _save(work: Work, arguments: str) -> Reply:
    typed, _, description = " ".join(arguments.split()).partition(" ")
    name, spell = _free_name(work, typed), work.adapter.spell
    turn, shelf = await last_turn(work), work.services.table.shelf
    if turn is None:
        raise UserError(
            "There is no answer in this conversation to save yet. Run a command or ask a question."
        )
    if turn.get("confidential") or (turn.get("owner") and not await is_posted(work)):
        raise UserError(
            "That answer came from a file that was never posted here, and a saved command would show "
            "its columns and values to the whole chat. Post the file, ask again, and save that."
        )
    recipe = replace(await _recipe_of(work, turn), saved_by=work.caller.key, saved_in_run=work.job.id)
    version = _next_version(work, shelf.get(work.chat_key, name))
    description = textwrap.shorten(description or _describe(turn), _DESCRIPTION_CHARACTERS, placeholder="…")
    await work.store.preferences.change(work.chat_key, HAS_SAVED, lambda _: True)
    await asyncio.to_thread(
        shelf.put, work.chat_key, name, description, _files_taken(work, turn), recipe, version
    )
    lines = [f"Send {spell(name)} with a new file to get fresh figures, with no model."]
    if columns := [column for needed in recipe.needs.values() for column in needed]:
        lines.append(f"It needs the columns {', '.join(columns)}.")
    if recipe.also_reads:
        lines.append(f"It also reads this chat's latest {', '.join(recipe.also_reads)}.")
    if recipe.layouts:
        lines.append("Its steps name cells, so it stops if a new file's rows or columns are elsewhere.")
    if fixed := fixed_values(recipe):
        lines.append(f"These values are fixed in its steps: {', '.join(fixed)}.")
    if any("range" in file["options"] for file in turn["files"]):
        lines.append("The range= is not saved, as a new file may have more rows.")
    return announcement(Text(f"Saved {spell(name)} for this chat (version {version}).", "bold"), *lines)


def _free_name(work: Work, typed: str) -> str:
    name, table = canonical_name(typed), work.services.table
    if not _NAME.fullmatch(name):
        example = f"{work.adapter.spell('save')} revenue"
        raise UserError(f"Give it a name of 2 to 31 Latin letters, digits or hyphens, as in: {example}")
    if name in _RESERVED or table.is_taken(name):
        raise UserError(f"/{name} is already a command. Choose another name.")
    saved = [skill.name for skill in table.shelf.of_chat(work.chat_key)]
    if name not in saved and len(saved) >= _MOST_SAVED:
        raise UserError(
            f"A chat can save {_MOST_SAVED} commands. Remove one: {work.adapter.spell('saved')} remove NAME"
        )
    return name


async def _recipe_of(work: Work, turn: Mapping[str, Any]) -> Recipe:
    if turn["answered_by"] == "saved" and (source := _command_of(work, turn)):
        return await asyncio.to_thread(read_recipe, source.path)
    steps = steps_of(turn)
    inputs = inputs_of(turn, steps)
    tables = []
    if inputs:
        others = tuple(work.input_file(Input(**file)) for file in turn["others"] if file not in inputs)
        files = tuple(work.input_file(Input(**file)) for file in inputs)
        request = Request(work.message.text, files=files, other_files=others, chat_key=work.chat_key)
        run = await asyncio.to_thread(work.open_run)
        runner = work.services.runner
        if tables := await outline_for(steps, _reads_tables(work, turn), runner, run, request):
            steps = await agent.by_column_name(steps, runner, run, request)
    return capture(turn, steps, inputs, tables)


def _command_of(work: Work, turn: Mapping[str, Any]) -> Skillpack | None:
    entry = (
        work.services.table.find(turn["command"], work.chat_key) if turn["answered_by"] != "agent" else None
    )
    return entry if isinstance(entry, Skillpack) else None


def _reads_tables(work: Work, turn: Mapping[str, Any]) -> bool:
    command = _command_of(work, turn)
    return command is None or command.reads_tables


def _files_taken(work: Work, turn: Mapping[str, Any]) -> str:
    command = _command_of(work, turn)
    if not turn["files"]:
        return "none"
    return "many" if command and command.files == "many" else "one"


def _describe(turn: Mapping[str, Any]) -> str:
    return (
        f"/{turn['command']} {turn['rest']}" if turn["answered_by"] == "code" else str(turn["turn"]["user"])
    )


def _next_version(work: Work, existing: Skillpack | None) -> int:
    if existing is None:
        return 1
    _check_owner(work, existing, "replace")
    repeated = _owner_and_run(existing)[1] == work.job.id
    return int(existing.version.partition(".")[0]) + (not repeated)


def _owner_and_run(skill: Skillpack) -> tuple[str, str]:
    try:
        recipe = read_recipe(skill.path)
    except UserError:
        return "", ""
    return recipe.saved_by, recipe.saved_in_run


def _check_owner(work: Work, skill: Skillpack, verb: str) -> None:
    own = skill.source == "chat" and _owner_and_run(skill)[0] in ("", work.caller.key)
    if not (own or work.caller.admin):
        raise UserError(f"Only an admin, or whoever saved it for this chat, can {verb} /{skill.name}.")


async def _saved(work: Work, arguments: str) -> Reply:
    action, *rest = arguments.split() or [""]
    most_words = {"remove": 1, "delete": 1, "show": 1, "publish": 2}.get(action.lower(), 0)
    if len(rest) > most_words:
        raise not_understood(work, " ".join(rest[most_words:]))
    if action.lower() in ("", "list"):
        return _listing(work)
    if action.lower() in ("remove", "delete") and rest:
        skill = _saved_skill(work, rest[0])
        _check_owner(work, skill, "remove")
        await asyncio.to_thread(remove, skill)
        await asyncio.to_thread(work.services.table.refresh)
        return announcement(f"Removed {work.adapter.spell(skill.name)}.")
    if action.lower() == "publish" and rest:
        return await _publish(work, _saved_skill(work, rest[0]), "".join(rest[1:]))
    return Reply.of(*_shown(_saved_skill(work, rest[0] if action.lower() == "show" and rest else action)))


def _listing(work: Work) -> Reply:
    spell = work.adapter.spell
    skills = [skill for skill in work.services.table.skills(work.caller) if skill.replays]
    if not skills:
        return Reply.of(
            f"Nothing is saved here. After an answer that you want again, send {spell('save')} NAME."
        )
    lines = (
        f"{spell(skill.name)} — {skill.description}"
        f" (version {skill.version}{', published' * (skill.source != 'chat')})"
        for skill in skills
    )
    return Reply.of(
        Text("Saved commands", "bold"), *lines, Text(f"{spell('saved')} NAME shows its steps.", "note")
    )


def _saved_skill(work: Work, name: str) -> Skillpack:
    table = work.services.table
    entry = table.shelf.get(work.chat_key, name) or table.find(name)
    if not (isinstance(entry, Skillpack) and entry.replays and entry.source in ("chat", "home")):
        raise UserError(f"No saved command here is called {name}. {work.adapter.spell('saved')} lists them.")
    return entry


def _shown(skill: Skillpack) -> list[Part | str]:
    steps = read_recipe(skill.path).to_yaml().strip()
    return [Text(f"/{skill.name}, version {skill.version}", "bold"), skill.description, Text(steps, "code")]


async def _publish(work: Work, skill: Skillpack, confirmation: str) -> Reply:
    table = work.services.table
    if not work.caller.admin:
        raise UserError("Only an admin can publish a command to everyone.")
    if table.is_taken(skill.name):
        raise UserError(f"Everyone already has a command called /{skill.name}.")
    shown = Reply.of(*_shown(skill))
    # The code ties the confirmation to the text that was read, should someone save over it meanwhile.
    code = hashlib.sha256(shown.text.encode()).hexdigest()[:6]
    if confirmation.lower() != code:
        recipe = read_recipe(skill.path)
        typed = [
            step["arguments"] for step in recipe.steps if step["tool"] == COMMAND and step.get("arguments")
        ]
        values = ", ".join([*fixed_values(recipe), *typed]) or "none"
        return Reply.of(
            *shown.parts,
            f"Everyone would be able to read all of the above. Its literal values: {values}.",
            f"To publish it, send: {work.adapter.spell('saved')} publish {skill.name} {code}",
        )
    await asyncio.to_thread(publish, skill, work.store.home / "skills")
    await asyncio.to_thread(table.refresh)
    return Reply.of(f"Published {work.adapter.spell(skill.name)} to everyone.")


CONTROLS = (
    Control(
        "save",
        "Turn the last answer into a command for this chat.",
        _save,
        "NAME [description]",
        "/save revenue",
        SAVED_GROUP,
    ),
    Control(
        "saved",
        "List, show, remove or publish saved commands.",
        _saved,
        "[remove | publish] [NAME]",
        "/saved revenue",
        SAVED_GROUP,
    ),
)
