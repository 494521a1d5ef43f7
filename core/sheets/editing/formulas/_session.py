"""One use of formualizer: its workbook, with the mends to call and the doubts that they raised."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from core.sheets.editing.formulas._mends import DoubtError, Item, Items, error, item_by_item, rows_of
from core.sheets.editing.formulas._spelling import GAP
from core.sheets.editing.package._box import Box

MOST_SECONDS = 30
_MOST_ITEMS = 1_000_000
_MOST_CELLS_READ = 300_000_000
_RESULTS_KEPT = 64


class Session:
    def __init__(self, functions: Mapping[str, Callable[..., Items]], date1904: bool) -> None:
        self.doubts: dict[int, str] = {}
        """Why each doubted formula was, by the number that it passes to the mends."""
        self._functions = {**functions, "EACH": self._each, "SEEN": self._has_seen}
        self._date1904 = date1904
        self._earlier: dict[str, Items] = {}
        self._seen: set[tuple[Item, ...]] = set()
        self._items = self._cells_read = 0

    def workbook(self) -> Any:
        import formualizer

        settings = formualizer.EvaluationConfig()
        settings.enable_parallel = False
        settings.max_eval_time_ms = MOST_SECONDS * 1000
        settings.date_system = "1904" if self._date1904 else "1900"
        config = formualizer.WorkbookConfig(mode=formualizer.WorkbookMode.Ephemeral, eval_config=settings)
        workbook = formualizer.Workbook(config=config)
        workbook.set_temporal_egress("serial")
        for name, function in self._functions.items():
            workbook.register_function(f"_{name}", partial(self._call, function))
        return workbook

    def _call(self, function: Callable[..., Items], site: float, *arguments: Items) -> Items:
        """The engine would turn an exception into #VALUE!, which IFERROR could then hide."""
        try:
            return error("Calc") if site in self.doubts else function(*arguments)
        except DoubtError as doubt:
            self.doubts.setdefault(int(site), str(doubt))
        except Exception:
            self.doubts.setdefault(int(site), "they use a value that I can't calculate with")
        return error("Calc")

    def _has_seen(self, *key: Item) -> bool:
        seen = key in self._seen
        self._seen.add(key)
        return seen

    def _each(self, call: str, one_value: str, *arguments: Items) -> Items:
        """Apply a call to each item, in a workbook of its own. Copied formulas often ask for the same."""
        key = repr((call, arguments))
        if key not in self._earlier:
            if len(self._earlier) >= _RESULTS_KEPT:
                del self._earlier[next(iter(self._earlier))]
            self._earlier[key] = self._apply(call, [flag == "1" for flag in one_value], arguments)
        return self._earlier[key]

    def _apply(self, call: str, one_value: Sequence[bool], arguments: Sequence[Items]) -> Items:
        distinct: dict[str, tuple[int, tuple[Item, ...]]] = {}
        singles = [argument for argument, single in zip(arguments, one_value, strict=True) if single]
        numbers = item_by_item(lambda *row: distinct.setdefault(repr(row), (len(distinct), row))[0], *singles)
        wholes = {n: rows_of(argument) for n, argument in enumerate(arguments) if not one_value[n]}
        self._items += len(distinct) + sum(len(rows) * len(rows[0]) for rows in wholes.values()) // 10
        self._cells_read += len(distinct) * sum(map(len, wholes.values()))
        if self._items > _MOST_ITEMS or self._cells_read > _MOST_CELLS_READ:
            raise DoubtError("the arrays are too large for me to work through")

        workbook = self.workbook()
        workbook.add_sheet("Items")
        workbook.set_values_batch("Items", 1, 2, [list(row) for _, row in distinct.values()])
        for position, rows in wholes.items():
            workbook.add_sheet(f"Whole_{position}")
            workbook.set_values_batch(f"Whole_{position}", 1, 1, rows)
        pieces = call.split(GAP)
        for index in range(1, len(pieces), 2):
            if (position := int(pieces[index])) in wholes:
                last = Box.at(len(wholes[position]), len(wholes[position][0]) - 1)
                pieces[index] = f"Whole_{position}!A1:{last}"
            else:
                pieces[index] = str(Box.at(1, 1 + sum(one_value[:position])))[:-1] + GAP
        formula = "=" + "".join(pieces)
        rows = [[formula.replace(GAP, str(row))] for row in range(1, len(distinct) + 1)]
        workbook.set_formulas_batch("Items", 1, 1, rows)
        workbook.evaluate_all()
        results = [workbook.get_value("Items", row, 1) for row in range(1, len(distinct) + 1)]
        if any(isinstance(result, dict) and result["kind"] not in ERROR_TEXTS for result in results):
            raise DoubtError("they use something that I can't calculate")
        return item_by_item(results.__getitem__, numbers)


ERROR_TEXTS = {
    "Null": "#NULL!",
    "Div": "#DIV/0!",
    "Value": "#VALUE!",
    "Ref": "#REF!",
    "Name": "#NAME?",
    "Num": "#NUM!",
    "Na": "#N/A",
}
"""The errors that a cell can store, by the engine's names for them."""
