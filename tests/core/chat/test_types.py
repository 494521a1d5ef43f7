import json
from pathlib import Path

from core.chat import Button, Chat, File, FileRef, Image, Message, Reply, Table, Text, User


def through_json(value):
    return type(value).from_json(json.loads(json.dumps(value.to_json())))


def test_a_message_survives_storage():
    file = FileRef("F1", "a.csv", 3, "here", User("7", "name", True), 1.5)
    message = Message("1", Chat("slack", "C1", "T1", True), User("7"), "/x", "t", (file,), (file,), batch="b")
    assert through_json(message) == message and through_json(message).chat.private


def test_a_reply_survives_storage():
    parts = [
        Text("a", "bold"),
        Table(["x"], [["1"]]),
        Image(Path("/a.png")),
        File(Path("/b"), "version"),
        Button("a", "/b"),
    ]
    reply = Reply(parts, {"rows": [1]}, ok=False, ask_agent=True)
    assert through_json(reply) == reply


def test_figures_align_right_and_wide_characters_count_twice():
    table = Table(["City", "Sales"], [["東京", "$1,200"], ["Rome", "-5%"]])
    assert table.lines() == ["City   Sales", "東京  $1,200", "Rome     -5%"]


def test_a_narrow_table_shortens_labels_and_never_figures():
    table = Table(["Name", "Sales"], [["A very long supplier name", "1,234,567,890,123.45"]])
    assert table.lines(width=20)[1] == "A very long…  1,234,567,890,123.45"
