"""Gather what a run starts from: the prompts, the tools, and the evidence that needs no tool."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass

from core.agent._figures import Evidence, Source, numbers_in
from core.agent._history import History, recall
from core.agent._prompt import standing_skills, system_prompt, user_prompt
from core.agent._tools import Tool, Workspace, offered_tools, result_text
from core.agent._turns import clipped
from core.agent._types import AgentConfig, AgentTask, Json
from core.errors import UserError
from core.runs import Runner
from core.skillpacks import SkillLoader, Skillpack

_REMEMBERED_OVERVIEWS = 64
_OTHER_FILES_CHARS = 300


@dataclass(frozen=True)
class Briefing:
    space: Workspace
    tools: dict[str, Tool]
    system: str
    history: History
    question: str
    sources: list[Source]
    resume: Json
    """What the next message needs in order to carry on, should this turn end in a question."""
    unreadable: str = ""


class Briefer:
    def __init__(self, config: AgentConfig, runner: Runner, loader: SkillLoader) -> None:
        self._config = config
        self._runner = runner
        self._loader = loader
        self._overviews: dict[object, Json] = {}

    async def brief(self, task: AgentTask, progress: Callable[[str], None]) -> Briefing:
        skill, instructions = _skill_in_force(task)
        invocable = [each for each in task.skills if each.model_invocable and each != skill]
        usable = [skill, *invocable] if skill else invocable
        space = Workspace(
            self._runner, task.run, task.request, usable, progress, self._config.tool_output_chars
        )
        tools = offered_tools(space, skill.allowed_tools if skill else None)
        tables, evidence, unreadable = await self._tables(space, skill)
        if others := [file.name for file in task.request.other_files]:
            listed = clipped(json.dumps(others, ensure_ascii=False), _OTHER_FILES_CHARS)
            tables += f"\nOther files in this chat, whose tables SHOW TABLES lists: {listed}"
        computed = ""
        if task.code_reply:
            computed, found = await asyncio.to_thread(result_text, task.code_reply, space.output_chars)
            evidence += found
        history = await asyncio.to_thread(recall, task.history, self._config.history_chars)
        stated = await asyncio.to_thread(_stated, task, instructions)
        # “The next 3 months” is no figure, and yet gives the 3.
        asked = Evidence(numbers_in(" ".join([task.text, *(turn["user"] for turn in task.history[-1:])])))
        space.known += [stated, asked, evidence, *(each.evidence for each in history.sources)]
        heading = f"The user ran the skill {skill.name}. Follow it:\n" if skill and instructions else ""
        system = system_prompt(task, heading + instructions, () if skill else invocable, self._loader)
        context = {
            "tables": tables,
            "earlier_queries": "\n".join(history.queries),
            "already_sent_to_user": computed,
        }
        question = user_prompt(task.text or f"/{skill.name if skill else 'ask'}", **context)
        sources = [*history.sources, Source(evidence + stated)]
        resume = {"skill": skill.name, "instructions": instructions} if skill else {}
        return Briefing(space, tools, system, history, question, sources, resume, unreadable)

    async def _tables(self, space: Workspace, skill: Skillpack | None) -> tuple[str, Evidence, str]:
        """The tables' description and evidence, or why the file can't be read."""
        files = tuple(space.request.files)
        if not files:
            return "" if skill else "No file has been shared.", Evidence(), ""
        key = (space.request.chat_key, *((file.name, file.sha256, repr(file.options)) for file in files))
        if (overview := self._overviews.get(key)) is None:
            space.progress(f"Reading {files[0].name}…")
            try:
                overview = await space.in_child("overview", {"samples": self._config.send_samples})
            except UserError as error:
                if skill and skill.files in ("one", "many") and skill.reads_tables:
                    raise
                return f"No table could be read from the file: {error}", Evidence(), str(error)
            if len(self._overviews) >= _REMEMBERED_OVERVIEWS:
                del self._overviews[next(iter(self._overviews))]
            self._overviews[key] = overview
        return overview["text"], Evidence.from_json(overview["evidence"]), ""


def _skill_in_force(task: AgentTask) -> tuple[Skillpack | None, str]:
    """The answer to a skill's question arrives as a plain message, and carries on under that skill."""
    waiting = task.history[-1].get("resume") if task.history and not task.skill else None
    for skill in task.skills if waiting else ():
        if waiting and skill.name == waiting["skill"]:
            return skill, waiting["instructions"]
    return task.skill, task.instructions


def _stated(task: AgentTask, instructions: str) -> Evidence:
    """What people said: the user, the chat's definitions and the skills' authors."""
    texts = [
        task.text,
        *task.definitions,
        instructions,
        *(each.instructions for each in standing_skills(task)),
    ]
    year = task.request.day.year
    return sum(map(Evidence.of_request, texts), Evidence(years=[year - 1, year, year + 1]))
