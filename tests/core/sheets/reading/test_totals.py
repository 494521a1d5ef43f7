import pytest

from core.sheets.reading import _build

# A row that starts with * must be left out, and every other row kept.
CASES = {
    "a totals row of means": "City,Height,Area\nA,10,3\nB,20,4\nC,60,8\n*Total,30,3",
    "heading each group": "Region,Product,Sales\n*N,Total,30\nN,A,10\nN,B,20\n*S,Total,7\nS,A,3\nS,B,4",
    "shares": "Region,Jan,Feb\nN,1,2\nS,4,5\n*Total,5,7\n*% of total,42%,58%",
    "all": "Country,People\n*All,100\nA,60\nB,40",
    "account codes": "Account,Name,Amount\n4000,Sales,1000\n4010,Other,200\n"
    "*4999,Total income,1200\n5000,Rent,3",
    "variance": "Line,Actual,Budget,Var\nRevenue,1000,900,11.1%\nCOGS,400,380,5.3%\n"
    "*Gross Profit,600,520,15.4%",
    "plain": "Item,Amount\nA,10\nB,20\n*Total,30",
    "languages": "Item,Amount\nA,10\nB,20\n*Zwischensumme,30\nC,1\nD,2\n*小计,3\n*Total général,33",
    "unlabelled": "Item,Amount\nA,10\nB,20\nC,5\n*,35",
    "unlabelled after a gap": "Item,Qty,Amount\nA,1,10\nB,1,20\n\n*,,30",
    "on top": "Item,Amount\n*Total,35\nA,10\nB,20\nC,5",
    "by arithmetic alone": "Area,2022,2023\nKent,1204,1310\nEssex,877,905\nDevon,431,466\n*England,2512,2681",
    "arithmetic on top": "Area,2022,2023\n*World,2512,2681\nAsia,1204,1310\nAfrica,877,905\nEurope,431,466",
    "chance": "Item,Amount\nA,10\nB,20\nC,30\nD,60",
    "chance in two columns": "Item,Qty,Amount\nA,1,10\nB,2,20\nC,3,30\nD,5,50",
    "chance in a ledger": "Date,Who,Amount\n2024-01-01,A,120.55\n2024-01-02,B,79.12\n"
    "2024-01-03,C,11\n2024-01-04,D,210.67",
    "Total Energies": "Supplier,Amount\nShell,100\nBP,200\nTotal Energies,300\nEni,50\n*Total,650",
    "Total Energies last": "Supplier,Amount\nShell,100\nBP,200\nTotal Energies,170",
    "Total Energies first": "Supplier,Amount\nTotal Energies,170\nShell,100\nBP,200",
    "Total the company": "Supplier,Amount\nShell,100\nTotal,170\nBP,200\nEni,40",
    "Total in a ledger": "Date,Supplier,Amount\n2024-01-01,Shell,10\n2024-01-02,BP,25\n2024-01-03,Total,70",
    "with a price": "Item,Qty,Price,Amount\nA,2,5,10\nB,3,7,21\n*Total,5,6.2,31",
    "statistics": "Item,Amount\nA,10\nB,20\n*Total,30\n*Average,15",
    "bank": "Date,Details,Amount,Balance\n*2024-01-01,Opening balance,,100\n2024-01-02,Rent,-40,60\n"
    "2024-01-03,Pay,90,150\n*2024-01-31,Closing balance,,150",
    "profit and loss": "Line,Jan,Feb\nIncome\nProducts,900,950\nServices,300,320\n*Total income,1200,1270\n"
    "Cost of sales,500,510\n*Gross profit,700,760\nExpenses\nRent,100,100\nWages,350,360\n"
    "*Total expenses,450,460\n*Net profit,250,300\n*Net margin %,20.8%,23.6%",
    "signed statement": "Line,2024\nRevenue,1000\nCOGS,(400)\n*Gross profit,600\nOpex,(250)\n*EBITDA,350",
    "nested": "Account,Amount\nTravel\nAir,10\nRail,5\n*Total for Travel,15\nRent\nOffice,70\n"
    "*Total for Rent,70\n*TOTAL,85",
    "excel subtotals": "Region,Rep,Sales\nEast,A,10\nEast,B,5\n*East Total,,15\nWest,C,7\n"
    "*West Total,,7\n*Grand Total,,22",
    "compact pivot": "Row Labels,Sum of Sales\n*East,15\nA,10\nB,5\n*West,7\nC,7\n*Grand Total,22",
    "total as a category": "Year,Sex,People\n2023,Men,51\n2023,Women,53\n*2023,Total,104\n"
    "2024,Men,52\n2024,Women,55\n*2024,Total,107",
    "label in a number column": "Id,Who,Amount\n1,A,10\n2,B,20\n*Total,,30",
    "label beside the figure": "Date,Who,Amount\n2024-01-01,A,10\n2024-01-02,B,20\n*,Total:,30",
    "no figures": "Name,Team\nAnn,Ops\nTotal Care,Ops\nBo,Sales",
    "invoice": "Item,Qty,Amount\nA,1,100\nB,2,200\n*Subtotal,,300\n*VAT,,60\n*Total,,360",
    "stars": "Level,Centre,Day,Amount\n,A,2024-01-05,12\n,A,2024-01-06,5\n**,A,,17\n,B,2024-01-07,7\n"
    ",B,2024-01-08,1\n**,B,,8\n***,,,25",
    "a coded whole": "Code,Area,2021,2022\n*K1,UK,6702,6759\nE1,England,5653,5710\nW1,Wales,310,313\n"
    "S1,Scotland,739,736",
    "rates beside the sums": "State,People,Rate,Births\nA,5021,5.3,612\nB,733,7.4,97\nC,5556,5.8,701\n"
    "*Australia,11310,5.7,1410",
    "a trailer": "Name,Gross\nAl,502\nBo,73\nCy,556\n*3 employees,1131",
    "spaced letters": "Item,Amount\nA,10\nB,20\n*T O T A L,30",
    "of which": "Item,Amount\nGoods,640\n*of which: food,215\nServices,360\n*Total,1000",
    "of which, counted once": "Item,Amount\nof which food,215\nof which fuel,360\n*Total,575",
    "several statistics": "Name,Score\nAl,61\nBo,72\nCy,55\n*Mean,62.7\n*Std Dev,8.6\n*Max,72",
    "All Saints": "Name,Amount\nA,900\nB,500\nC,300\nAll Saints,200\nD,700",
    "a name with one blank": "Name,Note,Team,Amount\nA,late,X,363\nSum Tech,,Y,1165\nB,late,X,217",
    "occasional comments": "Week,Boxes,Note\n1,4,late\n2,2,\n3,6,\n4,3,\n5,9,",
    "a blank name": "Name,Cost,Boxes\nA,2400,4\nB,2200,2\n,3000,6\nC,2000,1\nD,1500,3",
    "printed with fewer decimals": "Item,Amount\nA,1000.26\nB,2000.5\n*Total,3000.8",
    "Max the person": "Name,Score\nAl,61\nBo,72\nMax,55\n*Total,188",
    "memo lines": "Region,Jan,Feb\nN,300,310\nS,400,420\n*Total,700,730\n*% change,,4.3%\n*Last year,650,690",
    "a German statement": "Tag,Text,Betrag\n01.03.2024,Lohn,900\n02.03.2024,Miete,-850\n*Kontostand,,2345",
    "ensemble": "Secteur,Part\nAgriculture,3\nIndustrie,20\nServices,77\n*Ensemble,100",
    "departments of uneven depth": "Line,Q1,Q2\n*Marketing,9150,8420\n*Ads,6100,5200\nSearch,4350,3100\n"
    "Social,1750,2100\nEvents,3050,3220\nRent,12000,12000\n*IT,2765,2910\nCloud,1840,1985\nLaptops,925,925",
    "uneven depth under a total": "Line,Q1\n*Marketing,9153\nAds,6101\nEvents,3052\nRent,12000\n*IT,2765\n"
    "Cloud,1840\nLaptops,925\n*Total,23918",
    "coded levels": "Code,Level,Area,People\n*E,Country,England,91734\n*E1,Region,North,50213\n"
    "E11,Town,Leeds,30107\nE12,Town,York,20106\n*E2,Region,London,41521\nE21,Town,Camden,41521\n"
    "*W,Country,Wales,9377\nW11,Town,Bangor,2154\nW12,Town,Newport,7223",
    "quarters among the months": "Period,Sales\nJan,1204\nFeb,1377\nMar,1512\n*Q1,4093\nApr,1601\nMay,1433\n"
    "Jun,1718\n*Q2,4752",
    "equal members": "Team,Pay\n*Sales,104690\nAl,52345\nBo,52345\n*Ops,99134\nCy,48122\nDi,51012",
    "one sum among many rows": "Name,Pay\nAl,5234\nBo,1111\nCy,6345\nDi,870\nEd,4410\nFlo,2219\nGus,7031",
    "payments of invoices": "Date,Kind,Amount\n2024-01-01,Invoice,120.55\n2024-01-02,Invoice,79.12\n"
    "2024-01-03,Payment,199.67\n2024-02-01,Invoice,310.25\n2024-02-02,Invoice,12.18\n2024-02-03,Payment,322.43",
    "an extract of totals": "Sex,Area,People\nTotal,A,10\nTotal,B,20\nTotal,C,30\nTotal,D,55",
}


def unmarked(case):
    return "\n".join(line.removeprefix("*") for line in CASES[case].split("\n"))


@pytest.fixture(scope="module")
def files(read_each):
    return read_each([*map(unmarked, CASES)])


@pytest.mark.parametrize("case", CASES)
def test_totals_go_and_data_stays(files, case):
    lines, file = CASES[case].split("\n"), files[unmarked(case)]
    kept = [row for (row,) in file.tables.query(f"SELECT _row FROM {file.main.source}").rows]
    assert kept == [n for n, line in enumerate(lines, start=1) if n > 1 and "," in line and line[0] != "*"]
    assert file.note("total_mismatch") is None
    assert bool(file.note("totals")) == ("*" in CASES[case])


def test_a_wrong_total_is_left_out_and_reported(read):
    file = read("Item,Qty,Amount\nA,1,10\nB,2,20\nTotal,3,35\n")
    note = file.note("total_mismatch")
    assert file.main.rows == 2
    assert note.message == "The total in C4 (Amount) says 35, but its rows add up to 30."
    assert note.severity == "warning"


def test_a_row_that_may_be_a_total_is_kept_and_mentioned(read):
    file = read("Item,Amount\nA,10\nB,20\nC,40\nD,70\n")
    assert (file.main.rows, file.note("possible_total").cells) == (4, ("A5",))


def test_a_whole_that_is_rounded_in_every_column_is_left_out(read):
    file = read("State,2021,2022\nA,502.1,503.4\nB,73.1,74.4\nC,556.1,568.4\nAustralia,1131.4,1146.1\n")
    assert (file.main.rows, file.note("total_mismatch").severity) == (3, "info")


def test_totals_by_several_breakdowns_are_all_left_out(read):
    rows = "On,Brand,USD,502\nOff,Video,USD,73\nTotal: Account,--,USD,575\nTotal: Search,--,USD,502\n"
    assert read(f"Status,Campaign,Currency,Cost\n{rows}").values("Cost") == [502, 73]


def test_a_whole_with_withheld_parts_is_left_out(read):
    assert read("Area,Staff\nA,502\nB,[c]\nC,73\nD,556\nAll areas,1135\n").main.rows == 4


def test_totals_as_a_category_that_stays_get_a_warning(read):
    file = read("Sex,Area,People\n" + "".join(f"Total,A{n},9{n}\nMen,A{n},4{n}\n" for n in range(4)))
    assert (file.main.rows, file.note("total_category").count) == (8, 4)


def test_unlabelled_subtotals_that_keep_their_groups_name_in_a_long_table(read):
    rows = "".join(f"{{0}},Item {n},{n + 1}\n" for n in range(150)) + "{0},,11325\n"
    file = read("Team,Item,Amount\n" + "".join(rows.format(team) for team in "ABCD"))
    assert (file.main.rows, file.note("totals").count) == (600, 4)


def test_a_named_whole_heads_a_long_table(read):
    rows = "".join(f"Area {n},{n * 7},{n * 3}\n" for n in range(501))
    assert read(f"Area,Men,Women\nEngland,876750,375750\n{rows}").main.rows == 501


def test_categories_that_sound_like_totals_are_not_looked_at_one_by_one(read, monkeypatch):
    seen, find_blocks = [], _build.find_blocks
    monkeypatch.setattr(_build, "find_blocks", lambda *args: seen.extend(args[0]) or find_blocks(*args))
    rows = "".join(f'Consumer,Total,"People, total",{n}\nHome,Total,Homes,{n}\n' for n in range(1500))
    assert read(f"Segment,Sex,Series,Value\n{rows}").main.rows == 3000
    assert len(seen) < 300


def test_totals_can_be_kept_or_looked_at(read):
    content = "Item,Amount\nA,10\nB,20\nTotal,30\n"
    assert read(content, totals="keep").main.rows == 3
    file = read(content)
    assert file.tables.query(f"FROM {file.tables.totals(file.main)}").rows == [("Total", 30, 4)]


def test_a_pivot_tables_groups_are_filled_down(read):
    file = read("Region,Rep,Sales\nEast,A,10\n,B,5\nEast Total,,15\nWest,C,7\n,D,1\nWest Total,,8\n")
    assert file.values("Region") == ["East", "East", "West", "West"]


def test_subtotals_in_a_long_ledger(read):
    rows = "".join(f"2024-01-05,{'Total Energies' if n % 50 == 7 else 'Shell'},{n}.25\n" for n in range(200))
    file = read("Date,Supplier,Amount\n" + f"{rows},Subtotal,19950\n" * 5 + ",Grand total,99751\n")
    assert (file.main.rows, file.note("totals").count) == (1000, 6)
    assert file.note("total_mismatch").cells == ("C1007",)


def test_a_ledger_reports_rows_get_their_account(read):
    file = read(""",Date,Name,Amount
Checking
,2024-01-05,Bo,-50
,2024-01-15,Sue,200
Total for Checking,,,$150
Savings
,2024-01-20,Sue,75
Total for Savings,,,$75
TOTAL,,,$225
""")
    assert file.values("Column A") == ["Checking", "Checking", "Savings"]
