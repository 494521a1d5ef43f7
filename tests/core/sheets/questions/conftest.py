from datetime import date

import pytest

from core.sheets.operations import Output, Task, ask
from tests.support.operations import csv_tables

TODAY = date(2025, 3, 20)
SALES = """Date,Invoice No,Customer,Region,Product,Sales Rep,Qty,Unit Price,Revenue,Cost
2024-01-10,INV-101,Acme Corp,North,Widget,Anna,10,10,100,60
2024-02-12,INV-102,Globex,South,Gadget,Ben,4,50,200,150
2024-03-05,INV-103,Initech,North,Widget,Anna,30,10,300,170
2024-03-28,INV-104,Acme Corp,South,Gadget,Ben,8,50,400,310
2024-11-15,INV-105,Globex,North,Widget,Ben,50,10,500,280
2025-01-20,INV-106,Acme Corp,North,Gadget,Anna,12,50,600,450
2025-02-03,INV-107,Hooli,South,Widget,Ben,7,10,70,40
2025-03-18,INV-108,Globex,South,Gadget,Anna,16,50,800,590"""


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    read = {}

    def of(text):
        if text not in read:
            rows = [line.split(",") for line in text.replace("|", "\n").splitlines()]
            read[text] = csv_tables(tmp_path_factory.mktemp("asked"), file=rows)
        return read[text]

    return of


@pytest.fixture(scope="module")
def sales(table):
    return table(SALES)


@pytest.fixture
def asked(tmp_path):
    """The outcome of the last of some messages."""

    def converse(tables, *messages, form="json", **task):
        before = ""
        for message in messages:
            outcome = ask(
                Task(tables, message, Output(tmp_path.joinpath, None, form), today=TODAY, **task),
                before=before,
            )
            before = outcome.data["understood"]
        return outcome

    return converse
