"""Numbers, signs, dates and blanks as the exports of many countries write them."""

from datetime import date, datetime
from decimal import Decimal

import pytest
import xlsxwriter

from tests.support.tables import tables_of, write_xlsx

DAYS = [date(2024, 1, 29), date(2024, 1, 30)]
TIMES = [datetime(2024, 1, 29, 13, 5), datetime(2024, 1, 30, 14, 0)]
SIGNED = [Decimal("-1234.5"), 20]
COLUMNS = [
    ("Valor", ["1.234,50 D", "20,00C"], SIGNED),
    ("Mutasi", ["1,234.50 DB", "20.00 CR"], SIGNED),
    ("Amount", ["DR 1,234.50", "CR 20.00"], SIGNED),
    ("Amount", ["1,234.50(Dr)", "20.00 (Cr)"], SIGNED),
    ("Amount", ["-1,234.50 (USD)", "20.00 (USD)"], SIGNED),
    ("金额", ["5", "-1234.50(已退款89.84)", "20 [est]", "7"], [5, *SIGNED, 7]),
    ("Line", ["401 (Sales)", "402 (Fees)", "5"], ["401 (Sales)", "402 (Fees)", "5"]),
    ("Balance", ["1,234.50 OD", "20.00"], SIGNED),
    ("Amount", ["<1,234.50>", "20.00"], SIGNED),
    ("Amount", ["‑1234.50", "`20.00"], SIGNED),
    ("Amount", ["-R 1 234.50", "R20.00"], SIGNED),
    ("Amount", ["-$1,234.50 CAD", "$20.00 CAD"], SIGNED),
    ("Amount", ["-١٬٢٣٤٫٥٠", "٢٠"], SIGNED),
    ("Amount", ["Rs. 1,23,456/-", "Rs.500/-"], [123456, 500]),
    ("Betrag", ["1.234,--", "5,50"], [1234, Decimal("5.5")]),
    ("Umsatz", ["1,2 Mio. €", "300 Tsd. €"], [1_200_000, 300_000]),
    ("Amount", ["KWD 1.250", "KWD 25.500"], [Decimal("1.25"), Decimal("25.5")]),
    ("Importe", ["$1'234,567.00", "$20.00"], [1234567, 20]),
    ("Oran", ["%15", "%20"], [Decimal("0.15"), Decimal("0.2")]),
    ("Qty", ["12 PCS", "5 pcs"], [12, 5]),
    ("Rate", ["$12.00/hr", "$15.00/hr"], [12, 15]),
    ("Amount", ["5.00", "н/д", "なし", "(blank)"], [5, None, None, None]),
    ("Date", ["1/29'24", "1/30'24"], DAYS),
    ("Date", ["Mo, 29.01.2024", "30/01/2024 Tue"], DAYS),
    ("Date", ["lundi 29 janvier 2024", "martes, 30 de enero de 2024"], DAYS),
    ("Date", ["29 января 2024 г.", "30 stycznia 2024 r."], DAYS),
    ("Date", ["29/01/2567", "30 thg 1, 2024"], DAYS),
    ("Date", ["R06/01/29", "R06.01.30"], DAYS),
    ("Date", ["29–01–2024", "\u200f30\u200f/01\u200f/2024"], DAYS),
    ("Date", ["29012024", "30012024"], DAYS),
    ("Buchungstag", ["20240129", "20240130", "00000000"], [*DAYS, None]),
    ("Date", ["2024-01-29", "2024-01-30", "0000-00-00", "/  /"], [*DAYS, None, None]),
    ("Date", ["24/01/29", "24/01/30", "24/02/01"], [*DAYS, date(2024, 2, 1)]),
    ("Date", ["240129", "240130", "240201"], [*DAYS, date(2024, 2, 1)]),
    ("Date", ["24/12/21", "24/12/22", "24/12/23"], [date(year, 12, 24) for year in (2021, 2022, 2023)]),
    ("Month", ["01.2024", "10.2024"], [date(2024, 1, 1), date(2024, 10, 1)]),
    ("Pvm", [f"20240{n}15" for n in range(1, 6)], [date(2024, n, 15) for n in range(1, 6)]),
    ("Date", ["20240129130500", "20240130140000"], TIMES),
    ("At", ["20240129T130500", "2024-01-30;140000"], TIMES),
    ("At", ["2024-01-29-13.05.00.000000", "2024-01-30 14:00:00,000"], TIMES),
    ("At", ["Mon Jan 29 13:05:00 UTC 2024", "Tue Jan 30 14:00:00 UTC 2024"], TIMES),
    ("At", ["13:05 29/01/2024", "Jan 30, 2024 2pm"], TIMES),
    ("At", ["2024年1月29日 13時05分", "2024年01月30日(火) 14:00"], TIMES),
    ("created", ["1706533500", "1706623200"], TIMES),
    ("paid_at", ["1706533500000", "1706623200000"], TIMES),
    # What only looks like one of those.
    ("Order No", [f"20240{n}15" for n in range(1, 6)], [int(f"20240{n}15") for n in range(1, 6)]),
    ("Sales to date", ["240129", "240130"], [240129, 240130]),
    ("Data", ["1706533500", "1706623200"], [1706533500, 1706623200]),
    ("Date", ["202401", "202402"], [202401, 202402]),
    ("Date", ["1403/01/28", "1403/02/03"], ["1403/01/28", "1403/02/03"]),
    ("Clause", ["R1.2.3", "H2.1.1"], ["R1.2.3", "H2.1.1"]),
]


@pytest.fixture(scope="module")
def read_columns(tmp_path_factory):
    """Each in a table of its own, so that none is evidence for another."""
    folder, rows = tmp_path_factory.mktemp("exports"), {}
    for index, (header, cells, _) in enumerate(COLUMNS):
        rows[f"c{index}"] = [["Who", header], *([f"p{n}", cell] for n, cell in enumerate(cells))]
    with xlsxwriter.Workbook(folder / "all.xlsx") as book:
        for name, lines in rows.items():
            sheet = book.add_worksheet(name)
            for number, line in enumerate(lines):
                sheet.write_row(number, 0, line)
    return tables_of(folder, folder / "all.xlsx")


@pytest.mark.parametrize("index", range(len(COLUMNS)), ids=lambda index: COLUMNS[index][1][0])
def test_a_column_as_an_export_writes_it(read_columns, index):
    assert [value for _, value in read_columns.query(f"FROM c{index}").rows] == COLUMNS[index][2]


def test_dates_in_digits_that_lost_their_leading_zero(read, tmp_path):
    path = write_xlsx(tmp_path / "t.xlsx", [["Who", "Date"], ["a", 31012024], ["b", 1022024]])
    assert read(path).values("Date") == [date(2024, 1, 31), date(2024, 2, 1)]


def test_dates_that_excel_half_converted_in_the_wrong_order(read, tmp_path):
    def days(*cells, **options):
        rows = [["Who", "Date"], *(["a", cell] for cell in cells)]
        return read(write_xlsx(tmp_path / "t.xlsx", rows), **options).values("Date")

    march = [date(2024, 3, day) for day in (1, 9, 14, 25)]
    misread = (date(2024, 1, 3), date(2024, 9, 3), "14/03/2024", "25/03/2024")
    assert days(*misread) == march
    assert days(*march[:2], *misread[2:]) == march
    assert days(*misread, dates="dmy")[0] == date(2024, 1, 3)


def test_a_side_that_only_the_format_shows(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Party", "Amount", "Debit"])
        debit, credit = (book.add_format({"num_format": f'""0.00" {side}"'}) for side in ("Dr", "Cr"))
        for row, (amount, side) in enumerate([(50, debit), (20, credit), (7, debit)], 1):
            sheet.write(row, 0, f"p{row}")
            sheet.write(row, 1, amount, side)
            sheet.write(row, 2, amount, debit)
    file = read(tmp_path / "t.xlsx")
    assert (file.values("Amount"), file.values("Debit")) == ([-50, 20, -7], [50, 20, 7])


@pytest.mark.parametrize("around", ["```json\n{}\n```\n", "// exported today\n{}"])
def test_json_in_a_fence_or_under_a_comment(read, around):
    assert read(around.format('[{"Who": "Ann", "n": 1}]')).rows == [("Ann", 1)]


def test_nested_codes_are_text_but_a_slip_is_only_a_slip(read):
    rows = zip(["51", "51.1", "51.1.01", "52", "53"], ["5", "6", "1.200.50", "7", "9"], strict=True)
    file = read("A,B,C\n" + "".join(f"{code},{figure},{7**n}\n" for n, (code, figure) in enumerate(rows)))
    assert file.values("A") == ["51", "51.1", "51.1.01", "52", "53"]
    assert file.values("B") == [5, 6, None, 7, 9]
