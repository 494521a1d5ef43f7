import importlib
import re
from pathlib import Path

import pytest

PACKAGES = ("chat", "sheets", "sheets.writing", "sheets.charts", "sheets.operations")


@pytest.mark.parametrize("package", PACKAGES)
def test_the_stable_names_are_those_that_the_manual_shows(package):
    manual = "\n".join(page.read_text() for page in (Path(__file__).parents[1] / "docs").glob("*.md"))
    code = " ".join(re.findall(r"```python.*?```|`[^`\n]+`", manual, re.DOTALL))
    module = importlib.import_module(f"core.{package}")
    assert [name for name in module.__all__ if not re.search(rf"(?<![/\w]){name}\b", code)] == []

    shown = re.findall(rf"core\.{package}\.([A-Z]\w+|[a-z]+_\w+)", code)
    for names in re.findall(rf"from core\.{package} import ([\w, ]+)", code):
        shown += names.split(", ")
    assert {name for name in shown if not name.startswith("_")} <= set(module.__all__)
