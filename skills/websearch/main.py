"""/websearch: a search engine's results as a workbook."""

from dataclasses import asdict
from datetime import UTC, datetime

from core.chat import File, Part, Reply, Text
from core.errors import UserError
from core.runs import Context
from core.sheets.language import counted
from core.sheets.writing import Field, Sheet
from core.web import Browser, Findings, SearchPlan, engine_for, search
from skills._web import whole_number, workbook_name

_SHOWN_HITS = 5
_TITLE_CHARS, _SNIPPET_CHARS = 120, 160
_MOST_WANTED = 200


async def run(ctx: Context) -> Reply:
    plan = _plan(ctx)
    async with Browser(ctx.operator) as browser:
        url = ctx.operator.get("search_url") or ctx.config["url"]
        found = await search(browser, engine_for(browser, url, ctx.config["selectors"]), plan, ctx.progress)
    ctx.events.emit(
        "searched", query=plan.query, pages=found.pages, results=len(found.hits), refused=browser.refused
    )
    data = {"query": plan.query, "pages": found.pages, "results": [asdict(hit) for hit in found.hits]}
    if not found.hits:
        return Reply([Text(f"No results for “{plan.query}”. Try fewer or other words.")], data)
    source = f"a web search for “{plan.query}” on {datetime.now(UTC):%Y-%m-%d}"
    path = ctx.artifacts.write_workbook(workbook_name(f"search {plan.query}"), [_sheet(found)], source)
    return Reply([*_summary(plan, found), File(path)], data)


def _plan(ctx: Context) -> SearchPlan:
    config = ctx.config
    if not ctx.rest.strip():
        raise UserError("Say what to search for, such as /websearch steel price index.")
    if config["adaptive"] not in (True, False):
        raise UserError(f"adaptive must be true or false, not “{config['adaptive']}”.")
    return SearchPlan(
        " ".join(ctx.rest.split()),
        pages=whole_number(ctx, "pages", 1, config["max_pages"]),
        details=whole_number(ctx, "details", 0, config["max_details"]),
        adaptive=bool(config["adaptive"]),
        enough=whole_number(ctx, "enough", 1, _MOST_WANTED),
        max_pages=config["max_pages"],
        max_details=config["max_details"],
        seconds=config["seconds"],
    )


def _sheet(found: Findings) -> Sheet:
    fields = [
        Field("Rank", "integer"),
        Field("Title", wrap=True),
        Field("Link"),
        Field("Snippet", wrap=True),
        Field("Site"),
        Field("Matches", "boolean"),
        *(
            [Field("From the page", wrap=True), Field("Not opened because", wrap=True)]
            if found.opened
            else []
        ),
    ]
    rows = []
    for rank, hit in enumerate(found.hits, start=1):
        opened = [hit.excerpt or None, hit.problem or None] if found.opened else []
        rows.append([rank, hit.title, hit.url, hit.snippet or None, hit.site, hit.matches, *opened])
    return Sheet("Results", fields, rows)


def _summary(plan: SearchPlan, found: Findings) -> list[Part]:
    headline = f"{counted(len(found.hits), 'result')} for “{plan.query}”, from {counted(found.pages, 'page')}"
    parts: list[Part] = [Text(headline, "bold")]
    ranked = list(enumerate(found.hits, start=1))
    if plan.adaptive:
        short = f", short of the {plan.enough} wanted" if found.matching < plan.enough else ""
        parts.append(Text(f"Matching the query: {found.matching}{short}."))
        ranked.sort(key=lambda pair: not pair[1].matches)
    for rank, hit in ranked[:_SHOWN_HITS]:
        parts.append(Text(f"{rank}. {hit.title[:_TITLE_CHARS]}\n{hit.url}"))
        if words := hit.excerpt or hit.snippet:
            parts.append(Text(_clipped(words), "note"))
    if more := len(ranked[_SHOWN_HITS:]):
        parts.append(Text(f"… and {more:,} more in the file.", "note"))
    parts += [Text(f"⚠ {warning}") for warning in found.warnings]
    if failed := sum(bool(hit.problem) for hit in found.hits):
        parts.append(Text(f"⚠ I couldn't open {counted(failed, 'result')}. The file says why."))
    return parts


def _clipped(text: str) -> str:
    return text if len(text) <= _SNIPPET_CHARS else text[: _SNIPPET_CHARS - 1].rstrip() + "…"
