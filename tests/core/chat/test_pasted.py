import pytest

from core.chat import holds_sheet, pasted_in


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
        "select a,b\nfrom t\nwhere x in (1,2)\nand y in (3,4)\nor z in (5,6)",
        "def f():\n\treturn 1\n\treturn 2",
        "the deck: https://docs.google.com/presentation/d/1/edit",
        "see https://example.org/how-to.csv.html and sales.csv",
    ],
)
def test_talk_is_not_a_sheet(text):
    assert not holds_sheet(text)


@pytest.mark.parametrize(
    ("text", "rest", "cells"),
    [
        ("/analyze Item\tCost\nNut\t4", "/analyze", "Item\tCost\nNut\t4\n"),
        ("/analyze Q1\tQ2\nEast\t1\t2\nWest\t3\t4", "/analyze", "\tQ1\tQ2\nEast\t1\t2\nWest\t3\t4\n"),
        ("A\tB\nx\t1\nTitle\ny\t2\nz\t3\n\nthanks!", "thanks!", "A\tB\nx\t1\nTitle\ny\t2\nz\t3\n"),
        ("A\tB\nx\t1\nTitle\ny\t2", "", "A\tB\nx\t1\nTitle\ny\t2\n"),
        ("/pivot Cost,Tax\nItem,Cost\na,1\nb,2", "/pivot Cost,Tax", "Item,Cost\na,1\nb,2\n"),
        (
            "/pivot Cost\nQ3 costs\n\nItem,Cost,\na,1,\n\n,,\nb,2e3,",
            "/pivot Cost",
            "Q3 costs\n\nItem,Cost,\na,1,\n\n,,\nb,2e3,\n",
        ),
        ("Item, Size, Cost\na, S, 1\nb, M, 2", "", None),
        ("/analyze Item,Cost\na,1\nb,2", "/analyze", "Item,Cost\na,1\nb,2\n"),
        ('sum?\n```csv\nA,B\n"x, y",1\nz,2\nw,3,4\n```', "sum?", 'A,B\n"x, y",1\nz,2\nw,3,4\n'),
        ("Item,Cost\na,1\nb,\nc,3\n\nHi Ana, what is the total?", "Hi Ana, what is the total?", None),
        ("| A | B |\n|:--|--:|\n| **x** | a\\|b |\n| y | |", "", "A\tB\nx\ta|b\ny\t\n"),
        ("Cost centre   Q1\n-----------   --\nNorth 2   1,200\nSouth   800", "", None),
    ],
)
def test_the_cells_are_parted_from_the_words(text, rest, cells):
    pasted = pasted_in(text)
    assert (pasted.rest, pasted.fault) == (rest, "")
    assert cells in (None, pasted.cells)


def test_cells_that_lost_their_tabs_are_not_read_in_part():
    assert "lost their tabs" in pasted_in("Region Sales\nEast 10\nWest 20\nNew York 30").fault
