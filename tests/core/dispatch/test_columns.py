"""/columns as people meet it."""

import pytest

from core.chat import Button

pytestmark = pytest.mark.asyncio(loop_scope="module")

MAY = "Date,Item,Price\n2024-05-03,Desk,300\n2024-05-04,Lamp,40\n2024-05-09,Mug,20\n"
JUNE = "Item,Price,Date\nDesk,310,2024-06-03\nLamp,50,2024-06-04\nMug,30,2024-06-09\n"


async def test_the_doubt_button_corrects_later_files_in_that_chat_alone(desk):
    first = await desk.ask("/analyze", desk.file("may.csv", MAY))
    assert "Price 360" in first.text and "? Price is added up" in first.text
    [button] = [part for part in first.parts if isinstance(part, Button) and "/columns" in part.command]

    corrected = await desk.ask(button.command)
    assert corrected.announce and corrected.text.startswith("Price is now read as price")

    later = await desk.ask("/analyze", desk.file("june.csv", JUNE))
    assert "Average price 130" in later.text and "? " not in later.text
    shown = await desk.ask("/columns")
    assert (
        not shown.announce and {"name": "Price", "role": "price", "corrected": True} in shown.data["columns"]
    )

    desk.new_chat()
    assert "Price 390" in (await desk.ask("/analyze", desk.file("june.csv", JUNE))).text


async def test_a_correction_can_be_taken_back(desk):
    await desk.ask("/columns Price is price", desk.file("may.csv", MAY))
    assert (await desk.ask("/columns Price is auto")).announce
    assert {"name": "Price", "role": "amount", "corrected": False} in (await desk.ask("/columns")).data[
        "columns"
    ]
