"""The model's line in `slashsheet doctor`."""

import json
from pathlib import Path

from core.agent._models import Answered, Entry, Model, ModelError, Said
from core.agent._prompt import system_prompt, user_prompt
from core.agent._tools import TOOLS
from core.agent._types import AgentConfig, AgentTask
from core.chat import Check
from core.runs import Request, Run
from core.skillpacks import SkillLoader

_NAME = "Model"
_QUESTION = "What is the total of Revenue? Use the query tool."
_EARLIER = (Said("user", "/analyze"), Said("assistant", "sales.csv has 120 rows."))
_MEASURES = ("Revenue", *(f"Cost {number}" for number in range(1, 40)))
"""Enough to make the description of the table as long as a real one may be."""


async def check_model(config: AgentConfig, model: Model, loader: SkillLoader) -> Check:
    """A follow-up question about a made-up table, sent as any is: many servers take less and refuse that."""
    skills = loader.list_skills()
    task = AgentTask(Run(Path(), ""), Request(_QUESTION), _QUESTION, skills=skills)
    system = system_prompt(task, "", [skill for skill in skills if skill.model_invocable], loader)
    entries: list[Entry] = [*_EARLIER, Said("user", user_prompt(_QUESTION, tables=_table()))]
    schemas = [tool.schema for tool in TOOLS.values()]
    try:
        first = await model.complete(system, entries, schemas)
        if first.calls:
            results = [
                Answered(call.id, '{"columns": ["total"], "rows": [[7451.5]]}') for call in first.calls
            ]
            await model.complete(system, [*entries, first, *results], schemas)
    except ModelError as error:
        fix = "Check OPENAI_API_KEY, OPENAI_BASE_URL and SLASHSHEET_MODEL."
        return Check(_NAME, False, f"{config.model} by {model.api}: {error}", fix)
    name = f"{config.model} by {model.api}"
    if not first.calls:
        fix = "Questions about a file need tool calls. Choose a model that makes them."
        return Check(_NAME, True, f"{name} answers, but made no tool call", fix)
    return Check(_NAME, True, f"{name} answers and calls tools")


def _table() -> str:
    rows = [{name: 1000.25 + 37 * row + at for at, name in enumerate(_MEASURES)} for row in range(3)]
    columns = dict.fromkeys(_MEASURES, "decimal")
    return json.dumps(
        {"table": "data", "file": "sales.csv", "rows": 120, "columns": columns, "samples": rows}
    )
