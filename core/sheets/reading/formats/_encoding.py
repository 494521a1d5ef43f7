"""Works out a text file's encoding, and rewrites it as UTF-8 with one kind of line end."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path

from core.sheets._model import Note

_CHUNK = 2**20
_SAMPLE_BYTES = 2**16
_CONVINCING = 0.7
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# The byte ranges of each encoding's everyday characters. Text in another encoding may decode
# without an error, but then it is full of rare ones.
_EVERYDAY = {
    "gb18030": ((0xA1A1, 0xA3FE), (0xB0A1, 0xD7FE)),
    "cp950": ((0xA140, 0xC67E),),
    "cp932": ((0x8140, 0x8396), (0x889F, 0x9872)),
    "cp949": ((0xB0A1, 0xC8FE),),
}
_WESTERN = set("àáâãäåæçèéêëìíîïñòóôõöøùúûüßœšžÀÁÂÃÄÅÆÇÈÉÊÍÎÑÓÔÕÖØÚÜŠ€£¥©®°±²µ·«»ºª¿¡§½×–—‘’“”„…•™\xa0")
_NAMES = {
    "cp1252": "Windows-1252",
    "gb18030": "GBK",
    "cp950": "Big5",
    "cp932": "Shift-JIS",
    "cp949": "EUC-KR",
}
_CONTROLS = re.compile(r"[\x01-\x08\x0e-\x19\x1c]")


@dataclass(frozen=True)
class Text:
    path: Path
    start: str
    notes: tuple[Note, ...]
    regular: bool  # no blank lines between rows and no ="007" cells, so the engine can read it as it is


def to_utf8(source: Path, folder: Path) -> Text | None:
    """None if the file isn't text."""
    encoding = detect_encoding(source)
    decoder = codecs.getincrementaldecoder(encoding)(
        "slashsheet-western" if encoding == "utf-8" else "replace"
    )
    path, start, held, regular = folder / "text", "", "", True
    with source.open("rb") as stream, path.open("wb") as out:
        while chunk := stream.read(_CHUNK):
            text = held + decoder.decode(chunk)
            # Line ends wait for the next chunk: a pair may be split, and those that end the file are dropped.
            body = text.rstrip("\r\n\x1a")
            held = text[len(body) :]
            if not start:
                body = body.lstrip("\ufeff")
                if len(_CONTROLS.findall(body[:_SAMPLE_BYTES])) * 50 > len(body[:_SAMPLE_BYTES]):
                    return None
            if "\r" in body:
                body = body.replace("\r\n", "\n")
            if "\r" in body:  # a doubled one, or an old Mac's
                body = body.replace("\r\n", "\n").replace("\r", "\n")
            body = body.replace("\0", "")
            start = start or body[:_SAMPLE_BYTES]
            regular = regular and "\n\n" not in body and not ("=" in body and '="' in body)
            out.write(body.encode(errors="replace"))
        out.write(decoder.decode(b"", final=True).encode() + b"\n")
    message = f"Read as {_NAMES.get(encoding, encoding)} text. If letters look wrong, save it as UTF-8."
    return Text(path, start, () if encoding.startswith("utf") else (Note("encoding", message),), regular)


def _as_western(error: UnicodeError) -> tuple[str, int]:
    """For the odd Windows-1252 byte pasted into a UTF-8 file."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("slashsheet-western", _as_western)


def detect_encoding(source: Path) -> str:
    with source.open("rb") as stream:
        start = stream.read(_SAMPLE_BYTES)
        for bom, encoding in _BOMS:
            if start.startswith(bom):
                return encoding
        even, odd = start[::2].count(0), start[1::2].count(0)
        if max(even, odd) > max(len(start) / 50, 4 * min(even, odd)):
            return "utf-16-be" if even > odd else "utf-16-le"
        stream.seek(0)
        sample = b""
        while len(sample) < _SAMPLE_BYTES and (chunk := stream.read(_CHUNK) + stream.readline(_CHUNK)):
            if not chunk.isascii():
                sample += b"\n".join(line for line in chunk.splitlines() if not line.isascii()) + b"\n"
    if len(sample) > _SAMPLE_BYTES:
        sample = sample[: max(sample.rfind(b"\n", 0, _SAMPLE_BYTES), _SAMPLE_BYTES // 2)]
    decoded = sample.decode(errors="replace")
    broken = decoded.count("\ufffd")
    if start.startswith(codecs.BOM_UTF8) or broken * 3 <= sum(not c.isascii() for c in decoded) - broken:
        return "utf-8"
    return _legacy_encoding(sample)


def _legacy_encoding(sample: bytes) -> str:
    scores = {"cp1252": _western_share(sample)} | {name: _everyday_share(sample, name) for name in _EVERYDAY}
    best = max(scores, key=scores.__getitem__)
    # Korean bytes are all everyday Chinese too, but a long Chinese text is never all Korean.
    if best == "gb18030" and scores["cp949"] == 1 and len({b for b in sample if b > 127}) > 25:
        return "cp949"
    if scores[best] >= _CONVINCING:
        return best
    from charset_normalizer import from_bytes

    usual = [
        *_EVERYDAY,
        "euc_jp",
        "cp874",
        "mac_roman",
        "cp850",
        *(f"cp{page}" for page in range(1250, 1258)),
    ]
    guess = from_bytes(sample, cp_isolation=usual).best()
    return guess.encoding if guess else best


def _western_share(sample: bytes) -> float:
    """Accented letters come in ones and twos."""
    runs = re.findall(r"[^\0-\x7f]+", sample.decode("cp1252", "replace"))
    likely = sum(len(run) for run in runs if len(run) <= 2 and _WESTERN.issuperset(run))
    return likely / max(1, sum(map(len, runs)))


def _everyday_share(sample: bytes, encoding: str) -> float:
    characters = [c for c in sample.decode(encoding, "replace") if not c.isascii()]
    codes = [int.from_bytes(character.encode(encoding, "ignore")) for character in characters]
    lowest_trail = 0xA1 if encoding in ("gb18030", "cp949") else 0x40
    everyday = sum(
        code & 0xFF >= lowest_trail and any(low <= code <= high for low, high in _EVERYDAY[encoding])
        for code in codes
    )
    return (everyday - 2 * characters.count("\ufffd")) / max(1, len(characters))
