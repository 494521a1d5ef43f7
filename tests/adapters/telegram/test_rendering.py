from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.telegram._rendering import pages
from core.chat import Table, Text
from tests.standins.telegram_rules import read_text

STYLES = st.sampled_from(["plain", "bold", "note", "code"])
FRAGMENTS = st.sampled_from(["<b>", "&amp;", "@someone ", "😀", "\n", " ", "word", "</pre>"])


def test_styles_and_escapes():
    [page] = pages([Text("<b>&", "bold"), Text(""), Text("=1+1 me@example.com"), Text("a<b", "code")])
    assert page.html == "<b>&lt;b&gt;&amp;</b>\n\n=1+1 me@example.com\n<pre>a&lt;b</pre>"


def test_a_narrow_table_is_aligned():
    [page] = pages([Table(["Region", "Sales"], [["East", "1,200"], ["North <1>", "30"]])])
    assert page.html == "<pre>Region     Sales\nEast       1,200\nNorth &lt;1&gt;     30</pre>"


def test_a_long_label_continues_on_the_next_line():
    rows = [["United States of America", "25,029,830.17", "21.1%"], ["Canada", "887,654.89", "2.0%"]]
    [page] = pages([Table(["Country", "Sales", "Share"], rows)])
    assert page.plain.splitlines() == [
        "Country                   Sales  Share",
        "United States of  25,029,830.17  21.1%",
        "↳ America",
        "Canada               887,654.89   2.0%",
    ]


def test_wide_characters_count_double():
    [page] = pages([Table(["地域", "売上"], [["東" * 20, "1"]])])
    assert "<pre>" not in page.html


def test_a_wide_table_becomes_records_with_nothing_cut():
    name = "Consolidated Amalgamated Holdings of Somewhere"
    [page] = pages([Table(["Customer", "Sales", "Note", "Margin"], [[name, "11,111,200.50", "", "12%"]])])
    assert page.html == f"<b>Customer: {name}</b>\nSales: 11,111,200.50 · Margin: 12%"


def test_no_message_has_more_entities_than_telegram_renders():
    assert [page.html.count("<b>") for page in pages([Text("x", "bold")] * 250)] == [100, 100, 50]


@settings(max_examples=25)
@given(st.lists(st.tuples(st.lists(FRAGMENTS, max_size=4), st.integers(1, 900), STYLES), max_size=4))
def test_any_text_is_accepted_whole_and_notifies_nobody(recipes):
    parts = [Text("".join(fragments) * times, style) for fragments, times, style in recipes]
    for mode, sources in (("HTML", [p.html for p in pages(parts)]), ("", [p.plain for p in pages(parts)])):
        read = [read_text(source, mode, 4096) for source in sources]
        shown = "".join(text for text, _ in read).replace("\u2060", "")
        assert "".join(shown.split()) == "".join("".join(part.text for part in parts).split())
        assert not any(mentions for _, mentions in read)
