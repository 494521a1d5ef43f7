"""CSV and its kin. Every cell is loaded as text; columns get their types later."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

import duckdb

from core.sheets._model import Note
from core.sheets.language import spell_number
from core.sheets.reading.cells._sheet import Facts
from core.sheets.reading.cells._stage import MAX_LINE_BYTES, Grid, Stage, scan_csv
from core.sheets.reading.cells._wording import row_numbers
from core.sheets.reading.formats._encoding import Text

_DELIMITERS = "\t;|,"  # on a tie, the one least likely to be part of a value
_RARE_DELIMITERS = "~^¦；，"
_NO_DELIMITER = "\x1f"
_SAMPLE_RECORDS = 200
_BATCH_RECORDS = 2000
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_ONE_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')
_YEAR = re.compile(r"(?:19|20)\d\d")
_FENCE = r"^ *(?:```|~~~(?=\w*$))(?:\w* *$)?"
_RULE = r"[ |+:]*(?:--|:-|-:|[─-╿](?<!│))(?:[-─-╿ |+:]|[,;\t]-)*+"
# At the top only: further down, such a line is likelier inside a quoted cell.
_DRAWN = re.compile(rf'\A(?:[^"\n]*\n){{0,8}}?(?:{_FENCE}|(?=.*[|+┬,;\t]){_RULE}$)', re.MULTILINE)
_SINGLY_QUOTED = re.compile(r"'[^'\n]*'(?:[,;\t]'[^'\n]*')+[,;\t]?\n")
_KEPT_AS_TEXT = re.compile(r'="(.*)"')


def load_delimited(stage: Stage, text: Text) -> Grid:
    csv.field_size_limit(MAX_LINE_BYTES // 4)
    if _DRAWN.search(text.start):
        text = _rewritten(stage, text, partial(_undrawn, piped=bool(re.search("(?m)^ *[|│]", text.start))))
    if _SINGLY_QUOTED.match(text.start):
        text = _rewritten(stage, text, _doubly_quoted)
    declared = _DECLARED.match(text.start)
    # As in Excel, a sep= line isn't a row.
    sample = text.start[declared.end() if declared else 0 :].split("\n")[: _SAMPLE_RECORDS * 2]
    if not declared and is_wrapped(sample):
        return load_delimited(stage, _rewritten(stage, text, _unquoted))
    delimiter = declared[1] if declared else find_delimiter(sample)
    spaced = any(f'{delimiter} "' in line for line in sample)
    facts = Facts(delimiter=delimiter)
    opening = list(_records(sample, delimiter, spaced, []))
    width, short = max(map(len, opening), default=0), _is_header_short(opening)
    row_names = short and _has_row_names(sample, opening, delimiter)
    if short:
        outcome = (
            "I took the first column to be row names" if row_names else "Names may be one column too far left"
        )
        message = f"The header has one cell fewer than the rows. {outcome}."
        facts.notes.append(Note("short_header", message, severity="info" if row_names else "warning"))
    if text.regular and width > 1 and not (declared or spaced or row_names or text.start.startswith("\n")):
        try:
            return stage.admit(_load(stage, text.path, width, facts, delimiter))
        except (duckdb.InvalidInputException, duckdb.NotImplementedException):
            pass  # a longer row further down, or a stray quote: Python's parser copes with both
    path, repaired = stage.folder / "rows", list[int]()
    with text.path.open(encoding="utf-8", newline="\n") as lines:
        records = _records(islice(lines, bool(declared), None), delimiter, spaced, repaired)
        if row_names:
            records = chain([["", *next(records)]], records)
        width = _write_evenly(stage, records, path)
    if repaired:
        message = f"A quotation mark isn't closed in {row_numbers(repaired)}. Check the values there."
        facts.notes.append(Note("quotes", message, count=len(repaired), severity="warning"))
    return stage.admit(_load(stage, path, width, facts, ","))


def _is_header_short(records: list[list[str]]) -> bool:
    """Whether the first line is words, right above rows of data that all fill one more cell."""
    if len(records) < 3:
        return False
    header, *rows = records[:-1]  # the sample may end in mid-row
    if len(header) < 2 or not all(header) or any(map(spell_number, header)):
        return False
    figures = any(spell_number(cell) and not _YEAR.fullmatch(cell) for cell in rows[0])
    return figures and all(len(row) == len(header) + 1 and row[-1] for row in rows)


def _has_row_names(sample: list[str], records: list[list[str]], delimiter: str) -> bool:
    """R writes a name before each row, and no header for it. It quotes all text, or else none."""
    rows = records[1:-1]
    if len({row[0] for row in rows}) < len(rows):
        return False
    if sample[0].startswith('"') and sample[1].startswith('"'):
        return sample[1].count('"') < 2 * len(rows[0])
    return delimiter == "\t" and not spell_number(rows[0][0]) and all(map(spell_number, rows[0][1:]))


def is_wrapped(sample: list[str]) -> bool:
    """Excel, expecting another delimiter, opens a CSV as one column, and saves each line in quotes."""
    lines = [line for line in sample[:-1] if line]
    if len(lines) < 2 or not all(_ONE_QUOTED_CELL.fullmatch(line) for line in lines):
        return False
    return bool(even_delimiter([_unquoted(line) for line in lines]))


def even_delimiter(lines: list[str]) -> str:
    """The one that parts every line into the same three or more cells, or nothing."""
    delimiter = find_delimiter(lines)
    widths = {len(record) for record in _records(lines, delimiter, False, [])}
    return delimiter if len(widths) == 1 and min(widths) > 2 else ""


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"') if _ONE_QUOTED_CELL.fullmatch(line) else line


def _doubly_quoted(line: str) -> str:
    cell = r"(?<![^,;\t])'(.*?)'(?![^,;\t])"
    return re.sub(cell, lambda match: '"' + match[1].replace('"', '""').replace("''", "'") + '"', line)


def _undrawn(line: str, piped: bool) -> str:
    """A line without Markdown's or a terminal's drawing. A rule leaves a blank line, for the numbering."""
    line = re.sub(rf"{_FENCE}|```\s*$", "", line)
    if re.fullmatch(_RULE, line):
        return ""
    if not piped:
        return line.replace("│", "|")
    cells = re.split(r"(?<!\\)[|│]", re.sub(r"^\s*[|│]|(?<!\\)[|│]\s*$", "", line))
    plain = (re.sub(r"^(\*\*|`)(.+)\1$", r"\2", cell.strip()).replace("\\|", "|") for cell in cells)
    return "|".join(
        '"' + cell.replace('"', '""') + '"' if re.search('["|]', cell) else cell for cell in plain
    )


def _rewritten(stage: Stage, text: Text, rewrite: Callable[[str], str]) -> Text:
    path = stage.folder / stage.new_name()
    with text.path.open(encoding="utf-8") as lines, path.open("w", encoding="utf-8", newline="") as out:
        out.writelines(rewrite(line.rstrip("\n")) + "\n" for line in lines)
    start = "\n".join(map(rewrite, text.start.split("\n")))
    return replace(text, path=path, start=start, regular=False)


def _load(stage: Stage, path: Path, width: int, facts: Facts, delimiter: str) -> Grid:
    name, fields = stage.new_name(), [f"t{index}" for index in range(width)]
    for padding in ("", ", null_padding=true", ", null_padding=true, parallel=false"):
        try:
            scan = scan_csv(path, fields, delimiter, r"\n", padding)
            stage.db.execute(f"CREATE TABLE {name} AS FROM {scan}")
            break
        except duckdb.Error:
            if "parallel" in padding:
                raise
    return Grid(f"(SELECT rowid + 1 AS r, * FROM {name})", tuple(fields), facts)


def _write_evenly(stage: Stage, records: Iterator[list[str]], path: Path) -> int:
    """Writes plain CSV with a line for every row, blank ones too, and returns its width."""
    width, cells = 2, 0
    with path.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out, lineterminator="\n")
        while batch := list(islice(records, _BATCH_RECORDS)):
            width = max(width, *map(len, batch))
            cells += sum(len(record) - record.count("") for record in batch)
            stage.check_room(cells)
            writer.writerows(record + [""] * (width - len(record)) for record in batch)
    return width


def _records(lines: Iterable[str], delimiter: str, spaced: bool, repaired: list[int]) -> Iterator[list[str]]:
    """A record with a stray quote is taken to be one line, so that it can't swallow the rows after it."""
    source, number, taken = iter(lines), 0, list[str]()

    def remembering() -> Iterator[str]:
        for line in source:
            taken.append(line)
            yield line

    while True:
        try:
            for record in csv.reader(
                remembering(), delimiter=delimiter, skipinitialspace=spaced, strict=True
            ):
                number += 1
                yield [_KEPT_AS_TEXT.sub(r"\1", cell) for cell in record] if '="' in taken[0] else record
                taken.clear()
            return
        except csv.Error:
            number += 1
            line, source = taken[0].rstrip("\n"), chain(taken[1:], source) if taken[1:] else source
            taken.clear()
            if line.replace('\\"', "").count('"') % 2 or len(line) > csv.field_size_limit():
                repaired.append(number)
                yield [cell.strip('"') for cell in line.split(delimiter)]
            else:
                yield next(
                    csv.reader([line.replace('\\"', '""')], delimiter=delimiter, skipinitialspace=spaced)
                )


def find_delimiter(sample: list[str]) -> str:
    lines = [line for line in sample if line.strip()]
    for rare in _RARE_DELIMITERS:  # only where every line has as many, and the first has no usual one
        counts = {line.count(rare) for line in lines}
        if lines[1:] and len(counts) == 1 and min(counts) and not set(lines[0]) & set(_DELIMITERS):
            return rare
    scores = {d: _regularity(lines, d) for d in _DELIMITERS if any(d in line for line in lines)}
    best = max(scores, key=scores.__getitem__, default=_NO_DELIMITER)
    if best == "," and "," not in lines[0] and all(spell_number(line.strip()) for line in lines[1:]):
        return _NO_DELIMITER  # one column of numbers like 1,5
    if scores.get(best, 0) < len(lines) / 2 and best not in lines[0] if scores else True:
        # One column, in which a value with a comma may be quoted or not.
        return "," if any(line.startswith('"') for line in lines) else _NO_DELIMITER
    return best


def _regularity(lines: list[str], delimiter: str) -> float:
    """Rows that the delimiter splits, those of the usual width counting twice."""
    widths = Counter(len(record) for record in islice(_records(lines, delimiter, True, []), _SAMPLE_RECORDS))
    records = widths.total()
    del widths[1]
    if not widths:
        return 0
    return (widths.total() + widths.most_common(1)[0][1]) * len(lines) / records
