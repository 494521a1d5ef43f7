"""The cells that the table's formulas read: untidy on purpose, with blanks, stray spaces, text and errors."""

from datetime import date, datetime

COLUMNS = {
    "Day": [
        *(date(2023, 11, 30), date(2023, 12, 31), date(2024, 1, 1), date(2024, 1, 31), date(2024, 2, 10)),
        *(date(2024, 2, 29), date(2024, 3, 3), date(2024, 3, 31), date(2024, 6, 15), date(2024, 8, 31)),
        *(date(2024, 12, 30), date(2025, 2, 28)),
    ],
    "Region": [
        "North",
        "East",
        " West",
        "north",
        "South",
        "West ",
        "East",
        "North",
        "South  East",
        "West",
        "Ost-Süd",
        "North",
    ],
    "Qty": [3, 7, -2, 0, 12, 7, 5, 20, 1, 9, 15, 4],
    "Price": [2.675, 1.005, 19.99, -4.5, 0.1, 1234.567, 2.5, 100, 0.333, 45.25, -0.5, 7.125],
    "Gaps": [4, None, "n/a", 2.5, None, 9, "tbc", 0, 4, -1, None, 30],
    "Band": [10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120],
    "Code": [
        "AB-100",
        "ab-101",
        "Café 12",
        "x*y",
        "o'neil jr",
        "CD-7-b",
        "007",
        "12.5",
        "a,b,c",
        "ÉCOLE",
        "Z",
        "the END",
    ],
    "Faults": [5, "=NA()", 8, 1, "=NA()", 2, 8, 3, 11, 6, 7, 4],
    "Stamp": [datetime(2024, 3, day, day * 2 - 1, day * 4, day * 3) for day in range(1, 13)],
    "Rank": [1, 2, 3, 1, 2, 3, 4, 1, 2, 3, 4, 2],
    "Empty": [None] * 12,
    "Paid": [True, False, True, True, False, False, True, False, True, True, False, True],
    "Flow": [-1000, 120, 150, 90, 200, -50, 180, 160, 140, 130, 110, 100],
    "Team": ["Red", "Blue", None, "Red", "Green", None, "Blue", "Red", "Amber", "Green", "Red", "Blue"],
}
ACROSS = {16: ["Jan", "Feb", "Mar", "Apr"], 17: [5, 15, 25, 35], 18: [1.5, 2.5, None, 4.5]}
"""A table that runs across, from column A, by row number."""


def write_data(book):
    """The sheet Data, in A1:N13 and A16:D18, and some names for it."""
    sheet = book.add_worksheet("Data")
    day = book.add_format({"num_format": "yyyy-mm-dd"})
    for column, values in enumerate(COLUMNS.values()):
        for row, value in enumerate(values, 1):
            if isinstance(value, str) and value.startswith("="):
                sheet.write_formula(row, column, value, None, "#N/A")
            else:
                sheet.write(row, column, value, day if isinstance(value, date) else None)
    sheet.add_table("A1:N13", {"name": "Sales", "columns": [{"header": name} for name in COLUMNS]})
    for row, values in ACROSS.items():
        sheet.write_row(row - 1, 0, values)
    book.add_worksheet("More").write_column("C2", [100, "x", 200.5])
    book.define_name("Rate", "=Data!$D$6")
    book.define_name("Amounts", "=Data!$D$2:$D$13")
    book.define_name("Doubled", "=Data!$C$2:$C$13*2")
