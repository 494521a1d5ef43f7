import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import UserError
from core.skillpacks import (
    has_placeholder,
    parse_override,
    split_arguments,
    split_spans,
    substitute_arguments,
)

QUOTES = "\"'“”„‘’‚«»"
words = st.text(st.characters(exclude_characters=QUOTES, exclude_categories=("Z", "C")), min_size=1)
phrases = st.text(st.characters(exclude_characters=QUOTES))
gaps = st.text(" \t\n\xa0\u3000", min_size=1, max_size=3)
tricky = st.text(QUOTES + " \n\\$=aB01[]")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        (" \t\n", []),
        ("a  b\tc\nd\xa0e", ["a", "b", "c", "d", "e"]),
        ("\"a b\" 'c d'", ["a b", "c d"]),
        ("“a b” ‘c d’ „e f“ «g h»", ["a b", "c d", "e f", "g h"]),
        ('“a b" c', ["a b", "c"]),
        ('"say “hi” now" x', ["say “hi” now", "x"]),
        ('a "b c d', ["a", "b c d"]),
        ("a 'b c d", ["a", "b c d"]),
        ("a \"\" '' b", ["a", "", "", "b"]),
        ("what's O'Brien.xlsx what’s", ["what's", "O'Brien.xlsx", "what’s"]),
        ("the customers' orders", ["the", "customers'", "orders"]),
        ("'O'Brien 2024.xlsx' x", ["O'Brien 2024.xlsx", "x"]),
        ("‘what’s new’ x", ["what’s new", "x"]),
        ('"it\'s here" \'a "b"\'', ["it's here", 'a "b"']),
        (r'C:\new\ a\ b "c\" d', ["C:\\new\\", "a\\", "b", "c\\", "d"]),
        ("sheet=\"Q1 plan\" x='a b'", ["sheet=Q1 plan", "x=a b"]),
        ("'Q1 plan'!B2 42", ["Q1 plan!B2", "42"]),
        ('27" monitor', ['27"', "monitor"]),
    ],
)
def test_splitting(text, expected):
    assert split_arguments(text) == expected


@given(st.lists(st.tuples(words, gaps)))
def test_unquoted_text_splits_on_white_space(pairs):
    assert split_arguments("".join(word + gap for word, gap in pairs)) == [word for word, _ in pairs]


@given(st.lists(st.tuples(phrases, st.sampled_from(['""', "''", "“”", "‘’"]))))
def test_quoting_round_trips(items):
    text = " ".join(f"{quotes[0]}{phrase}{quotes[1]}" for phrase, quotes in items)
    assert split_arguments(text) == [phrase for phrase, _ in items]


@given(tricky)
def test_spans_cover_everything_but_white_space(text):
    position = 0
    for value, start, end in split_spans(text):
        assert not text[position:start].strip()
        assert split_arguments(text[start:end]) == [value]
        position = end
    assert not text[position:].strip()


@pytest.mark.parametrize(
    ("body", "text", "expected"),
    [
        ("<$ARGUMENTS>", 'a  "b c"', '<a  "b c">'),
        ("$0|$1|$ARGUMENTS[0]|$ARGUMENTS[1]", 'sales.xlsx "b c"', "sales.xlsx|b c|sales.xlsx|b c"),
        ("<$5|$ARGUMENTS[7]>", "a", "<|>"),
        ("<$ARGUMENTS|$0|$ARGUMENTS[0]>", "", "<||>"),
        ("<$ARGUMENTS>", "  ", "<>"),
        ("$0 $1", "$1 $ARGUMENTS", "$1 $ARGUMENTS"),
        ("$ARGUMENTS", r"\1 \g<0> $0", r"\1 \g<0> $0"),
        (" $0 \n $1 ", "", ""),
        ("$0$1, $1. ($0) $0.xlsx file$1 REPORT$1", "a b", "ab, b. (a) a.xlsx fileb REPORTb"),
        ("$ARGUMENTS[10] B$ARGUMENTS[1].00", "0 1 2 3 4 5 6 7 8 9 ten", "ten B1.00"),
        (f"<$ARGUMENTS[{'9' * 5000}]>", "a", "<>"),
        ("分析$0的数据", "销售", "分析销售的数据"),
    ],
)
def test_substitution(body, text, expected):
    assert has_placeholder(body)
    assert substitute_arguments(body, text) == expected


@pytest.mark.parametrize(
    "body",
    [
        *("$A$1", "B$2", "=SUM($A$1:AB$9)", "Data!XFD$3", "$a$1"),
        *("$5.00", "$1,000", "$500", "$10", r"\$1", r"\$ARGUMENTS", "  plain\n", "$ and $x", "$٣"),
    ],
)
def test_references_amounts_and_escapes_stay_text(body):
    assert not has_placeholder(body)
    assert substitute_arguments(body, "a b c d e f g h i j k") == body


@given(st.text().filter(lambda body: "$" not in body and body.strip()), tricky)
def test_a_body_without_placeholders_is_unchanged(body, text):
    assert substitute_arguments(body, text) == body


@given(tricky, st.lists(st.integers(0, 12)))
def test_inserted_text_is_never_expanded(text, indexes):
    arguments = split_arguments(text) + [""] * 13
    body = "".join(f"<${index}>" if index < 10 else f"<$ARGUMENTS[{index}]>" for index in indexes)
    expected = "".join(f"<{arguments[index]}>" for index in indexes)
    assert substitute_arguments(f"{body}<$ARGUMENTS>", text) == f"{expected}<{text if text.strip() else ''}>"


@given(st.from_regex(r"\$?[A-Z]{1,3}\$[1-9][0-9]{0,5}|\$[0-9]{1,3}[.,][0-9]{1,3}", fullmatch=True), tricky)
def test_any_reference_or_amount_survives(token, text):
    assert substitute_arguments(f"see {token} now", text) == f"see {token} now"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *(("k=5", 5), ("k=1.5", 1.5), ("k=true", True), ("k=null", None), ('k={"a": [1]}', {"a": [1]})),
        *(("k=EUR", "EUR"), ("k=007", "007"), ("k=a=b", "a=b"), ("k=", ""), ("k=NaN", "NaN")),
        ("k=1e999", "1e999"),
    ],
)
def test_overrides_are_json_or_else_text(text, value):
    assert parse_override(text) == ("k", value)


@pytest.mark.parametrize("text", ["top", "=5"])
def test_an_override_needs_a_key_and_a_value(text):
    with pytest.raises(UserError, match="key=value"):
        parse_override(text)
