"""Sizes and shortens the text on a chart image."""

from unicodedata import east_asian_width

FONT_SIZE = 11
INK = "#1F2933"
MUTED = "#5F6B78"
_INCHES_PER_EM = FONT_SIZE / 72
_NARROW = frozenset(" .,:;'!|()-/ijlftrI")


def _ems(character: str) -> float:
    if east_asian_width(character) in "WF" or character in "mwMW%…":
        return 1.0
    return 0.36 if character in _NARROW else 0.7 if character.isupper() else 0.63


def text_inches(text: str) -> float:
    return sum(map(_ems, text)) * _INCHES_PER_EM


def shorten(text: str, inches: float) -> str:
    """One line that fits. The middle goes, since long labels often differ only at their ends."""
    text = " ".join(text.split())
    if text_inches(text) <= inches:
        return text
    keep = max(2, int(len(text) * inches / text_inches(text)) - 2)
    tail = max(1, keep // 3)
    return f"{text[: keep - tail].rstrip()}…{text[-tail:].lstrip()}"


def two_lines(text: str, inches: float) -> list[str]:
    """Or one, if that is enough."""
    words = text.split()
    fitting = sum(text_inches(" ".join(words[: end + 1])) <= inches for end in range(len(words)))
    lines = " ".join(words[:fitting]), " ".join(words[fitting:])
    return [shorten(line, inches) for line in lines if line]
