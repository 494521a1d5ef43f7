"""What Telegram's apps make of typed text, and which messages belong together."""

import time

import pytest

GROUP = -100123
SHEET = "https://docs.google.com/spreadsheets/d/1AbC/edit"


async def test_marks_that_were_operators_come_back_and_emphasis_does_not(telegram, submitted):
    literal = [
        "/sql select a || ' ' || b, '😀' || c||d from data",
        "/sql select a ||'-'|| b",
        "/sql select x**2 + y**2, a ** 2 + b ** 2 from data",
        "/sql select __index_level_0__, a__b, c__d where a ~~ 'x' or b ~~ 'y'",
        "what is a || ' ' || b?",
    ]
    emphasis = {
        "/pivot **Net profit** by (**Region**)": "/pivot Net profit by (Region)",
        "/pivot **Profit **by __Sales region__": "/pivot Profit by Sales region",
        "**/sql select 1**": "/sql select 1",
        "**売上**の合計は __really__ ||what||?": "売上の合計は really what?",
        "／ｓｑｌ\u3000select 'Ａ／１'": "/sql select 'Ａ／１'",
        "@SheetBot ／analyze": "/analyze",
    }
    for typed in (*literal, *emphasis):
        telegram.type_text(typed)
    assert [message.text for message in await submitted()] == [*literal, *emphasis.values()]


async def test_marks_come_back_in_a_caption_whose_entity_was_trimmed(telegram, submitted):
    trimmed = [{"type": "bold", "offset": 8, "length": 5}]
    document = {"file_id": "f", "file_unique_id": "u", "file_name": "a.csv"}
    telegram.send(document=document, caption="/sql a  2 + b  2", caption_entities=trimmed)
    assert (await submitted())[0].text == "/sql a  **2 + b**  2"


async def test_a_sheet_behind_a_links_words_is_seen_even_when_overheard(telegram, submitted):
    link = {"type": "text_link", "offset": 4, "length": 6}
    for url in (SHEET, "https://example.com/budget"):
        telegram.send(text="new budget", entities=[{**link, "url": url}], chat=GROUP)
    [message] = await submitted()
    assert (message.text, message.addressed) == (f"new {SHEET}", False)


async def test_a_rich_message_is_flattened_and_its_table_keeps_its_columns(telegram, submitted):
    def paragraph(*text):
        return {"type": "paragraph", "text": list(text)}

    cells = [
        [{"text": "Item", "rowspan": 2}, {"text": "Sales", "colspan": 2}],
        [{"text": "Q1"}, {"text": "Q2"}],
    ]
    blocks = [
        paragraph({"type": "bot_command", "text": "/ask"}, " which is ", {"type": "bold", "text": "best"}),
        {"type": "list", "items": [{"label": "1.", "blocks": [paragraph("by sales")]}]},
        {"type": "divider"},
        {"type": "table", "cells": [*cells, [{"text": "Tea"}, {}, {"text": "5"}]]},
    ]
    telegram.send(rich_message={"blocks": blocks})
    assert (await submitted())[0].text == "/ask which is best\n1. by sales\nItem\tSales\t\n\tQ1\tQ2\nTea\t\t5"


@pytest.mark.parametrize(
    ("comment", "apart", "paired"), [("/sql x", 0, True), ("/sql x", 9, False), ("/stop", 0, False)]
)
async def test_a_forward_takes_the_comment_just_before_it(telegram, submitted, comment, apart, paired):
    telegram.send_text(comment, chat=GROUP, date=int(time.time()) - apart)
    telegram.forward_document("theirs.csv", b"1", chat=GROUP, user=8)
    telegram.forward_document("new.csv", b"1", chat=GROUP)
    first, others, forward = await submitted()
    assert not others.addressed and bool(first.settle) == (comment != "/stop")
    assert (forward.addressed, forward.text, forward.batch) == (
        (True, comment, first.batch) if paired else (False, "", "")
    )
