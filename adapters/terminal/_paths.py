"""Finding local files among a message's words. No other adapter turns a path into an attachment."""

import os
from collections.abc import Sequence
from pathlib import Path

_LONGEST_PATH_WORDS = 12


def paths_among(words: Sequence[str], leading_only: bool = False) -> list[Path]:
    """A path may have spaces and no quotes. A bare word with no dot or slash is never a file."""
    paths, index = [], 0
    while index < len(words):
        found = _path_at(words[index : index + _LONGEST_PATH_WORDS])
        if found:
            paths.append(found[0])
        elif leading_only and "=" not in words[index]:
            break
        index += found[1] if found else 1
    return paths


def _path_at(words: Sequence[str]) -> tuple[Path, int] | None:
    for count in range(len(words), 0, -1):
        text = os.path.expanduser(" ".join(words[:count]).rstrip(",;:?!."))
        if ("." in text or os.sep in text) and os.path.isfile(text):
            return Path(text), count
    return None
