"""Small pieces of the sentences that people read."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], last: str = "and", most: int = 12, count: int = 0) -> str:
    """`a, b and c`, cut short after `most`. `count` is how many there are, if `items` are only the first."""
    shown = list(items[:most])
    if more := max(count, len(items)) - len(shown):
        return " and ".join(filter(None, [", ".join(shown), f"{more:,} more"]))
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def first_few(items: Sequence[str], count: int = 0, most: int = 3) -> str:
    """Examples, where the whole list would be too much."""
    return listed(items, most=most, count=count)


def short(text: str, most: int = 36) -> str:
    """On one line, and cut after a word where that loses little."""
    text = " ".join(text.split())
    if len(text) <= most:
        return text
    cut = text[: most - 1]
    return (cut.rpartition(" ")[0] if " " in cut[most // 2 :] else cut).rstrip(" ,(-") + "…"
