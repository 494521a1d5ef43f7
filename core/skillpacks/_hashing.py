"""A skill's content hash, the same whether it came as a folder, a zip or a repository."""

import hashlib
import os
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from core.skillpacks._discovery import LITTER

HASH_PREFIX = "sha256:"


def hash_files(folder: Path) -> dict[str, str]:
    hashes = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = set(folders) - LITTER
        for name in {*files, *folders} - LITTER:
            path = Path(parent, name)
            key = unicodedata.normalize("NFC", path.relative_to(folder).as_posix())
            if path.is_symlink():
                hashes[key] = "link"
            elif path.is_file():
                with path.open("rb") as file:
                    hashes[key] = hashlib.file_digest(file, "sha256").hexdigest()
    return dict(sorted(hashes.items()))


def content_hash(hashes: Mapping[str, str]) -> str:
    listing = "".join(f"{digest}  {name}\n" for name, digest in sorted(hashes.items()))
    return HASH_PREFIX + hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()


def differences(recorded: Mapping[str, str], found: Mapping[str, str]) -> list[str]:
    return [
        f"{name} was {'added' if name not in recorded else 'removed' if name not in found else 'changed'}"
        for name in sorted({*recorded, *found})
        if recorded.get(name) != found.get(name)
    ]
