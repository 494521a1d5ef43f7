"""Made-up orders of an office furniture seller. The same every time.

There to be found: a product sold at a loss, a channel with a thin margin, a region that grew, a second year
that isn't over, an order entered twice, a misspelt region and a profit that was typed over.
"""

from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from core.sheets.writing import Field, Sheet

_SEED = 7
_FIRST_DAY, _LAST_DAY = date(2024, 1, 1), date(2025, 9, 30)
_MONEY = '"$"#,##0.00'
_FIELDS = (
    Field("Order"),
    Field("Date", "date", "d mmm yyyy"),
    *map(Field, ("Region", "Channel", "Product")),
    Field("Units", "integer", total=True),
    Field("Unit price", "decimal", _MONEY),
    *(Field(name, "decimal", _MONEY, total=True) for name in ("Revenue", "Cost", "Profit")),
)
_REGION, _PROFIT = 2, 9
# List price, unit cost, and share of orders.
_PRODUCTS = {
    "Standing desk": (640, 390, 30),
    "Task chair": (310, 175, 28),
    "Monitor arm": (120, 58, 16),
    "Desk lamp": (65, 30, 12),
    "Filing cabinet": (210, 216, 14),
}
# Share of the list price that is paid, and share of orders.
_CHANNELS = {
    "Direct": (Decimal("0.98"), 40),
    "Online": (Decimal("0.95"), 35),
    "Reseller": (Decimal("0.80"), 25),
}
# Orders on a working day, in the first year and in the second.
_REGIONS = {"North": (0.62, 0.64), "South": (0.45, 0.44), "East": (0.52, 0.54), "West": (0.35, 0.80)}
_SEASON = (0.85, 0.9, 1.05, 1, 1, 1.05, 0.85, 0.8, 1.15, 1.15, 1.2, 1)


def orders_sheet() -> Sheet:
    random = Random(_SEED)
    days = (_FIRST_DAY + timedelta(offset) for offset in range((_LAST_DAY - _FIRST_DAY).days + 1))
    sales = [
        (day, region)
        for day in days
        for region, rates in _REGIONS.items()
        if day.weekday() < 5 and random.random() < rates[day.year - _FIRST_DAY.year] * _SEASON[day.month - 1]
    ]
    rows = [_order(random, number, *sale) for number, sale in enumerate(sales, 10_001)]
    _add_slips(rows)
    title = "Office furniture orders, January 2024 to September 2025"
    return Sheet("Orders", _FIELDS, rows, len(rows), title, note="Made-up figures for trying out Slashsheet")


def _order(random: Random, number: int, day: date, region: str) -> list[Any]:
    [product] = random.choices(list(_PRODUCTS), [share for *_, share in _PRODUCTS.values()])
    [channel] = random.choices(list(_CHANNELS), [share for _, share in _CHANNELS.values()])
    list_price, unit_cost, _ = _PRODUCTS[product]
    units, price = 4 + int(random.random() * 14), list_price * _CHANNELS[channel][0]
    revenue, cost = units * price, Decimal(units * unit_cost)
    return [f"SO-{number}", day, region, channel, product, units, price, revenue, cost, revenue - cost]


def _add_slips(rows: list[list[Any]]) -> None:
    rows[len(rows) // 3][_PROFIT] += 1_000
    next(row for row in rows[len(rows) // 4 :] if row[_REGION] == "North")[_REGION] = "Norht"
    rows.insert(len(rows) // 2, list(rows[len(rows) // 2]))
