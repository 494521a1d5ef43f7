"""Which formulas depend on which. A formula is known by its position in `Graph.formulas`."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property

from core.sheets.editing.package._book import Book
from core.sheets.editing.package._box import Place
from core.sheets.editing.package._references import Read, References, Traits

# These take a reference for its position, or pick one cell from it, so Excel sees no circle through them.
_POSITION_ONLY = frozenset(
    {
        "ROW",
        "ROWS",
        "COLUMN",
        "COLUMNS",
        "OFFSET",
        "INDEX",
        "AREAS",
        "ISREF",
        "ISFORMULA",
        "FORMULATEXT",
        "SHEET",
    }
)

# A range stands for the formulas inside it. Listing them all would make a column of running totals
# quadratic, so a range is a few aligned blocks of a column's formulas, and each block is its two halves.
Block = tuple[str, int, int, int]
"""A sheet, a column, the first of that column's formulas, and how many."""
Node = int | Block


class Graph:
    def __init__(self, book: Book) -> None:
        self.references = References(book)
        self.formulas = [
            formula for tab in book.worksheets for formula in book.formulas(book.sheet(tab.name))
        ]
        self.reads = [self.references.reads(formula) for formula in self.formulas]
        self.at: dict[tuple[str, int, int], int] = {}
        for number, formula in enumerate(self.formulas):
            for row, column in formula.array.cells() if formula.array else [(formula.row, formula.column)]:
                self.at[formula.sheet, row, column] = number

    def traits(self, number: int) -> Traits:
        return self.references.traits(self.formulas[number].template, self.formulas[number].sheet)

    def inside(self, place: Place) -> set[int]:
        return {
            self.at[sheet, row, column]
            for sheet, column, start, count in self._blocks(place)
            for row in self._rows[sheet][column][start : start + count]
        }

    def affected_by(self, places: Sequence[Place]) -> set[int]:
        """The formulas in these places, and those whose result may follow from them."""
        direct = {
            number
            for number, reads in enumerate(self.reads)
            if any(read.place.meets(place) for read in reads for place in places)
            or self.traits(number).opaque
        }
        return self.downstream(direct.union(*map(self.inside, places)))

    def downstream(self, numbers: Collection[int]) -> set[int]:
        """These formulas and all that depend on them."""
        return _reach(numbers, lambda node: self._dependents.get(node, ())) if numbers else set()

    def upstream(self, numbers: Collection[int]) -> set[int]:
        """These formulas and all that they depend on."""
        found = _reach(numbers, self._precedents)
        return set(range(len(self.formulas))) if any(self.traits(n).opaque for n in found) else found

    def circles(self, among: Iterable[int]) -> list[list[int]]:
        """Each group of formulas that depend on one another, as far as `among` leads."""

        def by_value(node: Node) -> list[Node]:
            return self._precedents(node, _needs_value)

        return [
            sorted(node for node in group if isinstance(node, int))
            for group in _strong_components(among, by_value)
            if len(group) > 1 or group[0] in by_value(group[0])
        ]

    @cached_property
    def _rows(self) -> dict[str, dict[int, list[int]]]:
        rows: dict[str, dict[int, list[int]]] = {}
        for sheet, row, column in sorted(self.at):
            rows.setdefault(sheet, {}).setdefault(column, []).append(row)
        return rows

    @cached_property
    def _dependents(self) -> dict[Node, list[Node]]:
        dependents: dict[Node, list[Node]] = {}
        pending: list[Node] = list(range(len(self.formulas)))
        while pending:
            node = pending.pop()
            for precedent in self._precedents(node):
                if precedent not in dependents and not isinstance(precedent, int):
                    pending.append(precedent)
                dependents.setdefault(precedent, []).append(node)
        return dependents

    def _precedents(self, node: Node, counts: Callable[[Read], bool] = bool) -> list[Node]:
        if not isinstance(node, int):
            sheet, column, start, count = node
            if count == 1:
                return [self.at[sheet, self._rows[sheet][column][start], column]]
            return [(sheet, column, start, count // 2), (sheet, column, start + count // 2, count // 2)]
        found: list[Node] = []
        for read in filter(counts, self.reads[node]):
            sheet, box = read.place
            if box.top != box.bottom or box.left != box.right:
                found.extend(self._blocks(read.place))
            elif (number := self.at.get((sheet, box.top, box.left))) is not None:
                found.append(number)
        return found

    def _blocks(self, place: Place) -> Iterator[Block]:
        columns, box = self._rows.get(place.sheet, {}), place.box
        for column in range(box.left, box.right + 1) if box.width < len(columns) else columns:
            if column in columns and box.left <= column <= box.right:
                start, end = bisect_left(columns[column], box.top), bisect_right(columns[column], box.bottom)
                while start < end:
                    longest = 1 << (end - start).bit_length() - 1
                    count = min(longest, start & -start or longest)
                    yield place.sheet, column, start, count
                    start += count


def _needs_value(read: Read) -> bool:
    use = read.use
    return use.function != "CELL" and not (use.function in _POSITION_ONLY and use.argument == 0)


def _reach(starts: Iterable[int], neighbours: Callable[[Node], Iterable[Node]]) -> set[int]:
    seen: set[Node] = set(starts)
    pending = list(seen)
    while pending:
        for node in neighbours(pending.pop()):
            if node not in seen:
                seen.add(node)
                pending.append(node)
    return {node for node in seen if isinstance(node, int)}


def _strong_components(
    starts: Iterable[int], successors: Callable[[Node], list[Node]]
) -> Iterator[list[Node]]:
    """The path-based algorithm, with a stack of its own because chains of formulas are deep."""
    position: dict[Node, int] = {}
    finished: set[Node] = set()
    path: list[Node] = []
    roots: list[int] = []
    calls: list[tuple[Node | None, Iterator[Node]]] = [(None, iter(starts))]
    while calls:
        node, remaining = calls[-1]
        for successor in remaining:
            if successor not in position:
                position[successor] = len(path)
                roots.append(len(path))
                path.append(successor)
                calls.append((successor, iter(successors(successor))))
                break
            while successor not in finished and position[successor] < roots[-1]:
                roots.pop()
        else:
            calls.pop()
            if node is not None and roots[-1] == position[node]:
                group = path[roots.pop() :]
                del path[-len(group) :]
                finished.update(group)
                yield group
