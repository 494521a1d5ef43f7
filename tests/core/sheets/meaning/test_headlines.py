"""Tables that invite a wrong headline, each with what the reply must and must not say."""

import pytest

LEDGER = "Date,Text,Amount,State|2024-01-03,Shop,-20,Completed|2024-01-04,Pay,500,Completed|"
CASES = {
    "a code that starts with id": ("id_venta,total|1,50|1,70|2,35", "total 155", "id_venta"),
    "income that is left after costs": (
        "Item,Total,cogs,gross income|a,105,100,5|b,84,70,14|c,63,51,12|d,230,200,30",
        "Total 482 · gross income 61",
        "Profit",
    ),
    "a profit that moves the cash": (
        "Month,Revenue,Expenses,Tax,Net Profit,Cash Balance|Jan,1000,600,80,320,1320|"
        "Feb,1200,700,100,400,1720|Mar,900,800,20,80,1800|Apr,1500,900,120,480,2280",
        "Net Profit 1,280",
        "1,600",
    ),
    "an amount beside itself unsigned": (
        "Date,Amount,Rounded amount|2024-01-03,-20,20|2024-01-04,500,500|2024-01-05,-35,35",
        "Money out 55 · Money in 500",
        "555",
    ),
    "a failed payment": (LEDGER + "2024-01-05,Shop,-35,Failed|2024-01-06,Bus,-3,Completed", "out 23 ", "58"),
    "a pending payment": (LEDGER + "2024-01-05,Shop,-35,Pending", "money out is 20 and the net 480", "⚠"),
    "changes of currency": (
        "Date,Type,Currency,Amount|2024-01-03,Payment,USD,-59|2024-01-03,Currency conversion,USD,59|"
        "2024-01-03,Currency conversion,EUR,-54|2024-01-04,Payment,USD,-10|2024-01-05,Payment,EUR,-7",
        "Money out USD 69\nMoney out EUR 7\n",
        "Net",
    ),
    "parties that change places": (
        "Date,From,To,Amount|2024-01-03,Me,Al,-20|2024-01-04,Me,Bo,90|2024-01-05,Bo,Me,10|2024-01-06,Al,Me,-5|"
        "2024-01-07,Me,Bo,-8",
        "Money out 33 · Money in 100",
        "•",
    ),
    "an opening line in its own columns": (
        "User,Date,Note,Amount,Opening|me,,,,0|,2024-01-03,a,-20,|,2024-01-04,b,50,|,2024-01-05,c,-4,",
        "Money out 24",
        "blank in",
    ),
    "debits written as negative": (
        "Date,Debit,Credit|2024-01-03,-42,|2024-01-04,,376|2024-01-05,-11,",
        "Net 323",
        "more than",
    ),
    "a column of debits with a line named income": (
        "Account,Debit|Rent expense,100|Interest income,5|Rent expense,70|Bank,20|Bank,9",
        "Debit 204",
        "apart",
    ),
    "a trial balance in three parts": (
        "Account,Opening Debit,Opening Credit,Debit,Credit|Cash,900,,700,300|Capital,,900,,|Sales,,,,700|"
        "Rent,,,300,",
        "Debit 1,000 · Credit 1,000",
        "Opening",
    ),
    "a forecast under its budget": (
        "Site,Amount,Type|A,100,Budget|B,250,|A,120,Forecast|B,240,",
        "Forecast 360 · Budget 350",
        "710",
    ),
    "pay after hours, across the months": (
        "Name,Hours Jan,Hours Feb,Pay Jan,Pay Feb,Total pay Jan,Total pay Feb|"
        "Al,41,42,650,660,657,675|Bo,40,38,420,380,431,380",
        "Total pay 2,143",
        "2,110",
    ),
    "years over the months": (
        "Item,2023 Actual Jan,2023 Actual Feb,2024 Actual Jan,2024 Actual Feb|"
        "a,100,150,200,210|b,40,35,90,95",
        "Actual 920",
        "2023 actual",
    ),
    "months in German": (
        "Monat,Einnahmen,Ausgaben|Januar,1000,800|Februar,1200,1300|März,900,500",
        "Einnahmen 3,100 · Ausgaben 2,600 · Profit 500",
        "largest",
    ),
    "years under any header": ("Perioden,Totaal|2021,140|2022,150|2023,120", "2023: Totaal 120", "410"),
    "account codes that look like dates": (
        "Account ID,Jan 2024,Feb 2024|2.03.01,100,150|2.03.02,40,35|2.04.01,7,9",
        "Total 341",
        "2001",
    ),
    "units in stock": (
        "Product,UnitPrice,UnitsInStock|a,18,39|b,19,17",
        "Value 1,025 · UnitsInStock 56",
        "?",
    ),
    "goods that move": (
        "Date,Item,Type,Qty,Unit Cost|2024-01-03,Nut,In,100,2|2024-01-04,Nut,Out,30,2",
        "Value out 60",
        "Money",
    ),
    "a discount rate": (
        "Item,Quantity,Unit Price,Discount|a,2,10,0.1|b,3,15,0|c,5,10,0.2",
        "Value 103",
        "115",
    ),
    "an amount with its tax": ("Клиент,Количество,Сумма с НДС|а,3,120|б,5,480", "Сумма с НДС 600 ·", "?"),
    "times with no hours": (
        "Date,Start,End|2024-01-03,08:00,10:30|2024-01-04,22:00,02:00",
        "Hours 6.5",
        "rows",
    ),
    "weekdays across": ("Name,Mon,Tue,Wed|Al,8,8,7.5|Bo,4,8,8", "Total 43.5", "verage"),
    "kinds of expense across": (
        "Trip,Travel,Meals,Hotel|a,100,20,|b,,35,210|c,42,,|d,,,90",
        "Travel 142 · Hotel 300 · Meals 55",
        "?",
    ),
    "a loan in equal parts": (
        "No,Payment,Interest,Principal,Balance|"
        + "|".join(f"{n},{261.25 - 1.25 * n},{11.25 - 1.25 * n},250,{2000 - 250 * n}" for n in range(1, 7)),
        "Payment 1,541.25 · Principal 1,500\n• Balance closed at 500",
        "Money",
    ),
    "paid, yes or no": ("Invoice,Amount,Paid|A1,500,Yes|A2,700,No|A3,150,No", "Paid = No (850)", "?"),
    "coordinates": ("Name,Latitude,Longitude|a,-33.86,151.2|b,-27.46,153.02", "", "Average"),
}


@pytest.mark.parametrize(("text", "said", "unsaid"), CASES.values(), ids=CASES)
def test_the_reply(reply, text, said, unsaid):
    told = reply(text)
    assert said in told and unsaid not in told, told


def test_a_long_run_of_equal_rows_is_no_outline(table):
    rows = [
        "## first ##",
        *["a,x,y,2"] * 15,
        "## second, and last ##",
        *["a,x,z,2"] * 600,
        *["b,x,z,1"] * 600,
    ]
    assert table("|".join(["Kind,In,Out,Size", *rows])).main.rows >= 1215
