"""Rewrites a text file as UTF-8 with one kind of line end."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path

import chardetng_py

from core.sheets._model import Note

_CHUNK = 2**20
_SAMPLE_BYTES = 2**16
_SIGNATURES = (
    (rb"\xef\xbb\xbf", "utf-8"),
    (rb"\xff\xfe\0\0", "utf-32-le"),
    (rb"\0\0\xfe\xff", "utf-32-be"),
    (rb"\xff\xfe|[^\0]\0[^\0]\0", "utf-16-le"),
    (rb"\xfe\xff|\0[^\0]\0[^\0]", "utf-16-be"),
)
# The detector uses the web's names, and by these the web means what Windows writes.
_CODECS = {"Shift_JIS": "cp932", "EUC-KR": "cp949", "Big5": "cp950"}
_NAMES = {codec: name for name, codec in _CODECS.items()} | {"gb18030": "GBK"}
# The detector takes a lone £ for Poland's Ł, which is never without a letter or a full stop beside it.
_POUND = re.compile(rb"(?<![A-Za-z])\xa3(?=[^A-Za-z.]|(?i:[mk]|bn)\b|$)")
# These search faster than `in` does.
_LONE_RETURN, _BLANK_LINE = re.compile(r"\r[^\n]"), re.compile(r"\n\n")
_CONTROLS = re.compile(r"[\x01-\x08\x0e-\x19\x1c]")


@dataclass(frozen=True)
class Text:
    path: Path
    start: str
    notes: tuple[Note, ...]
    regular: bool  # no blank lines between rows and no ="007" cells, so the engine can read it as it is


def guess_encoding(sample: bytes) -> str:
    rest, pounds = _POUND.subn(b"", sample)
    if pounds and rest.translate(None, "€\xa0".encode("cp1252")).isascii():
        return "cp1252"
    name = chardetng_py.detect(sample, allow_utf8=True)
    return codecs.lookup(_CODECS.get(name, name)).name


def encoding_of(source: Path, given: str = "") -> str:
    """A signature is a fact, so it outranks the `given` encoding."""
    with source.open("rb") as stream:
        start = stream.read(4)
        if known := next((name for signature, name in _SIGNATURES if re.match(signature, start)), given):
            return known
        stream.seek(0)
        lines, size = list[bytes](), 0  # only those beyond ASCII, as the detector takes a second for 10 MB
        while size < _SAMPLE_BYTES and (chunk := stream.read(_SAMPLE_BYTES) + stream.readline(_CHUNK)):
            telling = [] if chunk.isascii() else [line for line in chunk.splitlines() if not line.isascii()]
            lines, size = lines + telling, size + sum(map(len, telling))
    return guess_encoding(b"\n".join(lines))


def encoding_note(encoding: str, lost: bool = False) -> Note:
    name = _NAMES.get(encoding) or re.sub(r"CP(?=125|874)", "Windows-", encoding.upper())
    other = "cp1250" if encoding == "cp1252" else "cp1252"
    if lost:
        message = f"Some letters aren't {name} text, and show as �. Try another, as in encoding={other}."
        return Note("encoding", message, severity="warning")
    return Note("encoding", f"Read as {name} text. If letters look wrong, try another: encoding={other}.")


def to_utf8(source: Path, folder: Path, given: str) -> Text | None:
    """None if the file isn't text."""
    encoding = encoding_of(source, given)
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    path, start, held, regular, lost = folder / "text", "", "", True, False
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
            if "\r" in body and _LONE_RETURN.search(body):  # a doubled one, or an old Mac's
                body = body.replace("\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
            body = body.replace("\r", "")
            body = body.replace("\0", "")
            start = start or body[:_SAMPLE_BYTES]
            regular = regular and not _BLANK_LINE.search(body) and not ("=" in body and '="' in body)
            lost = lost or ("\ufffd" in body and "\ufffd".encode() not in chunk)
            out.write(body.encode(errors="replace"))
        out.write(decoder.decode(b"", final=True).encode() + b"\n")
    notes = (encoding_note(encoding, lost),) if lost or not encoding.startswith("utf") else ()
    return Text(path, start, notes, regular)
