import json

import nio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.matrix._events import files_of, read_words, replied_id, thread_of
from adapters.matrix._rendering import pages
from adapters.matrix._sending import _edit
from core.chat import Table, Text, User

ME = "@sheet:example.org"


def event(**content):
    content = {"msgtype": "m.text", **content}
    return {
        "type": "m.room.message",
        "event_id": "$e",
        "sender": "@a:b",
        "origin_server_ts": 1,
        "content": content,
    }


def pill(user, label):
    return f'<a href="https://matrix.to/#/{user}">{label}</a>'


@pytest.mark.parametrize(
    ("content", "text", "names_us"),
    [
        ({"body": "!analyze a.csv"}, "/analyze a.csv", False),
        ({"body": "！ａｎａｌｙｚｅ"}, "/analyze", False),
        (
            {"body": "Sheet Bot: !sql select 1", "formatted_body": f"{pill(ME, 'Sheet Bot')}: !sql"},
            "/sql select 1",
            True,
        ),
        ({"body": "Bot total?", "formatted_body": pill("%40sheet%3Aexample.org", "Bot")}, "total?", True),
        ({"body": f"[Sheet Bot](https://matrix.to/#/{ME}) !help"}, "/help", True),
        ({"body": "total by month Bot", "formatted_body": pill(ME, "Bot")}, "total by month", True),
        ({"body": "@sheet /help"}, "/help", True),
        ({"body": "sheet bot, help"}, "help", True),
        ({"body": "sheet 2 is wrong"}, "sheet 2 is wrong", False),
        (
            {"body": "!allow Bo", "formatted_body": f"!allow {pill('@bo:example.org', 'Bo')}"},
            "/allow @bo:example.org",
            False,
        ),
        (
            {
                "body": "> <@a:b> sent a file.\n\n!audit",
                "m.relates_to": {"m.in_reply_to": {"event_id": "$f"}},
            },
            "/audit",
            False,
        ),
        ({"msgtype": "m.file", "body": "!odd name.csv"}, "", False),
        ({"msgtype": "m.file", "body": "!clean", "filename": "a.csv"}, "/clean", False),
    ],
)
def test_words_as_clients_send_them(content, text, names_us):
    words = read_words(event(**content), ME, "Sheet Bot")
    assert (words.text, words.names_us) == (text, names_us)


KEYS = [
    "body",
    "url",
    "info",
    "size",
    "filename",
    "formatted_body",
    "format",
    "m.mentions",
    "user_ids",
    "m.relates_to",
]
KEYS += ["rel_type", "event_id", "m.in_reply_to", "file"]
VALUES = st.recursive(
    st.sampled_from([None, True, -1, "", "m.thread", "org.matrix.custom.html", "$" + "x" * 300, "\0"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=100)
@given(
    st.sampled_from(["m.text", "m.file", "m.image", "m.emote", "x"]),
    st.dictionaries(st.sampled_from(KEYS), VALUES),
)
def test_no_content_stops_the_sync(kind, content):
    source = nio.Event.parse_event(event(**{"body": "x", **content, "msgtype": kind})).source
    assert "\0" not in read_words(source, ME, "").text + "".join(
        each.name for each in files_of(source, User("a"))
    )
    assert thread_of(source) == replied_id(source) == ""


@pytest.mark.parametrize("cell", ['"', "😀", "<", "\1"])
def test_a_page_fits_an_event_even_as_an_edit(cell):
    parts = [Text(cell * 30_000), Table(["A", "B"], [[cell * 400, "1"]] * 45)]
    sizes = [len(json.dumps(_edit("$e", page), ensure_ascii=False).encode()) for page in pages(parts)]
    assert max(sizes) < 60_000
