import csv
import io
import json
from datetime import date
from decimal import Decimal

import duckdb
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.errors import UserError
from tests.support.tables import write_xlsx


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["Größe", "Café", "5 – 6 €"]),
        ("gbk", ["地区", "上海", "北京"]),
        ("big5", ["地區", "台北", "高雄"]),
        ("cp932", ["地域", "東京", "さっぽろ"]),
        ("cp949", ["지역", "서울특별시 강남구 테헤란로", "부산광역시 해운대구 우동 경기도 수원"]),
        ("cp1251", ["Город", "Москва и область", "Нижний Новгород"]),
        ("cp1250", ["Tytuł", "Opłata za usługę", "Łódź"]),
        ("cp1250", ["Příjemce", "Dvořák", "Částka"]),
        ("cp949", ["지역", "서울", "부산"]),
        ("cp1254", ["Açıklama", "Maaş ödemesi", "Kira"]),
        ("utf-16", ["地区", "上海", "Zoë"]),
        ("utf-16-be", ["Area", "上海", "Zoë"]),
        ("utf-32", ["地区", "上海", "Zoë"]),
    ],
)
def test_encodings(read, encoding, words):
    file = read(f"{words[0]},n\n{words[1]},1\n{words[2]},2\n".encode(encoding))
    assert [file.names[0], *file.values(words[0])] == words


def test_the_encoding_is_named_and_can_be_corrected(read):
    content = "Város,n\nGyőr,1\nPécs,2\n".encode("cp1250")
    assert "encoding=" in read(content).note("encoding").message
    assert read(content, encoding="Windows-1250").values("Város") == ["Győr", "Pécs"]
    assert read(content, encoding="utf8").note("encoding").severity == "warning"
    assert read("Who,n\nZoë,1\n".encode("utf-16"), encoding="cp1250").values("Who") == ["Zoë"]


@pytest.mark.parametrize("name", ["klingon", "zip", "idna", "unicode_escape"])
def test_an_encoding_must_be_a_character_set(read, name):
    with pytest.raises(UserError, match="cp1252"):
        read("a,b\n1,2\n", encoding=name)


@pytest.mark.parametrize(
    ("label", "encoding"),
    [("Cap of £5", "cp1252"), ("Sales £m", "cp1252"), ("In £ or €", "cp1252"), ("MICHAŁ Łata", "cp1250")],
)
def test_a_pound_sign_in_text_is_told_from_the_polish_letter(read, label, encoding):
    assert read(f"Item,Cost\n{label},1\nInk,3\n".encode(encoding)).values("Item") == [label, "Ink"]


def test_pounds_are_pounds_whatever_code_page_is_guessed(read):
    file = read("Item,Cost\nPens,£12.50\nInk,-£3.00\n".encode("cp1252"))
    assert (file.values("Cost"), file.column("Cost").currency) == ([Decimal("12.5"), -3], "£")


@pytest.mark.parametrize(
    "content",
    [
        "```csv\nWho,n\nAnn,1\nBo,2\n```\n",
        "```Who,n\nAnn,1\nBo,2```",
        "Here it is:\n\n```\nWho;n\nAnn;1\nBo;2\n```\n",
        "| Who | n |\n|:--|--:|\n| **Ann** | 1 |\n| Bo | `2` |\n",
        "Who | n\n--- | ---\nAnn | 1\nBo | 2\n",
        "+-----+---+\n| Who | n |\n+-----+---+\n| Ann | 1 |\n| Bo  | 2 |\n+-----+---+\n",
        "Who,n\n---,-\nAnn,1\nBo,2\n",
        " Who | n\n-----+---\n Ann | 1\n Bo  | 2\n",
        "┌─────┬───┐\n│ Who │ n │\n├─────┼───┤\n│ Ann │ 1 │\n│ Bo  │ 2 │\n└─────┴───┘\n",
    ],
)
def test_fences_and_rules_are_not_rows(read, content):
    file = read(content.encode())
    assert (file.names, file.rows) == (["Who", "n"], [("Ann", 1), ("Bo", 2)])


def test_any_padding_is_blank(read):
    file = read('Who,n\n"Ann \t"," \t"\nBo\u200b,"1,200.50 \t"\nCy,\u200e-3\n"\t","\t"\nDi,"4\n"\n'.encode())
    assert file.rows == [("Ann", None), ("Bo", Decimal("1200.5")), ("Cy", -3), ("Di", 4)]
    assert not file.column("n").unusable


def test_an_accent_far_down_the_file(read):
    assert read(b"Who,n\n" + b"Ann,1\n" * 20_000 + b"Zo\xeb,2\n").values("Who")[-1] == "Zoë"


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("a~b\nx,y~1\n", [("x,y", 1)]),
        ("名，数\n甲，1\n", [("甲", 1)]),
        ("'a','b'\n'O'Neil, J','1.5'\n", [("O'Neil, J", Decimal("1.5"))]),
        ("sep=:\na:b\nx,y:1\n", [("x,y", 1)]),
        ('a,b\n="007",1\n"=""010""",2\n', [("007", 1), ("010", 2)]),
        ("a,b,c\nx,1\ny,2,z\n", [("x", 1, None), ("y", 2, "z")]),
        ('a,b\n"two\n\nlines",1\n5" pipe,2\n', [("two\n\nlines", 1), ('5" pipe', 2)]),
        ('a, b\n"x", "1,000.5"\n', [("x", Decimal("1000.5"))]),
        ('a,b\n"say \\"hi\\"",1\n', [('say "hi"', 1)]),
        ("a,b\nx;y,1\nz;w,2\n", [("x;y", 1), ("z;w", 2)]),
        ("Amount\n1,5\n2,25\n", [(Decimal("1.5"),), (Decimal("2.25"),)]),
        ("Name\nAnn\nLee, Bo\nCy\nDi\nEd\n", [("Ann",), ("Lee, Bo",), ("Cy",), ("Di",), ("Ed",)]),
        ('"a,b,c"\n"x,1,2"\n"""y, z"",3,4"\n', [("x", 1, 2), ("y, z", 3, 4)]),
        ("a,b\r\r\nx,1\r\r\n\x1a", [("x", 1)]),
    ],
)
def test_dialect_oddities(read, content, rows):
    assert read(content.encode()).rows == rows


def test_an_unclosed_quote_swallows_no_rows(read):
    file = read('Who,n\nAnn,1\n"Bo,2\nCy,4\n"Di",8\n')
    assert file.values("n") == [1, 2, 4, 8]
    assert "row 3" in file.note("quotes").message


def test_a_row_with_too_many_cells_is_reported(read):
    file = read("Who,n\n" + "Ann,1\n" * 500 + "Lee, Bo,2\n" + "Cy,3\n" * 100)
    assert file.main.rows == 601
    assert "row 502" in file.note("long_rows").message


def test_html_saved_as_xls(read, tmp_path):
    path = tmp_path / "export.xls"
    path.write_text(
        "<html><body><table><tr><td><table><tr><th rowspan=2>Team</th><th colspan=2>Sales</th></tr>"
        "<tr><th>Q1</th><th>Q2</th></tr><tr><td>R&amp;D</td><td>1,200.50</td><td>&nbsp;3</td></tr>"
        "<tr><td>Ops<br>east</td><td>4</td><td>5</td></tr></table></td></tr></table>"
    )
    file = read(path)
    assert file.names == ["Team", "Sales Q1", "Sales Q2"]
    assert file.rows == [("R&D", Decimal("1200.5"), 3), ("Ops east", 4, 5)]


def test_excel_2003_xml(read):
    def row(*cells):
        return "<Row>" + "".join(f'<Cell><Data ss:Type="{t}">{v}</Data></Cell>' for t, v in cells) + "</Row>"

    space = "urn:schemas-microsoft-com:office:spreadsheet"
    rows = row(("String", "Day"), ("String", "n")) + row(
        ("DateTime", "2024-01-31T00:00:00.000"), ("Number", 1.5)
    )
    file = read(
        f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}">'
        f'<Worksheet ss:Name="S"><Table>{rows}</Table></Worksheet></Workbook>'
    )
    assert (file.main.sheet, file.rows) == ("S", [(date(2024, 1, 31), Decimal("1.5"))])


def test_json_and_parquet(read, tmp_path):
    records = [{"Code": "007", "Day": "2024-01-31", "Amount": 1.125}, {"Code": "010", "Amount": 2}]
    rows = [("007", date(2024, 1, 31), Decimal("1.125")), ("010", None, 2)]
    assert read(json.dumps(records)).rows == rows
    assert read("\n".join(map(json.dumps, records))).rows == rows
    with duckdb.connect() as db:
        values = "('007', DATE '2024-01-31', 1.125), ('010', NULL, 2)"
        db.execute(f"COPY (FROM (VALUES {values}) t(Code, Day, Amount)) TO '{tmp_path}/t.parquet'")
    assert read(tmp_path / "t.parquet").rows == rows


HEADER = ["Customer", "Code", "Date", "Amount"]
# Its day and its cents leave no doubt about the conventions.
ANCHOR = ("Müller & Söhne", "007", date(2024, 1, 31), Decimal("1234.56"))
RECORDS = st.lists(
    st.tuples(
        st.sampled_from(["Acme, Inc.", 'The "Best" Co', "None", "Café; bar", "a|b", "two\nlines", "NA"]),
        st.from_regex(r"[0-9]{3,6}", fullmatch=True),
        st.dates(date(1990, 1, 1), date(2040, 1, 1)),
        st.decimals(-(10**7), 10**7, places=2),
    ),
    min_size=1,
    max_size=12,
).map(lambda rows: [*rows, ANCHOR])
NUMBER_STYLES = [
    lambda n: f"{n:.2f}",
    lambda n: f"{n:,.2f}",
    lambda n: f"{n:,.2f}".translate(str.maketrans(",.", ".,")),
    lambda n: f"{n:,.2f} €".translate(str.maketrans(",.", "\u00a0,")),
    lambda n: f"{n:,.2f}".replace(",", "'"),
    lambda n: f"(${-n:,.2f})" if n < 0 else f"${abs(n):,.2f}",
    lambda n: f"{abs(n):.2f}{'-' * (n < 0)}",
]
DATE_STYLES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%Y", "%B %d, %Y"]


def dressed(rows, titled, total):
    return [
        *([["Receivables"], []] if titled else []),
        HEADER,
        *rows,
        *([["Total", "", "", total]] if total else []),
    ]


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(
    records=RECORDS,
    number=st.sampled_from(NUMBER_STYLES),
    day=st.sampled_from(DATE_STYLES),
    delimiter=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    titled=st.booleans(),
    totalled=st.booleans(),
)
def test_one_table_in_many_dialects(
    read, records, number, day, delimiter, line_end, quoting, encoding, titled, totalled
):
    rows = [[who, code, when.strftime(day), number(amount)] for who, code, when, amount in records]
    text = io.StringIO()
    total = totalled and number(sum(record[3] for record in records))
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(dressed(rows, titled, total))
    assert read(text.getvalue().replace("\r\n", line_end).encode(encoding)).rows == records


@settings(max_examples=5, suppress_health_check=list(HealthCheck))
@given(records=RECORDS, titled=st.booleans(), totalled=st.booleans())
def test_the_same_table_in_a_workbook(read, tmp_path, records, titled, totalled):
    total = totalled and sum(record[3] for record in records)
    assert read(write_xlsx(tmp_path / "t.xlsx", dressed(records, titled, total))).rows == records
