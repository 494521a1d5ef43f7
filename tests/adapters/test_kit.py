import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.kit import Pacer, Quota, once, shorten, split_text, utf16_length
from adapters.kit.testing import FakeNotes


def test_a_burst_goes_at_once_and_the_rest_are_spaced():
    now = [100.0]
    pacer = Pacer(1.0, burst=3, clock=lambda: now[0])
    assert [pacer.reserve("a") for _ in range(5)] == [0, 0, 0, 1, 2]
    assert pacer.reserve("b") == 0
    now[0] += 60
    assert [pacer.reserve("a") for _ in range(4)] == [0, 0, 0, 1]


def test_a_hold_delays_only_its_key():
    pacer = Pacer(1.0, burst=3, clock=lambda: 100.0)
    pacer.hold("a", 7)
    assert (pacer.delay("a"), pacer.delay("b")) == (7, 0)


def test_text_breaks_at_lines_then_spaces_then_anywhere():
    assert split_text("one two\nthree four", 13) == ["one two", "three four"]
    assert split_text("one two three", 8) == ["one two", "three"]
    assert split_text("abcdefgh", 3) == ["abc", "def", "gh"]
    assert split_text("", 3) == []


@settings(max_examples=60)
@given(
    st.text("ab \n<😀", max_size=80),
    st.integers(5, 20),
    st.sampled_from([len, utf16_length, lambda text: len(html.escape(text))]),
)
def test_pieces_fit_and_lose_nothing(text, limit, size):
    pieces = split_text(text, limit, size)
    assert all(0 < size(piece) <= limit for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


def test_a_shortened_label_shows_the_cut():
    assert shorten("short", 5) == "short"
    assert shorten("😀😀😀😀", 6, utf16_length) == "😀😀…"


async def test_only_a_successful_action_is_recorded():
    receipts, results = FakeNotes(), [OSError(), "", "again"]

    async def action():
        if isinstance(result := results.pop(0), Exception):
            raise result
        return result

    with pytest.raises(OSError):
        await once(receipts, "part", action)
    assert [await once(receipts, "part", action) for _ in range(2)] == ["", ""]


def test_a_quota_is_spent_at_once_and_comes_back_as_calls_age():
    now = 0.0
    quota = Quota(3, 60, lambda: now)
    for now in (0.0, 10.0, 20.0):  # noqa: B007
        assert quota.delay("a") == 0
        quota.take("a")
    assert (quota.spare("a"), quota.delay("a"), quota.spare("b")) == (0, 40, 3)
    now = 71.0
    assert (quota.spare("a"), quota.delay("a")) == (2, 0)
