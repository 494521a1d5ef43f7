import pytest

from core.chat import holds_sheet


@pytest.mark.parametrize(
    "text",
    [
        "Region\tSales\nEast\t10",
        "/analyze\nName\tCity\nAna\tOslo\nBo\tLima",
        "here you go\n```\nRegion,Sales\nEast,10\nWest,20\n```",
        "Konto;Betrag\nMiete;1.200,50\nStrom;-80,00",
        "| Item | Cost |\n|---|---|\n| Nut | $4 |\n| Bolt | $5 |",
        "Cost centre    Q1    Q2\nNorth office    1,200    900\nSouth    800    70",
        "Region Sales\nEast 10\nWest 20",
        "new numbers https://docs.google.com/spreadsheets/d/1aB/edit#gid=0",
        "https://corp.sharepoint.com/:x:/r/sites/fin/Doc.aspx?id=1",
        "https://www.dropbox.com/s/abc/Q3%20sales.xlsx?dl=0",
    ],
)
def test_cells_and_links_to_sheets_are_noticed(text):
    assert holds_sheet(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Hi all, a quick update\nrevenue was 1,200\nand our costs came to 1,100",
        "Agenda today\n1. Budget\n2. Hiring",
        "total by region\nand by month\nfor 2025",
        "def f():\n\treturn 1\n\treturn 2",
        "the deck: https://docs.google.com/presentation/d/1/edit",
        "see https://example.org/how-to.csv.html and sales.csv",
    ],
)
def test_talk_is_not_a_sheet(text):
    assert not holds_sheet(text)
