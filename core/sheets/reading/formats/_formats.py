"""Tells a file's format from its content, and says why when it isn't one that can be read."""

import re
import zipfile
import zlib
from pathlib import Path

from core.errors import UserError
from core.sheets.reading.cells._stage import Grid, Stage
from core.sheets.reading.cells._wording import size
from core.sheets.reading.formats._delimited import load_delimited
from core.sheets.reading.formats._encoding import to_utf8
from core.sheets.reading.formats._records import load_json, load_parquet, unwrapped
from core.sheets.reading.formats._workbooks import damaged, load_ods, load_xls, load_xlsb, load_xlsx, locked

_SEND = "Send an Excel, OpenDocument or CSV file."
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_OTHER_FILES = (
    (rb"\s*%PDF-", "a PDF"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|....ftyp(hei|mif|avi)", "an image"),
    (rb"....ftyp|OggS\0|ID3[\2-\4]|RIFF....(WAVE|AVI )|\x1aE\xdf\xa3", "a sound or video file"),
    (rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd", "a compressed archive"),
    (rb"\x7fELF|MZ[\x90P]\0", "a program"),
    (rb"SQLite format 3|....Standard (Jet|ACE)", "a database"),
    (rb"\{\\rtf", "a text document"),
)
_OTHER_PACKAGES = (
    ("word/", "a Word document"),
    ("ppt/", "a PowerPoint presentation"),
    ("Index/", "an Apple iWork document"),
    ("content.xml", "an OpenDocument text or presentation"),
)


def load_sheets(stage: Stage, source: Path, encoding: str) -> list[Grid]:
    length = source.stat().st_size
    if not length:
        raise UserError(f"{stage.name} is empty (0 bytes). Save it again and resend it.")
    if length > stage.limits.max_file_bytes:
        raise UserError(
            f"{stage.name} is too large: {size(length)}, and the limit is "
            f"{size(stage.limits.max_file_bytes)}. Send a part of it."
        )
    with source.open("rb") as stream:
        start = stream.read(64)
    if start.startswith((b"PK\3\4", b"PK\5\6")):
        return _load_package(stage, source)
    if start.startswith(_COMPOUND_FILE) or re.match(rb"\x09[\0\2\4\x08][\4\6\x08\x10]\0", start):
        return _load_compound(stage, source, encoding)
    if start.startswith(b"PAR1\x15"):
        return [load_parquet(stage, source)]
    for signature, what in _OTHER_FILES:
        if re.match(signature, start, re.DOTALL):
            raise _not_a_spreadsheet(stage, what)
    return _load_text(stage, source, encoding)


def _not_a_spreadsheet(stage: Stage, what: str) -> UserError:
    return UserError(f"{stage.name} is {what}, not a spreadsheet. {_SEND}")


def _load_package(stage: Stage, source: Path) -> list[Grid]:
    try:
        with zipfile.ZipFile(source) as package:
            names = package.namelist()
            unpacked = sum(member.file_size for member in package.infolist())
            if unpacked > stage.limits.max_unpacked_bytes:
                raise UserError(
                    f"{stage.name} is too large: it unpacks to {size(unpacked)}, and the limit is "
                    f"{size(stage.limits.max_unpacked_bytes)}. Send a part of it."
                )
            if any(member.flag_bits & 1 for member in package.infolist()):
                raise locked(stage)
            if any(name.lower().endswith("workbook.bin") for name in names):
                return load_xlsb(stage, source, package)
            if any(re.search(r"workbook\d*\.xml$", name.lower()) for name in names):
                return load_xlsx(stage, source, package)
            if "content.xml" in names and _is_spreadsheet(package):
                return load_ods(stage, package)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise damaged(stage) from error
    if any(name.startswith("xl/") for name in names):
        raise damaged(stage)
    for prefix, what in _OTHER_PACKAGES:
        if any(name.startswith(prefix) for name in names):
            raise _not_a_spreadsheet(stage, what)
    raise UserError(f"{stage.name} is a zip archive, not a spreadsheet. Unzip it and send the files inside.")


def _is_spreadsheet(package: zipfile.ZipFile) -> bool:
    """An OpenDocument file names its kind in up to three places, and programs leave some out."""
    for name in {"mimetype", "META-INF/manifest.xml"}.intersection(package.namelist()):
        if kind := re.search(rb'^[\w/.]*opendocument\.\w+|<[^<>]*full-path="/"[^<>]*>', package.read(name)):
            return b"spreadsheet" in kind[0]
    with package.open("content.xml") as content:
        return bool(re.search(rb":body>\s*<\w+:spreadsheet", content.read(2**22)))


def _load_compound(stage: Stage, source: Path, encoding: str) -> list[Grid]:
    """The container of old Office files, and of new ones that have a password."""
    content = source.read_bytes()

    def has_stream(name: str) -> bool:
        return (name + "\0").encode("utf-16-le") in content

    if has_stream("EncryptedPackage"):
        raise locked(stage)
    for stream, what in (("WordDocument", "a Word document"), ("PowerPoint Document", "a presentation")):
        if has_stream(stream) and not has_stream("Workbook"):
            raise _not_a_spreadsheet(stage, what)
    return load_xls(stage, source, content, encoding)


def _load_text(stage: Stage, source: Path, encoding: str) -> list[Grid]:
    text = to_utf8(source, stage.folder, encoding)
    if text is None:
        raise UserError(
            f"{stage.name} is not a spreadsheet, or is damaged: it holds unreadable data. {_SEND}"
        )
    start = text.start.lstrip()
    if re.match(r"<(\?xml|!doctype|!--|[\w:]+[\s>])|MIME-Version:", start, re.IGNORECASE):
        from core.sheets.reading.formats._markup import load_markup  # lxml is slow to import

        if grids := load_markup(stage, text.path):
            grids[0].facts.notes += text.notes
            return grids
        raise _not_a_spreadsheet(stage, "a web page or XML file with no table")
    is_json = re.match(r'\[\s*[\[{\]]|\{\s*"', unwrapped(start))
    grid = load_json(stage, text.path) if is_json else load_delimited(stage, text)
    grid.facts.notes += text.notes
    return [grid]
