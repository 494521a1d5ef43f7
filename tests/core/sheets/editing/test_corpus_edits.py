"""Every kind of edit on workbooks that Excel itself wrote."""

from pathlib import Path

import pytest

from core.errors import UserError
from core.sheets import editing as ed
from core.sheets._marks import STALE_PIVOT
from tests.support.libreoffice import assert_whole, converted, needs_office
from tests.support.workbooks import changed_parts, parts

CORPUS = Path(__file__).parents[4].parent / "shared/corpus/workbooks"
# A sheet of each, with the rows of its data, a column of labels and one of figures.
DATA = {
    "DataTableCities": ("Table", "C3:F14", "C", "F"),
    "NewStyleConditionalFormattings": ("CF", "A2:U17", "A", "C"),
    "ValidationWithSheetReference": ("ValuesSheet", "A2:A4", "A", "A"),
    "charts": ("Sheet1", "A2:B4", "A", "B"),
    "simple-monthly-budget": ("Simple Monthly Budget", "B11:C23", "B", "C"),
    "sparkthemes": ("Accent", "A2:G6", "A", "C"),
    "table_slicer": ("Sheet 1", "A2:K33", "A", "D"),
    "textbox05": ("Sheet1", "A2:C5", "A", "B"),
}
NEVER_REWRITTEN = (
    "theme",
    "media",
    "printerSettings",
    "slicer",
    "customXml",
    "Records",
    "/colors",
    "charts/style",
)

pytestmark = pytest.mark.skipif(not CORPUS.is_dir(), reason="the public corpus is not at ../shared")


def edits_of(name):
    sheet, data, labels, figures = DATA[name]
    top, bottom = (int("".join(filter(str.isdigit, end))) for end in data.split(":"))
    labelled, figured = (f"{column}{top}:{column}{bottom}" for column in (labels, figures))
    # Two of the files hold no figures, so they are given some.
    filled = [ed.SetCells(sheet, figured, 5)] * (name in ("charts", "ValidationWithSheetReference"))
    return {
        "insert-rows": [ed.InsertRows(sheet, top + 1, 2), ed.InsertRows(sheet, 1)],
        "insert-columns": [ed.InsertColumns(sheet, figures), ed.InsertColumns(sheet, "A")],
        "delete-rows": [ed.DeleteRows(sheet, [top, top + 2], data)],
        "delete-column": [ed.DeleteColumns(sheet, ["D"])],
        "sort": [ed.ReorderRows(sheet, range(bottom, top - 1, -1), data)],
        "replace": [
            ed.SetCells(sheet, f"{labels}{top}", "Norht"),
            ed.ReplaceText("*", "Norht", ed.Typed("North")),
        ],
        "transform": [
            *filled,
            ed.TransformCells(sheet, figured, f"={figures}{top}*2"),
            ed.TransformCells(sheet, labelled, "upper"),
        ],
        "column": [
            *filled,
            ed.FillColumn(sheet, "Tax", f"={figures}{top}*20%", data, "0.00", before=figures),
        ],
        "rename": [ed.RenameSheet(sheet, "Q1 R&D")],
        "remove": [ed.AddSheet("Kept", [["Empty"]]), ed.RemoveSheet(sheet)],
        "looks": [
            *filled,
            ed.FormatCells(sheet, labelled, bold=True, colour="blue"),
            ed.SetWidths(sheet),
            ed.FreezePanes(sheet, top - 1, 1),
            ed.AddRule(sheet, figured, "top 2", "green"),
            ed.AddChart(sheet, labelled, [figured], title="Added"),
        ],
    }


def edit_all(name, folder):
    """Each edit's result. Where it would break a reference that is accepted, as the file must still open."""
    source, made = CORPUS / f"{name}.xlsx", {}
    for kind, edits in edits_of(name).items():
        try:
            ed.edit_workbook(source, target := folder / f"{name}-{kind}.xlsx", edits, accept_losses=True)
            made[kind] = target
        except UserError as error:
            assert (name, kind, "slicer" in str(error)) == ("table_slicer", "remove", True), error
    return source, made


def edits_a_pivots_source(path):
    return any(STALE_PIVOT.encode() in xml for part, xml in parts(path).items() if "pivotCache" in part)


@pytest.mark.parametrize("name", DATA)
def test_no_part_is_lost_and_none_is_rewritten_without_need(name, tmp_path):
    source, made = edit_all(name, tmp_path)
    for kind, target in made.items():
        assert_whole(target)
        if kind != "remove":
            assert set(parts(source)) <= set(parts(target)), kind
            kept = {*NEVER_REWRITTEN} - ({"Records"} if edits_a_pivots_source(target) else set())
            assert not [p for p in changed_parts(source, target) if any(word in p for word in kept)]


@pytest.mark.slow
@pytest.mark.timeout(900)
@needs_office
def test_libreoffice_opens_every_result(tmp_path):
    files = [path for name in DATA for path in edit_all(name, tmp_path)[1].values()]
    assert all(path.stat().st_size for path in converted(files, tmp_path / "out", "ods"))
