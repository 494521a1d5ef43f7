import csv
import io
from datetime import date, datetime, time
from decimal import Decimal

import pytest

from tests.support.tables import tables_of, write_xlsx


def table(delimiter=",", **columns):
    text = io.StringIO()
    rows = [[f"row {index}", *cells] for index, cells in enumerate(zip(*columns.values(), strict=True))]
    csv.writer(text, delimiter=delimiter).writerows([["Item", *columns], *rows])
    return text.getvalue().encode()


NUMBERS = [
    (["1,200.5 (p)", "1300*", "(4) [r]"], "1200.5 1300 -4"),
    (["１，２３４．５", "－７", "3"], "1234.5 -7 3"),
    (["2.05E+4", "0.10", "0.20"], "20500 0.1 0.2"),
    (["1,234.50", "12", "-7.25"], "1234.5 12 -7.25"),
    (["1.234,50", "12", "-7,25"], "1234.5 12 -7.25"),
    (["12,34,567.50", "1,00,000", "999"], "1234567.5 100000 999"),
    (["1'234.50", "12’000", "CHF 5.–"], "1234.5 12000 5"),
    (["1 234,50", "12\u00a0000", "3\u202f000,5 €"], "1234.5 12000 3000.5"),
    (["(1,200)", "$ (5.50)", "($3)"], "-1200 -5.5 -3"),
    (["120.50-", "−3", "+4"], "-120.5 -3 4"),
    (["100.00 CR", "40.00 DR", "5.00Dr"], "100 -40 -5"),
    (["100.00", "40.00 CR", "5.00"], "100 -40 5"),
    (["1.200,50 H", "40,00 S", "5,00S"], "1200.5 -40 -5"),
    (["12%", "7.5 %", "-0.25%"], "0.12 0.075 -0.0025"),
    (["Rs. 1,200", "Rs.300", "-Rs 4"], "1200 300 -4"),
    (["$1.2M", "$300k", "$5"], "1200000 300000 5"),
    (["12 kg", "3.5 kg", "7kg"], "12 3.5 7"),
    (["-3.000", "250", "1.500"], "-3000 250 1500"),
    (["12345678901234567.89", "0.01", ".5"], "12345678901234567.89 0.01 0.5"),
    (["1.5E+3", "2e0", "25e-2"], "1500 2 0.25"),
    (["-1.234.567", "2.000", "7"], "-1234567 2000 7"),
    ([" 5 ", "6", "7  "], "5 6 7"),
    (["5.3 b", "12 ep", "7"], "5.3 12 7"),
]


@pytest.fixture(scope="module")
def amounts(read_each):
    return read_each([table(Amount=texts).decode() for texts, _ in NUMBERS])


@pytest.mark.parametrize(("texts", "expected"), NUMBERS)
def test_numbers(amounts, texts, expected):
    assert amounts[table(Amount=texts).decode()].values("Amount") == [
        Decimal(text) for text in expected.split()
    ]


DATES = [
    ["2024-01-31\t", "\u00a02024-02-01"],
    ["31/01/2024", "01/02/2024"],
    ["1/31/24", "2/1/24"],
    ["31.01.2024", "1.2.2024"],
    ["2024/1/31", "2024-02-01"],
    ["31-Jan-24", "1 February 2024"],
    ["Jan 31, 2024", "Thursday, February 1st, 2024"],
    ["31 janv. 2024", "1er février 2024"],
    ["31 de enero de 2024", "1. Februar 2024"],
    ["2024年1月31日", "2024年2月"],
    ["20240131", "20240201"],
    ["45322", "45323"],
    ["31/01/2024 00:00", "01/02/2024 00:00"],
]


def test_dates(read):
    file = read(table(**{f"{index} date": texts for index, texts in enumerate(DATES)}))
    for index, texts in enumerate(DATES):
        assert file.values(f"{index} date") == [date(2024, 1, 31), date(2024, 2, 1)], texts


def test_times(read):
    file = read(
        table(
            At=["1/31/2024 1:05 PM", "2/1/2024 12:00:30 AM"],
            Iso=["2024-01-31T13:05:00+02:00", "2024-02-01T00:00:30+02:00"],
            Start=["9:30", "5:45 pm"],
            Worked=["37:30:00", "8:15:00"],
        )
    )
    assert file.values("At") == [datetime(2024, 1, 31, 13, 5), datetime(2024, 2, 1, 0, 0, 30)]
    assert file.values("Iso") == file.values("At")
    assert file.values("Start") == [time(9, 30), time(17, 45)]
    assert file.values("Worked") == [37.5, 8.25]


TIMESTAMPS = [
    ["31JAN2024:13:05:00", "01FEB2024:00:00:30"],
    ["31-JAN-24 01.05.00.000000 PM", "01-FEB-24 12.00.30.000000 AM"],
    ["31.1.2024 13.05", "1.2.2024 0.00.30"],
    ["1/31/2024 1:05\u202fPM", "2/1/2024 12:00:30\u202fAM"],
    ["31/1/2024 1:05:00 p. m.", "1/2/2024 12:00:30 a. m."],
    ["2024/1/31 下午 01:05:00", "2024/2/1 上午12:00:30"],
    ["2024. 1. 31. 오후 1:05", "2024. 2. 1. 오전 12:00:30"],
    ["Wed Jan 31 2024 13:05:00 GMT+0100 (Central European Standard Time)", "Thu Feb 01 2024 00:00:30 GMT"],
    ["2024-01-31 1:05 PM PST", "2024-02-01 00:00:30 PST"],
    ["2024-01-31 13:05:00 AEDT", "2024-02-01 00:00:30 +1100"],
    ["2024-01-31 13:05:00 +0000 UTC", "1 February 2024 at 00:00:30"],
]


def test_timestamps_as_programs_write_them(read):
    file = read(table(**{f"At {index}": texts for index, texts in enumerate(TIMESTAMPS)}))
    expected = [datetime(2024, 1, 31, 13, 5), datetime(2024, 2, 1, 0, 0, 30)]
    for index, texts in enumerate(TIMESTAMPS):
        written = file.tables.query(f"SELECT {file.column(f'At {index}').as_written()} FROM data").rows
        assert [value for (value,) in written] == expected, texts


def test_what_only_looks_like_a_value_stays_text(read):
    columns = {
        "Zip": ["01501", "94107", "10001"],
        "Card": ["4111111111111111", "5500005555555559", "4012888888881881"],
        "Barcode": ["4006381333931", "5012345678900", "4006381333948"],
        "Contact": ["+441632960961", "+441632960962", "+441632960963"],
        "Invoice": ["536365", "536366", "C536379"],
        "Shirt": ["10 S", "12 S", "8 H"],
        "Band": ["None", "NA", "Low"],
        "Season": ["2003-04", "2004-05", "2005-06"],
        "Version": ["1.2.3", "1.10.0", "2.0.1"],
        "Size": ["10-12", "14-16", "8-10"],
    }
    file = read(table(**columns))
    assert {name: file.values(name) for name in columns} == columns


def test_an_unclear_number_states_the_assumption_and_obeys_the_override(read):
    content = table(";", Amount=["-3.000", "1.250", "2.125"])
    file = read(content)
    assert file.values("Amount") == [-3000, 1250, 2125]
    assert "decimal=point" in file.note("decimal").message
    assert read(content, decimal="point").values("Amount") == [-3, Decimal("1.25"), Decimal("2.125")]


def test_a_clear_column_settles_an_unclear_one(read):
    file = read(
        table(
            Units=["1.200", "3.400"],
            Price=["2,5", "10,75"],
            Due=["1/2/2024", "3/4/2024"],
            Paid=["1/30/2024", ""],
        )
    )
    assert file.values("Units") == [1200, 3400]
    assert file.values("Due") == [date(2024, 1, 2), date(2024, 3, 4)]


def test_an_unclear_date_states_the_assumption_and_obeys_the_override(read):
    content = table(Date=["03/04/2024", "05/04/2024"])
    file = read(content)
    assert file.values("Date") == [date(2024, 4, 3), date(2024, 4, 5)]
    assert (
        file.note("date_order").message == "Read “03/04/2024” in Date as 3 Apr 2024. If not, add dates=mdy."
    )
    assert read(content, dates="mdy").values("Date") == [date(2024, 3, 4), date(2024, 5, 4)]


def test_dates_in_both_orders_are_reported(read):
    file = read(table(Date=["13/01/2024", "14/01/2024", "01/15/2024"]))
    assert file.note("unreadable").cells == ("B4",)


def test_markers_and_errors_are_counted_with_their_addresses(read):
    file = read(table(Amount=["1", "n/a", "#DIV/0!", "", "5", "6", "7", "ask Jo"]))
    assert file.values("Amount") == [1, None, None, None, 5, 6, 7, None]
    assert [file.note(kind).cells for kind in ("markers", "errors", "unreadable")] == [
        ("B3",),
        ("B4",),
        ("B9",),
    ]
    assert (file.column("Amount").nulls, file.column("Amount").unusable) == (4, 3)


def test_withheld_small_figures_leave_a_column_numeric(read):
    assert read(table(Cases=["<5", "12", "<5", "<10", "40"])).values("Cases") == [None, 12, None, None, 40]


def test_late_values_decide_the_type_too(read):
    count = 3000
    amounts, codes = [str(n) for n in range(count)], [str(n + 100) for n in range(count)]
    amounts[2222], amounts[2223], codes[2501] = "1,000.25", "oops", "007"
    file = read(table(Amount=amounts, Branch=codes))
    assert file.values("Amount")[2221:2224] == [2221, Decimal("1000.25"), None]
    assert file.note("unreadable").cells == ("B2225",)
    assert file.values("Branch") == codes


def test_currencies(read):
    file = read(table(Fee=["£5.00", "£6.50"], Paid=["$5", "6 €"]))
    assert file.column("Fee").currency == "£"
    assert file.column("Paid").mixed_units == ("$", "€")
    assert file.note("mixed_units").severity == "warning"


def test_whole_numbers_written_with_a_point_are_integers(read):
    assert read(table(Units=["3.0", "12.0"])).column("Units").type == "integer"


def test_sums_are_exact(read):
    file = read(table(Amount=["0.1"] * 30))
    assert file.tables.query("SELECT sum(Amount) FROM data").rows == [(Decimal(3),)]


def test_changes_list_each_converted_cell(read):
    file = read(table(Who=[" Ann", "Bo", "Cy"], Amount=["$1,000", "2", "-"]))
    assert sorted(file.tables.query(f"FROM {file.tables.changes(file.main)}").rows) == [
        (2, "Amount", "$1,000", "1000", "number"),
        (2, "Who", " Ann", "Ann", "trimmed"),
        (4, "Amount", "-", None, "unusable"),
    ]


def test_a_wide_sheets_columns_are_typed_as_a_narrow_ones(tmp_path):
    rows = [[f" Shop {n} ", n + 0.25, date(2024, 1, n), f"00{n}", None if n % 2 else n] for n in range(1, 6)]

    def read_in(copies):
        header = [f"{name} {n}" for n in range(copies) for name in ("Shop", "Cost", "Day", "Code", "Units")]
        tables = tables_of(tmp_path, write_xlsx(tmp_path / "w.xlsx", [header, *(r * copies for r in rows)]))
        return tables.query("FROM data").rows

    assert read_in(12) == [row * 12 for row in read_in(1)]


def test_slips_in_a_columns_currency_code(read):
    file = read('Who,Paid\nA,GHS 95.00\nB,"GSH 2,400.00"\nC,GHs 30.50\nD,GHS 7.00\nE,GHS 1.00\n')
    assert (sum(file.values("Paid")), file.column("Paid").currency) == (2533.5, "GHS")
    assert file.note("remarks") is None
