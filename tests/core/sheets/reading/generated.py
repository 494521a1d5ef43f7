"""Statements and grouped lists whose tree is known, in many layouts and languages."""

from dataclasses import dataclass, field

import xlsxwriter

# Income, costs, gross profit, expenses, result, a total's label, and the grand total's.
LANGUAGES = [
    ("Income", "Cost of sales", "Gross profit", "Expenses", "Net profit", "Total {}", "Total"),
    ("Erlöse", "Material", "Rohertrag", "Aufwand", "Jahresüberschuss", "Summe {}", "Gesamt"),
    ("Produits", "Achats", "Marge brute", "Charges", "Résultat net", "Total {}", "Total général"),
    ("Доходы", "Себестоимость", "Валовая прибыль", "Расходы", "Чистая прибыль", "Итого {}", "Всего"),
    ("收入", "成本", "毛利", "费用", "净利润", "{}合计", "总计"),
    # The reader knows none of these words.
    ("Tulot", "Ostot", "Myyntikate", "Kulut", "Tilikauden voitto", "{} kaikki", "Kaikkiaan"),
    ("Mapato", "Manunuzi", "Faida ghafi", "Matumizi", "Faida halisi", "Jumla ya {}", "Jumla kuu"),
]
KNOWN = 5


@dataclass
class Row:
    label: str
    values: list = field(default_factory=list)
    terms: list = field(default_factory=list)  # (row, sign)
    kind: str = "data"  # or title, blank, or a kind of the tree's
    depth: int = 0
    group: str = ""

    def flat(self, sign=1):
        if self.kind == "data":
            return [(self, sign)]
        return [leaf for row, own in self.terms for leaf in row.flat(sign * own)]


@dataclass
class Sheet:
    rows: list
    columns: int
    bold: bool
    indent: str  # "", "spaces" or "style"
    formulas: bool
    grouped: bool = False  # a column of its own names each row's group

    def number(self, row):
        return 2 + next(at for at, other in enumerate(self.rows) if other is row)

    @property
    def tree(self):
        """By row: its kind, and the sign of each of its data rows."""
        return {
            self.number(row): (row.kind, {self.number(leaf): sign for leaf, sign in row.flat()})
            for row in self.rows
            if row.terms
        }


def made_of(label, terms, kind="total", **more):
    columns = zip(*([sign * value for value in row.values] for row, sign in terms), strict=True)
    return Row(label, [round(sum(column), 2) for column in columns], terms, kind, **more)


def lines(chance, count, columns, size, step, **more):
    def figure():
        return round(max(1, round(abs(size) * chance.uniform(0.1, 1) / step)) * step * size / abs(size), 2)

    names = ("".join(chance.choices("bcfghjklpwz", k=6)).title() for _ in range(count))
    return [Row(name, [figure() for _ in range(columns)], **more) for name in names]


def statement(chance):
    language = chance.randrange(len(LANGUAGES))
    income, costs, gross, expenses, result, total, _ = LANGUAGES[language]
    sheet = Sheet(
        [],
        chance.choice([1, 2, 3, 12]),
        chance.random() < 0.5,
        chance.choice(["", "spaces", "style"]),
        chance.random() < 0.25,
    )
    telling = language < KNOWN or sheet.bold or sheet.formulas
    step, sign = chance.choice([0.01, 1, 100] if telling else [0.01]), chance.choice([1, -1])
    headed, spaced = chance.random() < 0.25, chance.random() < 0.5

    def section(name, size, depth=0):
        members = lines(chance, chance.randint(2, 5), sheet.columns, size, step, depth=depth + 1)
        rows = list(members)
        if name == expenses and chance.random() < 0.5:
            inner, subtotal = section("Qxv", size, 1)
            rows, members = [*rows, *inner], [*members, subtotal]
        summed = made_of(name if headed else total.format(name), [(row, 1) for row in members], depth=depth)
        rows = [summed, *rows] if headed else [Row(name, kind="title", depth=depth), *rows, summed]
        return rows + [Row("", kind="blank")] * (spaced and not depth), summed

    def take(name, size, label, before):
        rows, summed = section(name, size * sign)
        sheet.rows += [*rows, made_of(label, [(before, 1), (summed, -sign)], "result")]
        return sheet.rows[-1]

    sheet.rows, last = section(income, 90_000)
    if chance.random() < 0.6:
        last = take(costs, 9_000, gross, last)
    take(expenses, chance.choice([8_000, 70_000]), result, last)
    return sheet


def grouped_list(chance):
    language = chance.randrange(len(LANGUAGES))
    *_, total, grand = LANGUAGES[language]
    sheet = Sheet([], chance.randint(1, 3), chance.random() < 0.3, "", chance.random() < 0.2, grouped=True)
    step, headed = chance.choice([0.01, 1, 50]), chance.random() < 0.3
    name, spaced = chance.choice([total, "{}", "", grand]), chance.random() < 0.3
    subtotals = []
    for group in chance.sample(["Oslo", "Lima", "Pune", "Graz", "Kobe"], chance.randint(3, 5)):
        members = lines(chance, chance.randint(3, 6), sheet.columns, 9_000, step, group=group)
        subtotals.append(made_of("", [(row, 1) for row in members], group=name.format(group)))
        sheet.rows += [subtotals[-1], *members] if headed else [*members, subtotals[-1]]
        sheet.rows += [Row("", kind="blank")] * spaced
    if chance.random() < 0.7:
        sheet.rows.append(made_of("", [(row, 1) for row in subtotals], group=grand))
    return sheet


def write(path, sheets):
    with xlsxwriter.Workbook(path) as book:
        for index, sheet in enumerate(sheets):
            page, labels = book.add_worksheet(f"s{index}"), 1 + sheet.grouped
            page.write_row(
                0,
                0,
                ["Where", "What"][-labels:] + [f"Figure {'ABCDEFGHIJKL'[n]}" for n in range(sheet.columns)],
            )
            for top, row in enumerate(sheet.rows, start=1):
                look = book.add_format(
                    {
                        "bold": sheet.bold and row.kind != "data",
                        "indent": row.depth * (sheet.indent == "style"),
                    }
                )
                label = "  " * row.depth * (sheet.indent == "spaces") + row.label
                page.write_row(top, 0, [row.group, label][-labels:], look)
                for left, value in enumerate(row.values, start=labels):
                    cells = (
                        f"{'+-'[sign < 0]}{chr(65 + left)}{sheet.number(term)}" for term, sign in row.terms
                    )
                    if sheet.formulas and row.terms:
                        page.write_formula(top, left, "=" + "".join(cells), None, value)
                    else:
                        page.write(top, left, value)
    return path
