import openpyxl
import pdfplumber
import pytest

from core.sheets.charts import cjk_font
from tests.support.skills import run_skill
from tests.support.tables import write_csv, write_xlsx


def page_of(reply):
    with pdfplumber.open(reply.attachments[0].path) as pdf:
        [page] = pdf.pages
        return " ".join(page.extract_text().split()), len(page.images)


def test_the_page_has_title_period_comparison_and_charts_as_a_pdf_and_as_a_sheet(tmp_path):
    rows = [
        [f"{year}-{month:02}-01", region, size * (year - 2023)]
        for year in (2024, 2025)
        for month in range(1, 13)
        for region, size in (("=North", 100), ("$South$", 50))
    ]
    path = write_xlsx(
        tmp_path / "export_17.xlsx", [["Acme sales"], [], ["Month", "Region", "Revenue"], *rows]
    )
    reply = run_skill("report", "make a report for the board", path, tmp_path=tmp_path)
    text, charts = page_of(reply)
    assert text.startswith("Acme sales Jan 2024–Dec 2025") and charts == 2
    assert "Jan–Dec 2025: 3,600, +100.0% on Jan–Dec 2024 (1,800)" in text
    assert reply.ask_agent and "needs a model" not in reply.text and len(reply.text.splitlines()) <= 12
    summary = openpyxl.load_workbook(reply.attachments[1].path).worksheets[0]
    assert summary["A1"].value == "Acme sales" and len(summary._charts) == 2
    assert ("Revenue", 5400, 3600, 1800, 1) in summary.values
    assert summary.sheet_properties.pageSetUpPr.fitToPage and summary.page_setup.fitToHeight in (None, 1)


@pytest.mark.skipif(not cjk_font(), reason="needs a font for Chinese")
def test_chinese_text_is_in_the_pdf_and_the_budget_is_the_yardstick(tmp_path):
    path = write_csv(tmp_path / "a.csv", [["部门", "预算", "实际"], ["研发", 100, 150], ["行政", 100, 70]])
    text, _ = page_of(run_skill("report", "title=十一月报告", path, tmp_path=tmp_path))
    assert text.startswith("十一月报告") and "研发" in text and "+10.0% on 预算 (200)" in text


def test_a_month_is_set_against_the_one_before_and_other_rows_against_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr("skills.report.main.write_pdf", lambda path, *_: path.write_bytes(b"%PDF"))
    rows = [
        [f"2026-{m:02}-01", region, m * size]
        for m in (9, 10, 11)
        for region, size in (("North", 10), ("South", 1))
    ]
    path = write_csv(tmp_path / "a.csv", [["Month", "Region", "Revenue"], *rows])
    assert (
        "Revenue 121 · +10.0% on Oct 2026 (110)"
        in run_skill("report", "for November", path, tmp_path=tmp_path).text
    )
    south = run_skill("report", "where Region = South", path, tmp_path=tmp_path).text
    assert "Region = South\nRevenue 30 · Nov 2026: 11, +10.0% on Oct 2026 (10)" in south
