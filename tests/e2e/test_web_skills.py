"""/webtable and /websearch through `slashsheet run`: confined, and under the run limits."""

import json
from pathlib import Path

import openpyxl
import pytest

from core.errors import UserError
from tests.standins.site import Site, as_json, needs_browser, table
from tests.support.serve import run_json
from tests.support.skills import run_skill

YEARS = table(
    ["Year", "Revenue"], [2021, "$1,200.50"], [2022, "$300.25"], [2023, "$10"], ["Total", "$1,510.75"]
)


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        yield site


def run(folder, site, text, *arguments, **settings):
    on = {"SLASHSHEET_BROWSER": "true", "SLASHSHEET_BROWSER_HOSTS": site.host}
    return run_json(folder, text, *arguments, **on, **settings)


def rows_of(result, sheet):
    return list(openpyxl.load_workbook(result["attachments"][0])[sheet].values)


def test_they_are_off_until_the_operator_enables_them(tmp_path, site):
    result = run_json(tmp_path, f"/webtable {site.url}/off", SLASHSHEET_BROWSER_HOSTS=site.host)
    assert result["status"] == "error" and "SLASHSHEET_BROWSER=true" in result["text"]
    assert "/off" not in dict(site.requests)


@needs_browser
@pytest.mark.slow
def test_a_pages_tables_become_the_current_file(tmp_path, site):
    with Site() as private:
        url = site.add(f"""<title>Acme: results</title><h2>By year</h2><img src="{private.url}/pixel">
            <script>document.write({json.dumps(YEARS)})</script>{table(["Note", "By"], ["=1+1", "Acme"])}""")
        result = run(tmp_path, site, f"/webtable {url}?year=all", "--chat", "team")
        assert private.connections == 0

    assert result["status"] == "ok", result["text"]
    assert Path(result["attachments"][0]).name == "acme-results.xlsx"
    assert rows_of(result, "By year")[1:] == [(2021, 1200.5), (2022, 300.25), (2023, 10), ("Total", 1510.75)]
    assert openpyxl.load_workbook(result["attachments"][0]).worksheets[1]["A2"].data_type == "s"
    assert [line for line in result["text"].splitlines() if "⚠" in line] == [
        f"⚠ I blocked the page's requests to private addresses ({private.host}), so it may be incomplete."
    ]
    # The page's own total is not counted twice.
    assert "1,510.75" in run_json(tmp_path, "/sql SELECT sum(Revenue) FROM data", "--chat", "team")["text"]


@needs_browser
@pytest.mark.slow
def test_a_page_that_eats_memory_is_stopped_by_the_run_limit(tmp_path, site):
    url = site.add("<script>for (const all = []; ; ) all.push(new Uint8Array(2 ** 26).fill(1))</script>")
    result = run(tmp_path, site, f"/webtable {url}", SLASHSHEET_RUN_MEMORY_MB=900)
    assert result["status"] == "error" and "memory" in result["text"]
    assert url.removeprefix(site.url) in dict(site.requests)


@needs_browser
@pytest.mark.slow
def test_a_search_gives_a_workbook_and_chat_cannot_change_the_engine(tmp_path, site):
    article = site.add("<p>Steel prices rose in May.")
    site.pages["/search"] = lambda query: as_json(
        {"results": [{"title": "=News", "url": f"{article}?{query['pageno']}", "content": "Markets"}]}
    )
    text = "/websearch steel pages=2 details=1 url=prices"
    result = run(tmp_path, site, text, SLASHSHEET_SEARCH_URL=site.url)

    assert result["text"].startswith("2 results for “steel url=prices”, from 2 pages")
    assert [row[:4] + row[6:7] for row in rows_of(result, "Results")] == [
        ("Rank", "Title", "Link", "Snippet", "From the page"),
        (1, "=News", f"{article}?1", "Markets", "Steel prices rose in May."),
        (2, "=News", f"{article}?2", "Markets", None),
    ]


@pytest.mark.parametrize(
    ("skill", "arguments", "cause"),
    [
        ("webtable", "", "Give one page's address"),
        ("webtable", "file:///no-such-file", "only http and https"),
        ("webtable", "{site} executablePath=false", "Give one page's address"),
        ("webtable", "{site}", "private or local address"),
        ("webtable", "{site} table=first", "table must be a whole number"),
        ("webtable", "{site} decimal=dash", "decimal=comma or decimal=point"),
        ("websearch", "", "Say what to search for"),
        ("websearch", "steel", "No search engine is set"),
        ("websearch", "steel pages=99", "pages must be a whole number from 1 to 10"),
        ("websearch", "steel adaptive=maybe", "true or false"),
    ],
)
def test_bad_requests_get_the_cause(tmp_path, site, skill, arguments, cause):
    with pytest.raises(UserError, match=cause):
        run_skill(skill, arguments.format(site=site.url), tmp_path=tmp_path)
