"""Forms that insert, delete, move, sort and rename."""

import re

from core.errors import UserError
from core.sheets import ROW, column_index
from core.sheets.revising._finding import header_row, in_table, letters_of, rows_spanned, unquoted
from core.sheets.revising._rows import BLANK
from core.sheets.revising._step import Step
from core.sheets.revising.words._form import COLUMN, COUNT, DELETE, WHERE, Form, Said

_INSERT = rf"(?:insert|add|put)(?: in)? (?:(?P<count>{COUNT}) )?(?:(?:new|blank|empty|more|extra) )*"
_ROWS = r"(?:rows?|lines?|records?|entries)"
_ALL_ROWS = rf"(?:(?:all|any|every)(?: of)? )?(?:the |those )?{_ROWS}"
_SPANS = r"\d+(?:\s*(?:[-:–,]|to|through|and|, and)\s*\d+)*"
_SHEET = r"(?:sheet|tab|worksheet)"
_DOWN = (
    r"desc(?:ending)?|decreasing|reversed?|z ?(?:-|to|→) ?a|(?:larg|high|bigg|new|lat)(?:est)?"
    r"(?: first| to \w+)|most recent first"
)
_UP = (
    r"asc(?:ending)?|increasing|alphabetical(?:ly)?|a ?(?:-|to|→) ?z|(?:small|low|old|earli)(?:est)?"
    r"(?: first| to \w+)"
)
_DIRECTION = re.compile(
    rf"(?P<name>.*?)[ ,]*(?<![^ ,])\(?(?:in |from )?(?:(?P<down>{_DOWN})|{_UP})(?: order)?\)?", re.I
)


def _insert_rows(said: Said) -> Step:
    after = said["side"].lower() in ("after", "below", "under", "beneath")
    if said["row"]:
        row = int(said["row"]) + after
    elif "header" in said["end"].lower():
        row = (header_row(said.bench, in_table(said.bench, Step("", said.sheet), bool)[0]) or 1) + after
    else:
        row = 1
    return Step("insert_rows", at=str(row), count=said.count())


def _insert_columns(said: Said) -> Step:
    side = "after" if re.search("after|right", said["side"], re.IGNORECASE) else "before"
    column = "A" if said["start"] else said.column(said["column"])
    return Step("insert_columns", at=f"{side} {column}", count=said.count())


def _are_columns(said: Said, names: list[str]) -> bool:
    """By exact names or the word “column”, as rows and text can be moved too."""
    return bool(re.search(rf"\b{COLUMN}\b", said.found[0], re.IGNORECASE)) or all(map(said.is_column, names))


def _move_columns(said: Said) -> Step | None:
    names = said.columns(said["names"])
    if not _are_columns(said, names):
        return None
    if said["column"]:
        side = "after" if re.search("after|right|behind|next", said["side"], re.IGNORECASE) else "before"
        return Step("move_columns", columns=names, at=f"{side} {said.column(said['column'])}")
    return Step("move_columns", columns=names, at="last" if said["end"] else "first")


def _swap_columns(said: Said) -> Step | None:
    names = [said.column(said["one"]), said.column(said["other"])]
    if not _are_columns(said, names):
        return None
    letters = list(letters_of(said.bench, Step("", said.sheet), names))
    in_order = letters == sorted(letters, key=column_index)
    return Step("move_columns", columns=names[::-1] if in_order else names)


def _delete_numbered(said: Said) -> Step:
    spans = re.sub(r"\s*(?:to|through)\s*", ":", re.sub(r",?\s*and", ",", said["spans"].lower()))
    return Step("delete_rows", range=spans)


def _delete_at_end(said: Said) -> Step | None:
    """The last rows are the table's last records, and not its total."""
    table = in_table(said.bench, Step("", said.sheet), bool)[0]
    first, count = rows_spanned(table.data_range)[0], said.count()
    if count > table.rows:
        raise UserError(f"The table has only {table.rows:,} rows.")
    if said["end"].lower() == "last":
        return Step("delete_rows", sql=f"SELECT {ROW} FROM {table.source} ORDER BY 1 DESC LIMIT {count}")
    if 1 < first <= count + 1:
        raise UserError(
            f"Row {first - 1} is the header. Say which rows by number, such as “delete row {first}”."
        )
    return Step("delete_rows", range=f"1:{count}")


def _condition(said: Said) -> str:
    missing = re.fullmatch(
        r"(?:no|an? (?:blank|empty|missing)|blank|empty|missing) (.+)", said["where"], re.I
    )
    return (
        f"{said.column(missing[1])} is blank"
        if missing and said.is_column(said.column(missing[1]))
        else said["where"]
    )


def _sort(said: Said) -> Step | None:
    keys: list[str] = []
    for text in said.columns(
        re.sub(r",?\s+(?:and\s+)?then(?:\s+by)?\s+|\s+and by\s+", ", ", said["keys"], flags=re.I)
    ):
        found = None if said.is_column(text) else _DIRECTION.fullmatch(text)
        name = found["name"] if found else text
        if not name and not keys:
            return None
        keys.append(
            f"{said.column(name) if name else keys.pop().rpartition(' ')[0]} "
            f"{'desc' if found and found['down'] else 'asc'}"
        )
    if before := _DIRECTION.fullmatch(said["order"]):
        keys = [f"{key.rpartition(' ')[0]} {'desc' if before['down'] else 'asc'}" for key in keys]
    return Step("sort", by=keys)


def _duplicates(said: Said) -> Step:
    keep = "last" if said["keep"].lower() == "last" else "first"
    return Step("remove_duplicates", columns=said.columns(said["keys"]), how=keep)


def _rename(said: Said) -> Step | None:
    old, name, kind = said["old"], unquoted(said["name"]), said["kind"] or said["kind_after"]
    sheet = said.bench.outline.spelled(unquoted(old)) or said.bench.outline.spelled(f"{kind} {old}")
    if re.fullmatch(_SHEET, kind, re.IGNORECASE) or (sheet and not kind and not said.is_column(old)):
        return Step("rename_sheet", sheet or unquoted(old), name=name)
    if sheet and not kind:
        raise UserError(f"{old} is both a sheet and a column. Say “rename sheet” or “rename column”.")
    return Step("rename_column", columns=[said.column(old)], name=name)


def _remove_sheet(said: Said) -> Step:
    outline, name = said.bench.outline, unquoted(said["name"])
    return Step("remove_sheet", outline.spelled(name) or outline.spelled(f"sheet {name}") or name)


def _delete_named(said: Said) -> Step | None:
    """With no word for what it is, only an exact name is safe to delete."""
    names = said.columns(said["names"])
    sheet, are_columns = said.bench.outline.spelled(unquoted(said["names"])), all(map(said.is_column, names))
    if bool(sheet) == are_columns:
        return None
    return Step("remove_sheet", sheet) if sheet else Step("delete_columns", columns=names)


_KEEP = r"(?:,? (?:and |but )?keep(?:ing)? (?:only )?(?:the )?(?P<keep>first|last)(?: one| row)?)?"
_SIDE = r"(?P<side>at|before|above|after|below|under|beneath|from|as)"

FORMS: tuple[Form, ...] = (
    (
        rf"{_INSERT}{_ROWS} {_SIDE} (?:(?:row |line )?(?P<row>\d+)|(?:the )?"
        rf"(?P<end>(?:very )?top|start|headers?(?: row)?))",
        _insert_rows,
    ),
    (rf"{_INSERT}{_ROWS} between (?:rows? )?\d+ and (?:row )?(?P<row>\d+)", _insert_rows),
    (r"insert row (?P<row>\d+)", _insert_rows),
    (
        rf"{_INSERT}{COLUMN} (?:at the (?P<start>start|beginning|left)|"
        rf"(?P<side>at|before|after|(?:to the )?(?:left|right) of) (?P<column>.+))",
        _insert_columns,
    ),
    (
        r"(?:move|put|make(?=.* column$)) (?P<names>.+?) (?:(?:(?:to|at) )?(?:the )?(?:very |far )?"
        rf"(?:first|front|start|beginning|left|(?P<end>last|end|right))(?: {COLUMN})?"
        r"|(?P<side>before|after|behind|next to|in front of|(?:to the )?(?:left|right) of) (?P<column>.+))",
        _move_columns,
    ),
    (r"(?:swap|switch) (?P<one>.+?) (?:and|with) (?P<other>.+)", _swap_columns),
    (
        rf"re(?:order|arrange) (?:the )?{COLUMN}(?::| as| to| like this:?)? (?!by )(?P<names>.+)",
        lambda said: Step("move_columns", columns=said.columns(said["names"]), at="first"),
    ),
    (rf"{DELETE} (?:all )?(?:the )?(?:blank|empty) {_ROWS}", lambda _: Step("delete_rows", where=BLANK)),
    (rf"{DELETE} (?:the )?{_ROWS} (?P<spans>{_SPANS})", _delete_numbered),
    (rf"{DELETE} (?:the )?(?P<end>last|first|top) (?:(?P<count>{COUNT}) )?{_ROWS}", _delete_at_end),
    (
        rf"(?:{DELETE} (?:all |any )?(?:the )?(?:duplicates?|duplicated|dupes|repeated)(?: {_ROWS})?|de-?dup"
        rf"(?:e|licate)?)(?: (?:by |on |in |of |based on |using |with the same )?(?P<keys>.+?))??{_KEEP}",
        _duplicates,
    ),
    (
        rf"{DELETE} (?:{_ALL_ROWS} )?{WHERE} (?P<where>.+)",
        lambda said: Step("delete_rows", where=_condition(said)),
    ),
    (
        rf"{DELETE} {_ALL_ROWS} (?:for|from|containing) (?P<where>.+)",
        lambda said: Step("delete_rows", where=said["where"]),
    ),
    (
        rf"(?:keep only|only keep|keep) {_ALL_ROWS} {WHERE} (?P<where>.+)",
        lambda said: Step("delete_rows", where=f"not ({said['where']})"),
    ),
    (rf"{DELETE} (?:the )?{_SHEET} (?:named |called )?(?P<name>.+)", _remove_sheet),
    (rf"{DELETE} (?:the )?(?P<name>.+) {_SHEET}", _remove_sheet),
    (
        rf"{DELETE} (?:the )?{COLUMN} (?:named |called )?(?P<names>.+)",
        lambda said: Step("delete_columns", columns=said.columns(said["names"])),
    ),
    (
        rf"{DELETE} (?:the )?(?P<names>.+) {COLUMN}",
        lambda said: Step("delete_columns", columns=said.columns(said["names"])),
    ),
    (
        rf"(?:sort|order|rank|arrange)(?: (?:it|this|everything|(?:the )?"
        rf"(?:rows|table|sheet|data|file|list)))?(?: (?P<order>{_DOWN}|{_UP}))?(?: by| on)? (?P<keys>.+)",
        _sort,
    ),
    (
        rf"rename (?:the |this )?{_SHEET} (?:to|as) (?P<name>.+)",
        lambda said: Step("rename_sheet", name=unquoted(said["name"])),
    ),
    (
        rf"rename (?:the )?(?:(?P<kind>{_SHEET}|{COLUMN}|header) )?(?P<old>.+?)"
        rf"(?: (?P<kind_after>{_SHEET}|{COLUMN}))? (?:to|as|->|→) (?P<name>.+)",
        _rename,
    ),
    (
        rf"(?:add|create|insert) (?:an? )?(?:new |blank |empty )*{_SHEET} (?:named |called )?"
        rf"(?P<name>\S+(?: \S+)?|[\"“].+[\"”])",
        lambda said: Step("add_sheet", name=unquoted(said["name"])),
    ),
)
LAST_FORMS: tuple[Form, ...] = ((rf"{DELETE} (?P<names>.+)", _delete_named),)
