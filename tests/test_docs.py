import re

import pytest

from bot._settings import VARIABLES
from tests.support.reference import DOCS, PAGES, up_to_date

ALL_PAGES = [DOCS.parent / "README.md", DOCS.parent / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
VARIABLE = re.compile(r"\bSLASHSHEET_[A-Z_]+[A-Z]\b")


@pytest.fixture(scope="module")
def known_variables():
    """The settings, and the variables that the program itself sets, such as those for scripts."""
    packages = (DOCS.parent / name for name in ("bot", "adapters", "core", "skills"))
    source = "\n".join(path.read_text("utf-8") for package in packages for path in package.rglob("*.py"))
    return {*VARIABLES, *VARIABLE.findall(source)}


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", prose_of(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_generated_tables_are_current(page):
    assert (DOCS / page).read_text("utf-8") == up_to_date(page), "run `make docs`"


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: page.name)
def test_links_and_settings_exist(page, known_variables):
    text = page.read_text("utf-8")
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"`[^`\n]*`", "", prose_of(page)))
    targets = [(page.parent / (name or page.name), anchor) for name, anchor in links]
    assert [path for path, _ in targets if not path.exists()] == []
    assert [
        (path.name, anchor) for path, anchor in targets if anchor and anchor not in anchors_of(path)
    ] == []
    assert set(VARIABLE.findall(text)) <= known_variables


def test_the_readme_lists_every_page():
    readme = ALL_PAGES[0].read_text("utf-8")
    assert [page.name for page in ALL_PAGES[2:] if f"(docs/{page.name})" not in readme] == []
