"""What the fork server loads ahead of need. Each step is a module, or a `module:function` to call."""

import re
from contextlib import suppress
from pathlib import Path

# A confined child can't list the folder that holds our packages, so it could not find `skills` itself.
FOR_EVERY_CHILD = ("skills", "core.sheets:warm_up", "core.sheets.reading", "core.sheets.meaning")
FOR_WORKBOOKS = ("core.sheets.writing._book",)
FOR_CHARTS = ("core.sheets.charts._picture", "PIL.PngImagePlugin")
# Only the server can store matplotlib's list of fonts. It slows every later fork, so it waits until needed.
FOR_PDFS = ("core.sheets.writing._pdf",)
FOR_A_WARM_SERVER = (
    "core.sheets.language._periods:warm_up",
    "core.sheets.language.phrases:warm_up",
    "core.sheets.questions.grammar._parsing",
    "core.sheets.operations",
    "core.sheets.operations:warm_up",
    "core.sheets.findings",
    "core.sheets.writing._workbook:warm_up",
    "core.sheets.charts:warm_up",
    "core.runs.child._rehearsal:rehearse",
    "core.sheets.editing",
    "core.agent._child",
    "core.runs.guest",
    "openpyxl",
    "core.sheets.reading.formats.pdf._load",
    "core.runs.child._main:lower_session_priority",
)
_SHEETS_MODULE = re.compile(r"\bcore\.sheets\.[a-z]\w*")


def steps_for_skill(folder: Path) -> list[str]:
    """A guess, from its source, at the slow modules that a skill will import. A wrong one only costs time."""
    source = ""
    for path in (*folder.glob("*.py"), *folder.glob("*.*js")):
        with suppress(OSError):
            source += path.read_text(errors="replace")
    return [
        *sorted(set(_SHEETS_MODULE.findall(source))),
        *(FOR_WORKBOOKS if "workbook" in source else ()),
        *(FOR_CHARTS if "chart" in source else ()),
        *(FOR_PDFS if "write_pdf" in source or "matplotlib" in source else ()),
    ]
