import pytest

from core.errors import UserError

# Each case: the file, its column names, and its data range.
CASES = {
    "cells level with the header": ("Name,Amount,,Rate,0.2\nA,1\nB,2\nC,4\n", "Name|Amount", "A2:B4"),
    "numbered notes": (
        "Name,Jan,Feb\nA,1,2\nB,3,4\n\nNotes\n1,With VAT\n2,Estimate\n",
        "Name|Jan|Feb",
        "A2:C3",
    ),
    "a garbled figure": ("Who,X\na,51\nb,1.200.50\nc,52\nd,7\ne,9\n", "Who|X", "A2:B6"),
    "double spaced": ("A,B\n\n1,2\n\n3,4\n\n5,9\n", "A|B", "A3:B7"),
    "amounts like years": ("Item,Jan,Feb\nRent,2000,2001\nFood,10,20\nGas,5,6\n", "Item|Jan|Feb", "A2:C4"),
    "a remark for a figure": ("Shop,Sales\nLeeds,not open\nYork,5\nHull,6\nBath,9\n", "Shop|Sales", "A2:B5"),
    "mostly text": ("Name,Phone\nAnn,555-1234\nBo,(555) 123-4567\nCy,5551234567\n", "Name|Phone", "A2:B4"),
    "titles": ("Sales report\nPrinted 2024-01-05\n\nRegion,Sales\nN,1\nS,2\n", "Region|Sales", "A5:B6"),
    "bank preamble": (
        "Account,Current\nNumber,12345678\nFrom,01/01/2024\nBalance,100.00\n\n"
        "Date,Details,Amount\n13/01/2024,Rent,-5\n14/01/2024,Pay,9\n",
        "Date|Details|Amount",
        "A7:C8",
    ),
    "preamble with no gap": (
        "Company:,Acme\nYear:,2024\nItem,Qty,Price\nBolt,1,2.5\nNut,4,1.5\n",
        "Item|Qty|Price",
        "A4:C5",
    ),
    "two rows": (
        ",Actual,,Budget,\nTeam,Q1,Q2,Q1,Q2\nA,1,2,3,4\nB,5,6,7,9\n",
        "Team|Actual Q1|Actual Q2|Budget Q1|Budget Q2",
        "A3:E4",
    ),
    "years over months": (
        ",2023,,2024,\n,Nov,Dec,Jan,Feb\nA,1,2,3,4\nB,5,6,7,9\n",
        "Column A|2023 Nov|2023 Dec|2024 Jan|2024 Feb",
        "A3:E4",
    ),
    "units row": ("Site,Mass,Cost\n,(kg),(£000)\nA,1,2\nB,3,4\n", "Site|Mass (kg)|Cost (£000)", "A3:C4"),
    "years": ("Budget\nItem,2022,2023\nRent,2000,2050\nFood,30,40\n", "Item|2022|2023", "A3:C4"),
    "one year": ("Country,2020\nChad,5.5\nPeru,7.5\n", "Country|2020", "A2:B3"),
    "an amount like a year": ("Item,Amount\nRent,2000\nFood,300\nFuel,80\n", "Item|Amount", "A2:B4"),
    "numbered months": ("Team,1,2,3,4\nA,9,7,8,5\nB,3,9,9,1\n", "Team|1|2|3|4", "A2:E3"),
    "date headers": ("Team,2024-01-01,2024-02-01\nA,9,7\nB,3,9\n", "Team|2024-01-01|2024-02-01", "A2:C3"),
    "blank and repeated names": (
        "Name,,name,_row\na,1,x,2\nb,3,y,4\n",
        "Name|Column B|name (2)|_row (2)",
        "A2:D3",
    ),
    "no header": ("2024-01-01,Rent,5\n2024-01-02,Food,6\n", "Column A|Column B|Column C", "A1:C2"),
    "all text": ("Staff\n\nName,Team,City\nAnn,Ops,Leeds\nBo,,York\n", "Name|Team|City", "A4:C5"),
    "a list with a source": ("Name\nAnn\nBo\nCy\n\nSource: HR\n", "Name", "A2:A4"),
    "one row": ("Name,Amount\nAnn,5\n", "Name|Amount", "A2:B2"),
    "words in the first row": (
        "Shop,Mon,Tue\nLeeds,closed,closed\nYork,1,2\nHull,3,4\nBath,3,5\n",
        "Shop|Mon|Tue",
        "A2:C5",
    ),
    "blank first amount": ("Name,Amount\nAnn,\nBo,2\nCy,\nDi,4\nEd,\n", "Name|Amount", "A2:B6"),
    "footer": (
        "Item,Qty,Cost\nA,1,2\nB,3,4\n\nPrepared by,Finance\nSource: ledger, 2024\n",
        "Item|Qty|Cost",
        "A2:C3",
    ),
    "row count footer": ("Id,Qty\n1,5\n2,6\n(2 rows affected)\n", "Id|Qty", "A2:B3"),
    "spacer column": ("Item,,Jan,Feb\nRent,,1,2\nFood,,3,4\n", "Item|Jan|Feb", "A2:D3"),
    "side note": ("Item,Qty,,,\nA,1,,,check this\nB,2,,,\nC,4,,,\n", "Item|Qty", "A2:B4"),
    "blank rows": ("Item,Qty\nA,1\n\n\nB,2\n,\nC,4\n", "Item|Qty", "A2:B7"),
    "pivot corner": (
        "Sum of Sales,Column Labels,\nRow Labels,East,West\nA,1,2\nB,3,5\n",
        "Row Labels|East|West",
        "A3:C4",
    ),
    "ruled": ("Item,Qty\n----,--:\nA,1\nB,2\n", "Item|Qty", "A3:B4"),
    "sparse columns": ("Id,A,B,C,D,E\n1,x,,,,\n2,,y,,,\n3,,,,,z\n", "Id|A|B|C|D|E", "A2:F4"),
    "subtitle of two cells": (
        "Acme Ltd,,,March\n\nItem,Qty,Cost,Tax\nA,1,2,3\nB,3,4,9\n",
        "Item|Qty|Cost|Tax",
        "A4:D5",
    ),
    "three rows": (
        "Body,Staff,,All,\n,Junior,,,\n,Heads,FTE,Heads,FTE\nA,1,2,3,4\nB,5,6,7,9\n",
        "Body|Staff Junior Heads|Staff Junior FTE|All Heads|All FTE",
        "A4:E5",
    ),
    "a blank row in the header": (
        "Who,Travel,,Cost\n\n,Air,Rail,\nA,1,2,3\nB,5,6,11\n",
        "Who|Travel Air|Travel Rail|Cost",
        "A4:D5",
    ),
    "groups typed over each column": (
        ",Actual,Actual,Plan\n,2022,2023,2024\nA,1,2,3\nB,5,6,9\n",
        "Column A|Actual 2022|Actual 2023|Plan 2024",
        "A3:D4",
    ),
    "a unit in the far corner": (
        "Wales,,£ million\n,2022,2023\nA,1,2\nB,5,6\n",
        "Column A|2022|2023",
        "A3:C4",
    ),
    "distant years under groups": (
        "Country,Deaths,,People\n,1990,2012,2012\nA,1,2,3\nB,5,6,9\n",
        "Country|Deaths 1990|Deaths 2012|People 2012",
        "A3:D4",
    ),
    "Chinese and Japanese notes": ("県,男,女\nA,1,2\nB,3,4\n注）各年10月\n說明:\n", "県|男|女", "A2:C3"),
    "a summary under dates": (
        "Day,Who,What,Paid\n2024-01-05,A,x,2\n2024-01-06,B,y,4\nSpent: 2 items,$6\n",
        "Day|Who|What|Paid",
        "A2:D3",
    ),
    "a unit in the near corner": ("£000,2023,2024\nAsh,500,520\nElm,70,90\n", "£000|2023|2024", "A2:C3"),
    "a labelled units row": (
        "Crop,Area,Yield\nUnit,ha,t/ha\nA,1,2\nB,5,6\n",
        "Crop Unit|Area ha|Yield t/ha",
        "A3:C4",
    ),
    "years with marks": ("Item,2022,2023 [p],2024*\nA,1,2,3\nB,5,6,9\n", "Item|2022|2023 [p]|2024*", "A2:D3"),
    "uneven years": (
        "Area:,Wales\n\n,1985,1993,2000\nA,1,2,3\nB,5,6,9\n",
        "Column A|1985|1993|2000",
        "A4:D5",
    ),
    "days overdue": ("Who,Due,30,60,90,All\nA,1,2,3,4,10\nB,5,0,0,1,6\n", "Who|Due|30|60|90|All", "A2:F3"),
    "numbered columns": ("Area,Size,People\n(1),(2),(3)\nA,7,8\nB,5,6\n", "Area|Size|People", "A3:C4"),
    "data that counts off": ("A,B,C\n1,2,3\n4,7,8\n9,5,6\n", "A|B|C", "A2:C4"),
    "facts about a series": (
        "Title,GDP\nUnit,m\nFrequency,Annual\nNo. Obs,3\nSeries ID,A12\n1955,341\n1956,352\n1957,370\n",
        "Title|GDP",
        "A6:B8",
    ),
    "a preamble to text": (
        "Report:,Staff\nName,Team,City\nAnn,Ops,Leeds\nBo,HR,York\n",
        "Name|Team|City",
        "A3:C4",
    ),
    "notes with figures": (
        "Item,Qty,Cost\nA,1,2\nB,3,4\n\nNotes:\n1,Provisional\nExchange rate,1.27\n",
        "Item|Qty|Cost",
        "A2:C3",
    ),
    "a count under the source": (
        "Item,Qty,Cost\nA,1,2\nB,3,4\nSource: ERP\nLines,2\n",
        "Item|Qty|Cost",
        "A2:C3",
    ),
    "a legend": (
        "Item,Jan,Feb\nA,1,:\nB,3,4\n\n:,not available\nb,break in series\n",
        "Item|Jan|Feb",
        "A2:C3",
    ),
    "words for figures further down": (
        "Shop,Mon,Tue\nA,1,2\nB,3,4\nC,closed,closed\nD,,5\n",
        "Shop|Mon|Tue",
        "A2:C5",
    ),
}


@pytest.fixture(scope="module")
def files(read_each):
    return read_each([content for content, _, _ in CASES.values()])


@pytest.mark.parametrize("case", CASES)
def test_header_and_extent(files, case):
    content, names, data_range = CASES[case]
    file = files[content]
    assert ("|".join(file.names), file.main.data_range, len(file.found)) == (names, data_range, 1)


@pytest.mark.parametrize(
    ("content", "ranges"),
    [
        ("Region,Sales\nN,1\nS,2\nE,7\n\nProduct,Units,Price\nA,1,2\n", ["A1:B4", "A6:C7"]),
        ("Region,Sales,,Product,Units\nN,1,,A,5\nS,2,,B,6\nE,7,,,\n", ["A1:B4", "D1:E3"]),
        ("2023,,,2024,\nTeam,Sales,,Team,Sales\nN,1,,E,5\nS,2,,W,6\n", ["A2:B4", "D2:E4"]),
        ("Cost,Amount,Sale,Amount\nRent,5,Seats,9\nFood,6,Bar,7\nGas,2\nVan,4\n", ["A1:B5", "C1:D3"]),
        ("North\nItem,Qty\nA,1\nB,2\n\nSouth\nItem,Qty\nA,3\nB,4\n", ["A2:B4", "A7:B9"]),
        ("KPI,Value\nSales,10\nCost,4\n\nDay,Shop,Sales\n" + "2024-01-01,A,2\n" * 5, ["A5:C10", "A1:B3"]),
        ("Item,Qty\nA,1\nB,2\nC,5\n\nCode,Meaning\nA,Apple\nB,Bean\n", ["A1:B4", "A6:B8"]),
        (
            "Who,Day,With\n"
            + "Ann,2024-01-05,Acme\n" * 5
            + "\nTravel\nWho,Days,To,Cost\nAnn,1-2 May,Rome,5\n"
            "Ann,2024-05-09,Oslo,7\n\nGifts\nWho,Day,Gift\nAnn,Nil return\n",
            ["A1:C6", "A9:D11"],
        ),
    ],
)
def test_several_tables_on_a_sheet(read, content, ranges):
    file = read(content)
    assert [table.range for table in file.tables] == ranges
    assert ranges[1] in file.note("other_tables").message


@pytest.mark.parametrize("rows_a_page", [3, 300])
def test_page_headers_are_left_out(read, rows_a_page):
    body = "".join(f"2024-01-05,Item {n},{n + 1}\n" for n in range(rows_a_page))
    file = read("".join(f"Ledger,,Page {page} of 3\n\nDate,Item,Amount\n{body}\n" for page in (1, 2, 3)))
    assert (len(file.tables), file.values("Amount")) == (1, [*range(1, rows_a_page + 1)] * 3)
    assert file.note("repeated_headers").count == 4


def test_a_long_sheet_is_cut_like_a_short_one(read):
    rows = "".join(f"Item {n},Shop,{n}\n" for n in range(1, 1501))
    second = "".join(f"2024-01-01,{n}\n" for n in range(500))
    file = read(f"Item,Where,Qty\nFruit\n{rows}Tools\n{rows}Total,,{1501 * 1500}\n\nDay,Visits\n{second}")
    assert [(table.range, table.rows) for table in file.tables] == [("A1:C3003", 3000), ("A3006:B3506", 500)]
    assert file.main.sections == ((2, "Fruit"), (1503, "Tools"))
    assert file.values("Qty") == [*range(1, 1501)] * 2
    assert file.note("total_mismatch") is None


def test_a_long_list_with_a_title_every_few_rows(read):
    file = read(
        "Item,Held,Stock\n"
        + "".join(f"Group {n}, , \nA{n}, ,1\nB{n}, ,2\n" for n in range(200)).replace(
            "Group 0, , ", "Group 0:"
        )
    )
    assert (file.main.rows, len(file.main.sections)) == (400, 200)


def test_overrides(read):
    content = "a,b,c\nx,y,z\nk,1,2\nl,3,4\nm,5,6\n"
    assert read(content, header="1").main.rows == 4
    assert read(content, header="1-2").names == ["a x", "b y", "c z"]
    assert read("a,b\nc,d\n", header="none").rows == [("a", "b"), ("c", "d")]
    assert read(content, range="B2:C4").rows == [(1, 2), (3, 4)]
    assert read(content, range="A4:B5", header="2").names == ["x", "y"]
    with pytest.raises(UserError, match="range=H1:J9 leaves no rows"):
        read(content, range="H1:J9")


def test_a_very_wide_table(read):
    rows = [[f"Day {n}" for n in range(120)], ["1.5"] * 120, ["n/a"] * 120, ["2"] * 120]
    file = read("\n".join(map(",".join, rows)))
    assert (len(file.names), file.note("markers").count) == (120, 120)
