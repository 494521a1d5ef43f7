"""Every file format that the program knows: by name before a file is fetched, and by content after."""

import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)
_HEAD_BYTES = 1024
_ZIP_SIGNATURES = (b"PK\3\4", b"PK\5\6")
_COMPOUND_FILE = rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1|\x09[\0\2\4\x08][\4\6\x08\x10]\0"


@dataclass(frozen=True)
class Format:
    what: str
    """As in “sales.xlsx is a Word document”."""
    role: Literal["spreadsheet", "document", "archive", ""] = ""
    """A document may hold tables, and an archive files. One with no role can't be read."""
    suffixes: tuple[str, ...] = ()
    signature: bytes = b""
    """A pattern for its first bytes."""
    folder: str = ""
    """How a member's name starts, if it is zipped."""
    has_sheets: bool = False


XLSX = Format("an Excel workbook", "spreadsheet", (".xlsx", ".xlsm", ".xltx", ".xltm"), has_sheets=True)
XLSB = Format("a binary Excel workbook", "spreadsheet", (".xlsb",), has_sheets=True)
XLS = Format("an old Excel workbook", "spreadsheet", (".xls",), _COMPOUND_FILE, has_sheets=True)
ODS = Format("an OpenDocument spreadsheet", "spreadsheet", (".ods",), has_sheets=True)
TEXT = Format("a text file", "spreadsheet", (".csv", ".tsv"))
PARQUET = Format("a Parquet file", "spreadsheet", (".parquet",), rb"PAR1\x15")
# Some banks put a mail or print header before the signature.
PDF = Format("a PDF", "document", (".pdf",), rb"\s*%PDF-|.*%PDF-\d\.\d\s*[\r\n]", has_sheets=True)
ZIP = Format("a zip archive", "archive", (".zip",))
# These are read, but their names promise no table.
JSON = Format("a JSON file", "document")
MARKUP = Format("a web page or XML file", "document")
EMPTY, DAMAGED, LOCKED = Format("empty"), Format("damaged"), Format("encrypted")
_WORD = Format("a Word document", folder="word/")
_SLIDES = Format("a PowerPoint presentation", folder="ppt/")

FORMATS = (
    *(XLSX, XLSB, XLS, ODS, TEXT, PARQUET, PDF, ZIP, JSON, MARKUP, _WORD, _SLIDES),
    Format("an Apple iWork document", folder="Index/"),
    Format("an OpenDocument text or presentation", folder="content.xml"),
    Format(
        "an image",
        signature=rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|....ftyp(hei|mif|avi)",
    ),
    Format(
        "a sound or video file", signature=rb"....ftyp|OggS\0|ID3[\2-\4]|RIFF....(WAVE|AVI )|\x1aE\xdf\xa3"
    ),
    Format(
        "a compressed archive", signature=rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd"
    ),
    Format("a program", signature=rb"\x7fELF|MZ[\x90P]\0"),
    Format("a database", signature=rb"SQLite format 3|....Standard (Jet|ACE)"),
    Format("a text document", signature=rb"\{\\rtf"),
)
_BY_SUFFIX = {suffix: each for each in FORMATS for suffix in each.suffixes}


def format_named(name: str) -> Format | None:
    stem, dot, suffix = name.lower().rpartition(".")
    return _BY_SUFFIX.get(dot + suffix) if stem else None


def is_spreadsheet(name: str) -> bool:
    """By name alone, and without the PDFs and zips, many of which hold no table."""
    return (found := format_named(name)) is not None and found.role == "spreadsheet"


def sniff(source: Path) -> Format:
    """Only for a child, as it opens zips. Any text is TEXT: `text_format` tells more once it is decoded."""
    with source.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
    if not head:
        return EMPTY
    if head.startswith(_ZIP_SIGNATURES):
        try:
            with zipfile.ZipFile(source) as package:
                return _zipped_format(package)
        except ZIP_FAULTS:
            return DAMAGED
    found = next((f for f in FORMATS if f.signature and re.match(f.signature, head, re.DOTALL)), TEXT)
    return _compound_format(source.read_bytes()) if found is XLS else found


def text_format(start: str) -> Format:
    start = start.lstrip("\ufeff \t\r\n")
    if re.match(r"<(\?xml|!doctype|!--|[\w:]+[\s>])|MIME-Version:", start, re.IGNORECASE):
        return MARKUP
    return JSON if re.match(r'\[\s*[\[{\]]|\{\s*"', start) else TEXT


def _zipped_format(package: zipfile.ZipFile) -> Format:
    if any(member.flag_bits & 1 for member in package.infolist()):
        return LOCKED
    names = [name.replace("\\", "/") for name in package.namelist()]
    if any(name.lower().endswith("workbook.bin") for name in names):
        return XLSB
    if any(re.search(r"workbook\d*\.xml$", name.lower()) for name in names):
        return XLSX
    if "content.xml" in names and _is_open_spreadsheet(package):
        return ODS
    if any(name.startswith("xl/") for name in names):
        return DAMAGED
    return next((f for f in FORMATS if f.folder and any(name.startswith(f.folder) for name in names)), ZIP)


def _is_open_spreadsheet(package: zipfile.ZipFile) -> bool:
    """An OpenDocument file names its kind in up to three places, and programs leave some out."""

    def start_of(name: str) -> bytes:
        with package.open(name) as member:
            return member.read(2**22)

    for name in {"mimetype", "META-INF/manifest.xml"}.intersection(package.namelist()):
        if kind := re.search(rb'^[\w/.]*opendocument\.\w+|<[^<>]*full-path="/"[^<>]*>', start_of(name)):
            return b"spreadsheet" in kind[0]
    return bool(re.search(rb":body>\s*<\w+:spreadsheet", start_of("content.xml")))


def _compound_format(content: bytes) -> Format:
    """The container of old Office files, and of new ones that have a password."""

    def has_stream(name: str) -> bool:
        return (name + "\0").encode("utf-16-le") in content

    if has_stream("EncryptedPackage"):
        return LOCKED
    others = {"WordDocument": _WORD, "PowerPoint Document": _SLIDES}
    return XLS if has_stream("Workbook") else next((others[s] for s in others if has_stream(s)), XLS)
