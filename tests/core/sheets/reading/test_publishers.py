"""Habits of the programs and offices that publish tables."""

from datetime import date
from decimal import Decimal

import pytest

from core.errors import UserError
from core.sheets.reading import text_dialect

VALUES = [
    ("Â£5.25 / Â£7 / -Â£1", [Decimal("5.25"), 7, -1]),
    ("\\502 / \\73 / \\5", [502, 73, 5]),
    ("502¹ / 73 [note 3] / 6 bep", [502, 73, 6]),
    ("1.5亿 / 73万 / 5000", [150_000_000, 730_000, 5000]),
    ("5.50+ / 7.00- / 1.00+", [Decimal("5.5"), -7, 1]),
    ("18+ / 65+ / 80+", ["18+", "65+", "80+"]),
    ("no data / ~ / [note 4] / † / 5", [None, None, None, None, 5]),
    ("平成31年4月30日 / 令和元年5月1日", [date(2019, 4, 30), date(2019, 5, 1)]),
    ("113/01/02 / 民國99年1月15日", [date(2024, 1, 2), date(2010, 1, 15)]),
    ("2024/1/5(金) / 2024年1月15日（月）", [date(2024, 1, 5), date(2024, 1, 15)]),
]
# Each has two rows of data, whose amounts are 5 and 7.
TOTALS = [
    "Sex,Amount\n男,5\n女,7\n計,12",
    "Sex,Amount\nHommes,5\nFemmes,7\nTotal,12\nChamp : France.",
    "Name,Amount\nJan,5\nPiet,7\nEindtotaal,12",
    "Land,Sex,Amount\nBayern,m,5\nHessen,w,7\nBund,zusammen,12",
    "No,Item,Amount\n1,差旅,5\n2,办公,7\n合计（大写）,壹拾贰元整,12",
    "Day,Item,Amount\n2024-03-01,Pix,5\n2024-03-01,S A L D O,35\n2024-03-02,TED,7\n2024-03-02,SALDO,42",
    "Item,Amount\nSaldo anterior,30\nPix,5\nSaldo do dia,35\nTED,7\nSaldo,42",
    "Paid by,Amount\nSaldo,5\nPix,7",
    "Mode,Amount\nCar,5\nBus,7\nTotal,12\nUnweighted base,1204",
    "Name,Ref,Amount\nAcme,A1,5\nBolt,A2,7\n\n,Number of transactions,2\n,Total spend,12",
    "Area,Amount,Share\nNorth,5,#DIV/0!\nWest,7,#DIV/0!\nTotal,#REF!,#DIV/0!",
]
NESTED = (
    "Area,People\nEngland,1953417\nNorth,575310\nLeeds,502200\nYork,73110\n"
    "South,1378107\nBath,556004\nKent,822103"
)
HEADERS = [
    ("Supplier,Invoice,Unit\nName,Amount,Price", ["Supplier Name", "Invoice Amount", "Unit Price"]),
    ("Council,Period 4,Final\nName,Amount,Price", ["Name", "Amount", "Price"]),
    ("Key,RWTC,RBRTE\nName,Texas,Brent", ["Name", "Texas", "Brent"]),
    (",Tokyo,Tokyo\nName,Rain,Sun", ["Name", "Tokyo Rain", "Tokyo Sun"]),
    ("Name,2021 [note 2],2022¹", ["Name", "2021 [note 2]", "2022¹"]),
]


def column_of(cells):
    return "Item,Value\n" + "\n".join(f"row {n},{cell}" for n, cell in enumerate(cells.split(" / ")))


def under(header):
    return f"{header}\nAcme,502,4\nBolt,73,9\nCore,556,2"


@pytest.fixture(scope="module")
def files(read_each):
    return read_each([*(column_of(c) for c, _ in VALUES), *TOTALS, NESTED, *(under(h) for h, _ in HEADERS)])


@pytest.mark.parametrize(("cells", "values"), VALUES)
def test_values(files, cells, values):
    assert files[column_of(cells)].values("Value") == values


@pytest.mark.parametrize("content", TOTALS)
def test_only_data_rows_count(files, content):
    assert files[content].values("Amount") == [5, 7]


def test_a_whole_above_its_groups_and_their_members(files):
    assert files[NESTED].values("Area") == ["Leeds", "York", "Bath", "Kent"]


@pytest.mark.parametrize(("header", "names"), HEADERS)
def test_headers(files, header, names):
    assert files[under(header)].names == names


@pytest.mark.parametrize(
    ("content", "names", "severity"),
    [
        ('"mpg","cyl"\n"Mazda",21,6\n"Datsun",23,4\n', ["Column A", "mpg", "cyl"], "info"),
        ("mpg\tcyl\nMazda\t21\t6\nDatsun\t23\t4\n", ["Column A", "mpg", "cyl"], "info"),
        ("car,mpg\nMazda,21,sold\nDatsun,23,kept\n", ["car", "mpg", "Column C"], "warning"),
    ],
)
def test_a_header_one_cell_short(read, content, names, severity):
    file = read(content)
    assert (file.names, file.values("mpg"), file.note("short_header").severity) == (names, [21, 23], severity)


def test_a_web_page_is_read_as_it_is_shown(read):
    file = read(
        "<table><tr><th>Name</th><th>Amount</th></tr><tr><td>A</td><td>502<sup><a>1</a></sup></td></tr>"
        '<tr><td><table><tr><td>B</td></tr></table></td><td><span style="display: none">073</span>73</td>'
        "</tr></table>"
    )
    assert file.rows == [("A", 502), ("B", 73)]


def test_lines_saved_whole_in_quotes_have_no_dialect_to_edit_by(tmp_path):
    path = tmp_path / "file.csv"
    path.write_bytes(b'"Name,Day,Amount"\r\n"Acme,Mon,5"\r\n')
    with pytest.raises(UserError, match="/convert"):
        text_dialect(path)
