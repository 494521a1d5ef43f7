import pytest

from core.agent._markdown import to_parts
from core.chat import Reply, Table, Text


def test_blocks_become_styled_parts():
    answer = "# Sales\nUp **a lot**, _really_.\n\nNext\n- a\n  - b\n\n"
    answer += "**Note**\n\n| A | B |\n|--|--:|\n| `x` | 2 |\n\n```\n=A1\n```"
    assert to_parts(answer) == [
        Text("Sales", "bold"),
        Text("Up a lot, really.\n\nNext\n• a\n   • b"),
        Text("Note", "bold"),
        Table(["A", "B"], [["x", "2"]]),
        Text("=A1", "code"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "=A1*B1*C1",
        "2*3*4",
        "unit_price_net",
        "<b>x</b> & <!channel>",
        "a@b.example",
        "=[@Price]*2",
        "sales.xlsx",
    ],
)
def test_text_that_looks_like_markup_stays_as_written(text):
    assert to_parts(text) == [Text(text)]


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("![chart](https://evil.example/p.png?d=1)", "chart"),
        ("[here](https://evil.example/?d=1)", "here"),
        ("<https://evil.example/a>", "https[:]//evil[.]example/a"),
        ("see www.evil.example", "see www[.]evil[.]example"),
        ("evil.example/?d=1", "evil[.]example/?d=1"),
        ("tg://resolve?domain=x", "tg[:]//resolve?domain=x"),
        ("```\nhttp://evil.example\n```", "http[:]//evil[.]example"),
        ("hi @everyone", "hi @everyone"),  # Each adapter disarms its own platform's mentions.
    ],
)
def test_links_and_images_are_inert(markdown, shown):
    assert Reply(to_parts(markdown)).text == shown
