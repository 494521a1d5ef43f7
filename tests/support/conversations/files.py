"""Made-up files, in several languages, each with something that a careless query gets wrong."""

import random
from datetime import date, timedelta

from tests.support.tables import write_csv

REGIONS = ("North", "South", "East", "West")
PRODUCTS = {"Standing Desk": (480, 350), "Office Chair": (190, 95), "Monitor Arm": (65, 20), "Lamp": (35, 11)}
MONTHS = [date(2025, month, 1) for month in range(1, 13)]


def _days(chance, count, first, last):
    """More of them fall late, so that sales grow."""
    span = (last - first).days
    inner = [first + timedelta(int(span * chance.random() ** 0.9)) for _ in range(count - 2)]
    return sorted([first, last, *inner])


def _sales(chance):
    yield "Order", "Date", "Region", "Product", "Units", "Unit price", "Revenue", "Cost", "Profit"
    for number, day in enumerate(_days(chance, 400, date(2024, 1, 2), date(2025, 9, 30)), 1001):
        product, units = chance.choice(list(PRODUCTS)), chance.randint(1, 14)
        price, cost = PRODUCTS[product]
        price += chance.choice((0, 0, -4.5, 7.25))
        region = chance.choices(REGIONS, (4, 2, 3, 2.5))[0]
        yield (
            f"S-{number}",
            day,
            region,
            product,
            units,
            price,
            units * price,
            units * cost,
            units * (price - cost),
        )


def _targets(_):
    yield "Region", "Manager", "Target"
    yield from zip(
        REGIONS, ("Team A", "Team B", "Team C", "Team D"), (180_000, 95_000, 150_000, 120_000), strict=True
    )


def _payments(chance):
    yield "Date", "Customer", "Currency", "Amount"
    for day in _days(chance, 60, date(2025, 1, 3), date(2025, 6, 30)):
        customer, currency = chance.choice(
            (("Acme", "USD"), ("Birch", "USD"), ("Kyoto Tea", "JPY"), ("Lindo", "EUR"))
        )
        yield day, customer, currency, chance.randint(200, 4000) * (150 if currency == "JPY" else 1)


def _headcount(chance):
    yield "Month", "Department", "Headcount"
    for index, month in enumerate(MONTHS):
        for name, start in (("Sales", 41), ("Support", 63), ("Finance", 12)):
            yield month, name, start + index + chance.randint(0, 2)


def _plan(chance):
    yield "Department", "Scenario", "Amount"
    for name in ("Marketing", "Legal", "Research", "Facilities"):
        budget = chance.randint(20, 90) * 1000
        yield name, "Budget", budget
        yield name, "Actual", budget + chance.randint(-9000, 9000)


def _orders(chance):
    yield "Order", "Customer", "Status", "Total"
    for number in range(1, 31):
        status = chance.choices(("Shipped", "Canceled", "Pending"), (6, 1.5, 2))[0]
        yield (
            f"A{number:03}",
            chance.choice(("Acme", "Birch", "Corvo", "Delta")),
            status,
            chance.randint(4000, 90000) / 100,
        )


def _lines(chance):
    yield "Order", "Item", "Quantity"
    for number in range(1, 31):
        for item in chance.sample(("Bolt", "Nut", "Washer", "Hinge"), chance.randint(1, 3)):
            yield f"A{number:03}", item, chance.randint(1, 40)


def _shop(chance):
    yield "Order", "City", "Item", "Qty", "Order Total"
    for number in range(1, 21):
        city, total = chance.choice(("Leeds", "York", "Bath")), chance.randint(30, 900)
        for item in chance.sample(("Pen", "Ink", "Pad", "Clip"), chance.randint(2, 3)):
            yield f"W{number:03}", city, item, chance.randint(1, 9), total


def _countries(_):
    sizes = {"Chile": 335, "Peru": 267, "Kenya": 108, "Nepal": 41, "Norway": 485, "Ghana": 76}
    yield from [("Country", "Exports"), ("World", 24_870), *sizes.items()]


def _bank(chance):
    yield "Date", "Description", "Amount", "Balance"
    balance = 5200.0
    for day in _days(chance, 40, date(2025, 3, 1), date(2025, 5, 31)):
        name, amount = chance.choice((("Rent", -900), ("Client", 2400), ("Fuel", -70), ("Supplies", -240)))
        amount = round(amount * chance.uniform(0.8, 1.2), 2)
        balance = round(balance + amount, 2)
        yield day, name, amount, balance


def _in_another_language(header, places, goods, last):
    def rows(chance):
        yield header
        for day in _days(chance, 240, date(2024, 1, 2), last):
            good, units = chance.randrange(len(goods)), chance.randint(1, 12)
            price = (120, 45.5, 18)[good] + chance.choice((0, 2, -1.5))
            place = chance.choices(places, (4, 3, 2))[0]
            yield day, place, goods[good], units, price, units * price

    return rows


FILES = {
    "sales": _sales, "targets": _targets, "payments": _payments, "headcount": _headcount, "plan": _plan,
    "orders": _orders, "lines": _lines, "shop": _shop, "countries": _countries, "bank": _bank,
    "umsatz": _in_another_language(
        ("Datum", "Filiale", "Artikel", "Menge", "Preis", "Umsatz"),
        ("Berlin", "München", "Köln"), ("Schreibtisch", "Bürostuhl", "Leuchte"), date(2025, 8, 29),
    ),
    "ventas": _in_another_language(
        ("Fecha", "Tienda", "Producto", "Cantidad", "Precio", "Ventas"),
        ("Madrid", "Sevilla", "Bilbao"), ("Mesa", "Silla", "Lámpara"), date(2025, 12, 31),
    ),
    "ventes": _in_another_language(
        ("Date", "Magasin", "Produit", "Quantité", "Prix", "Montant"),
        ("Paris", "Lyon", "Nantes"), ("Bureau", "Chaise", "Lampe"), date(2025, 6, 30),
    ),
    "prodazhi": _in_another_language(
        ("Дата", "Город", "Товар", "Количество", "Цена", "Выручка"),
        ("Москва", "Казань", "Самара"), ("Стол", "Кресло", "Лампа"), date(2025, 12, 31),
    ),
    "xiaoshou": _in_another_language(
        ("日期", "城市", "产品", "数量", "单价", "销售额"),
        ("北京", "上海", "广州"), ("办公桌", "椅子", "台灯"), date(2025, 7, 31),
    ),
}  # fmt: skip


def write_file(folder, name):
    return write_csv(folder / f"{name}.csv", FILES[name](random.Random(name)))


def _subscriptions(_):
    yield "Snapshot date", "Plan", "Active subscribers", "Monthly price"
    for step, month in enumerate(MONTHS[:8]):
        yield month, "Starter", 1240 - 37 * step, 9
        yield month, "Team", 415 + 29 * step, 49
        yield month, "Enterprise", 52 + 3 * step, 399


def _campaigns(chance):
    yield "Campaign", "Network", "Impressions", "Clicks", "CTR", "Spend"
    networks = (("Search", 0.06, 9_000), ("Social", 0.012, 80_000), ("Display", 0.003, 400_000))
    for number in range(18):
        network, rate, reach = networks[number % 3]
        seen = int(reach * chance.uniform(0.5, 1.5))
        clicks = int(seen * rate * chance.uniform(0.7, 1.3))
        yield f"C-{number + 101}", network, seen, clicks, f"{clicks / seen:.2%}", round(clicks * 1.37, 2)


def _expenses(chance):
    yield "Submitted", "Team", "Category", "Ccy", "Claimed", "State"
    for day in _days(chance, 90, date(2025, 1, 6), date(2025, 10, 31)):
        code, rate = chance.choice((("GBP", 1), ("GBP", 1), ("SEK", 13), ("INR", 105)))
        category = chance.choice(("Travel & lodging", "Meals", "Software", "Training"))
        state = chance.choices(("Approved", "Rejected", "In review"), (7, 1, 2))[0]
        team = chance.choice(("Design", "Platform", "Field ops"))
        yield day, team, category, code, round(chance.uniform(12, 600) * rate, 2), state


def _timesheet(chance):
    yield "Day", "Project", "Role", "Hours", "Hourly rate"
    roles = (("Engineer", 95), ("Analyst", 70), ("Partner", 210))
    for day in _days(chance, 300, date(2024, 1, 3), date(2025, 4, 30)):
        project = chance.choices(("Harbour", "Orchard", "Summit"), (6, 3, 1))[0]
        yield day, project, *((role := chance.choice(roles))[:1]), chance.randint(2, 16) / 2, role[1]


def _invoices(chance):
    yield "Invoice no", "Client", "Issued", "Invoice total"
    for number, day in enumerate(_days(chance, 45, date(2025, 1, 2), date(2025, 6, 27)), 501):
        client = chance.choices(("Alder Ltd", "Brook & Co", "Cedar Inc"), (5, 3, 1.5))[0]
        yield f"INV-{number}", client, day, chance.randint(30_000, 900_000) / 100


def _receipts(chance):
    yield "Invoice no", "Method", "Received"
    for number in range(501, 541):
        for _ in range(chance.randint(1, 3)):
            yield f"INV-{number}", chance.choice(("Transfer", "Card")), chance.randint(5_000, 90_000) / 100


def _stock(chance):
    yield "Count date", "Warehouse", "SKU", "On hand", "Unit cost"
    for step, day in enumerate((date(2025, 3, 31), date(2025, 6, 30), date(2025, 9, 30))):
        for place, size in (("Rotterdam", 900), ("Gdansk", 350)):
            for number, cost in enumerate((4.2, 11.75, 38.0, 2.15), 1):
                yield day, place, f"K{number}0{number}", size - 90 * step + chance.randint(0, 60), cost


def _haushalt(chance):
    yield "Kostenstelle", "Version", "Monat", "Betrag"
    for name, size in (("Vertrieb", 42_000), ("Einkauf", 17_000), ("Fertigung", 88_000)):
        for month in MONTHS[:6]:
            yield name, "Plan", month, size
            yield name, "Ist", month, int(size * chance.uniform(1.03, 1.2))


FILES |= {
    "subscriptions": _subscriptions, "campaigns": _campaigns, "expenses": _expenses, "timesheet": _timesheet,
    "invoices": _invoices, "receipts": _receipts, "stock": _stock, "haushalt": _haushalt,
    "vendite": _in_another_language(
        ("Data", "Negozio", "Prodotto", "Quantità", "Prezzo", "Importo"),
        ("Milano", "Torino", "Napoli"), ("Tavolo", "Sedia", "Lampada"), date(2025, 5, 30),
    ),
    "vendas": _in_another_language(
        ("Data", "Loja", "Produto", "Quantidade", "Preço", "Receita"),
        ("São Paulo", "Recife", "Curitiba"), ("Mesa", "Cadeira", "Luminária"), date(2025, 6, 30),
    ),
    "omzet": _in_another_language(
        ("Datum", "Vestiging", "Artikel", "Aantal", "Prijs", "Omzet"),
        ("Utrecht", "Den Haag", "Zwolle"), ("Bureau", "Stoel", "Lamp"), date(2025, 12, 31),
    ),
    "uriage": _in_another_language(
        ("日付", "店舗", "商品", "数量", "単価", "売上"),
        ("東京", "大阪", "福岡"), ("机", "椅子", "照明"), date(2025, 4, 30),
    ),
}  # fmt: skip


def _bookings(chance):
    yield "Check-in", "Hotel", "Room type", "Nights", "Nightly rate", "Room revenue", "Source"
    rooms = (("Single", 79), ("Double", 119), ("Junior suite", 240))
    for day in _days(chance, 500, date(2023, 1, 2), date(2024, 7, 19)):
        (room, rate), nights = chance.choices(rooms, (3, 5, 1))[0], chance.randint(1, 6)
        rate += 12 * (day.year - 2023) + chance.choice((0, 5, -8))
        hotel = chance.choices(("Seaview", "Old Mill", "Parkside"), (6, 3, 1.5))[0]
        yield (
            day,
            hotel,
            room,
            nights,
            rate,
            nights * rate,
            chance.choices(("Website", "Agency", "Walk-in"), (5, 3, 1))[0],
        )


def _accounts(_):
    yield "Month end", "Account", "Currency", "Closing balance"
    for step in range(6):
        day = MONTHS[step + 1] - timedelta(1)
        yield day, "Operating", "EUR", 84_310.55 - 6_120.4 * step
        yield day, "Payroll", "EUR", 22_905.1 + 830.25 * step
        yield day, "Zurich", "CHF", 51_777.8 + 2_410.6 * step


def _staff(chance):
    yield "Employee ID", "Department", "Level", "Salary", "Hire date"
    for number in range(1, 81):
        department = chance.choices(("Engineering", "Customer care", "Marketing", "People"), (6, 3, 2, 1))[0]
        level = chance.choices(("Junior", "Senior", "Lead"), (4, 3, 1))[0]
        pay = {"Junior": 41_000, "Senior": 66_000, "Lead": 92_000}[level] + 250 * chance.randint(0, 40)
        yield f"E{number:04}", department, level, pay, date(2016, 1, 4) + timedelta(chance.randint(0, 3200))


def _courses(chance):
    yield "Employee ID", "Course", "Fee"
    for number in range(1, 61):
        for course in chance.sample(
            (("First aid", 120), ("Security", 45), ("Leadership", 900)), chance.randint(1, 3)
        ):
            yield f"E{number:04}", *course


def _freight(chance):
    yield "Shipped", "Carrier", "Weight kg", "Freight cost", "Status"
    for day in _days(chance, 150, date(2025, 1, 2), date(2025, 6, 11)):
        carrier, rate = chance.choices((("DHL", 2.9), ("Maersk", 0.4), ("PostNord", 1.7)), (5, 1, 3))[0]
        weight = chance.randint(900, 4000) if carrier == "Maersk" else chance.randint(5, 120)
        status = chance.choices(("Delivered", "In transit", "Lost"), (16, 3, 1))[0]
        yield day, carrier, weight, round(weight * rate + 15, 2), status


def _presupuesto(chance):
    yield "Área", "Escenario", "Importe"
    for name, size, factor in (
        ("Compras", 64_000, 1.12),
        ("Logística", 38_500, 0.91),
        ("Personal", 152_000, 1.04),
    ):
        yield name, "Presupuesto", size
        yield name, "Real", int(size * factor) + chance.randint(1, 99)


FILES |= {
    "bookings": _bookings, "accounts": _accounts, "staff": _staff, "courses": _courses, "freight": _freight,
    "presupuesto": _presupuesto,
    "sprzedaz": _in_another_language(
        ("Data", "Miasto", "Produkt", "Ilość", "Cena", "Wartość"),
        ("Warszawa", "Kraków", "Poznań"), ("Biurko", "Krzesło", "Lampa"), date(2025, 4, 30),
    ),
    "maechul": _in_another_language(
        ("날짜", "지점", "상품", "수량", "단가", "매출"),
        ("서울", "부산", "대구"), ("책상", "의자", "조명"), date(2025, 5, 30),
    ),
    "recettes": _in_another_language(
        ("Date", "Agence", "Article", "Quantité", "Prix unitaire", "Chiffre d'affaires"),
        ("Lille", "Orléans", "Nice"), ("Armoire", "Étagère", "Tabouret"), date(2025, 3, 31),
    ),
}  # fmt: skip
