"""The file as the steps so far have left it, written and read again only when a step must look at it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.sheets import CachedFile, ReadLimits, ReadOptions, TableInfo, Tables
from core.sheets import editing as ed
from core.sheets.revising._step import Plan


@dataclass(frozen=True)
class Original:
    path: Path
    name: str
    options: ReadOptions
    tables: Callable[[], Tables]
    """Called only if a step needs them. They may hold other files' tables too."""
    preferences: Mapping[str, Any] = field(default_factory=dict)
    """The chat's: when its year starts, and how it corrected the meaning of columns."""


class Bench:
    def __init__(self, original: Original, scratch: Path, accept_losses: bool) -> None:
        self.original, self.options = original, original.options
        self.report = ed.EditReport(())
        self.edits: list[ed.Edit] = []
        self._path, self._scratch, self._accept_losses = original.path, scratch, accept_losses
        self._waiting: list[Plan] = []
        self._reread: Tables | None = None
        self._as_read = True
        self._renamed: dict[str, str] = {}

    def add(self, plan: Plan) -> None:
        self._waiting.append(plan)
        self.edits += plan.edits
        for edit in plan.edits:
            self._follow(edit)
            if not isinstance(edit, ed.Styling):
                self.close()
                self._as_read = False

    def write(self, target: Path) -> None:
        edits = [edit for plan in self._waiting for edit in plan.edits]
        report = ed.edit_workbook(
            self._path, target, edits, accept_losses=self._accept_losses, encoding=self.options.encoding
        )
        summaries, own = [], iter(report.summaries)
        for plan in self._waiting:
            theirs = [next(own) for _ in plan.edits]
            summaries += [plan.summary] if plan.summary else theirs
        notes = (*(note for plan in self._waiting for note in plan.notes), *report.notes)
        report = replace(report, summaries=tuple(summaries), notes=notes)
        self.report = self.report.then(report, any(map(ed.moves_cells, edits)))
        self._path, self._waiting = target, []

    def close(self) -> None:
        if self._reread is not None:
            self._reread.close()
        self._reread = None

    def catch_up(self) -> None:
        if not self._as_read and self._waiting:
            self.write(
                self._scratch
                / f"{len(self.edits)}{Path(ed.edited_name(self._path, self.original.name)).suffix}"
            )

    @property
    def path(self) -> Path:
        self.catch_up()
        return self._path

    @property
    def is_as_shared(self) -> bool:
        return self._as_read

    @property
    def tables(self) -> Tables:
        from core.sheets.reading import build_cache

        if self._as_read:
            return self.original.tables()
        if self._reread is None:
            cache = self._scratch / f"{len(self.edits)}.duckdb"
            build_cache(self.path, self.original.name, cache, self.options, ReadLimits())
            self._reread = Tables(
                [CachedFile(self.original.name, cache)], preferences=self.original.preferences
            )
        return self._reread

    def tables_on(self, sheet: str) -> Sequence[TableInfo]:
        """The main one first. Columns that the reader split out of one cell aren't there to be edited."""
        return [] if self.is_pasted(sheet) else self._read_on(sheet)

    def is_pasted(self, sheet: str) -> bool:
        return any(note.kind == "pasted" for table in self._read_on(sheet) for note in table.notes)

    def _read_on(self, sheet: str) -> list[TableInfo]:
        wanted = self.sheet(sheet)
        return [table for table in self.tables.of_file(0) if (table.sheet or "") == wanted]

    @property
    def outline(self) -> ed.Outline:
        if any(isinstance(edit, _SHEET_EDITS) for edit in self.edits):
            return ed.outline_of(self.path)
        return self._first_outline

    def sheet(self, named: str) -> str:
        """As the file spells it. With no name, it is the one that holds the main table."""
        if self._first_outline.is_text:
            return ""
        if named:
            return self.outline.spelled(named) or named
        return self._renamed.get(self._main_sheet, self._main_sheet)

    @cached_property
    def _first_outline(self) -> ed.Outline:
        return ed.outline_of(self.original.path)

    @cached_property
    def _main_sheet(self) -> str:
        if len(sheets := self._first_outline.sheets) == 1:
            return sheets[0]
        try:
            return self.original.tables().main.sheet or ""
        except UserError:
            return ""  # A workbook with no table in it can still be edited by address.

    def _follow(self, edit: ed.Edit) -> None:
        """The options by which the file is read name a sheet and rows, which may have moved."""
        options = self.options
        if isinstance(edit, ed.RenameSheet):
            self._renamed = {
                old: edit.name if new == edit.sheet else new for old, new in self._renamed.items()
            }
            self._renamed.setdefault(edit.sheet, edit.name)
        if isinstance(edit, ed.RenameSheet | ed.RemoveSheet):
            if options.sheet.casefold() == edit.sheet.casefold():
                if isinstance(edit, ed.RenameSheet):
                    self.options = replace(options, sheet=edit.name)
                else:
                    self.options = replace(options, sheet="", range="", header="")
        elif (options.range or options.header_rows) and getattr(edit, "sheet", None) == self.sheet(""):
            rows = options.header_rows
            header = ed.range_after(edit, f"{rows[0]}:{rows[-1]}") if rows else options.header
            self.options = replace(options, range=ed.range_after(edit, options.range), header=header)


_SHEET_EDITS = (ed.AddSheet, ed.RenameSheet, ed.RemoveSheet)
