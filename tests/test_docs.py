import re

import pytest

from bot._settings import VARIABLES
from tests.support.reference import DOCS, PAGES, up_to_date

ALL_PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


@pytest.mark.parametrize("page", PAGES)
def test_generated_tables_are_current(page):
    assert (DOCS / page).read_text("utf-8") == up_to_date(page), "run `make docs`"


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: page.name)
def test_links_and_settings_exist(page):
    text = page.read_text("utf-8")
    targets = re.findall(
        r"\]\((?!https?:|#)([^)#\s]+)", re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.DOTALL)
    )
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert set(re.findall(r"\bSLASHSHEET_[A-Z_]+[A-Z]\b", text)) <= set(VARIABLES)


def test_the_readme_lists_every_page():
    readme = ALL_PAGES[0].read_text("utf-8")
    assert [page.name for page in ALL_PAGES[1:] if f"(docs/{page.name})" not in readme] == []
