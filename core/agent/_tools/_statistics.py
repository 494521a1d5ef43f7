"""Statistics as a call, which can be saved as a program can't."""

from core.agent._figures import Evidence
from core.agent._tools._skills import RUN_SKILL
from core.agent._tools._tool import TEXT, Outcome, Tool, Workspace, choice, schema
from core.agent._types import Json
from core.chat import Table
from core.errors import UserError

_TESTS = ("correlation", "regression", "t_test", "mann_whitney", "anova", "chi_square", "normality")


async def _statistics(space: Workspace, arguments: Json) -> Outcome:
    if arguments["test"] == "forecast":
        return await RUN_SKILL.run(space, {"name": "forecast", "arguments": arguments.get("of", "")})
    if "sql" not in arguments:
        raise UserError("Give the sql that selects the rows to test.")
    result = await space.in_child("statistics", arguments)
    tables = [Table(each["columns"], each["rows"]) for each in result["tables"]]
    evidence = Evidence.from_json(result["evidence"])
    return Outcome(result["text"], evidence, result["reads"], tables, doubts=space.doubts_in(result))


STATISTICS = Tool(
    schema(
        "statistics",
        "A test with its p-value. sql selects numbers (regression: y first), a group and a number, "
        "or two categories. A forecast takes of: Revenue next 3 months.",
        test=choice(*_TESTS, "forecast"),
        sql_=TEXT,
        of_=TEXT,
    ),
    _statistics,
    "Calculating…",
    "file",
    allowed_as="query",
)
