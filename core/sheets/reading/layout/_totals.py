"""Picks out the rows that repeat what other rows hold: totals, subtotals, balances."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from core.sheets._model import RowSum
from core.sheets.reading.cells._words import EVERYTHING, MEMO, NAME_TOO, RESULT, RESULT_OR_NAME
from core.sheets.reading.layout._sums import NEAR, Entry, Sum, add, compare, differences_before, sums_before
from core.sheets.reading.layout._suspects import Label, Suspect

_CONVINCING_DIGITS = 5
_DIGITS_AT_THE_FOOT = 4  # where a total is expected
_DIGITS_BESIDE_A_MISMATCH = 3
_OVERWHELMING_DIGITS = 7
_MAX_MEMO_LINES = 4
_MAX_OUTLINE_DEPTH = 4
_SHORT_TABLE = 400
_REACH_IN_LONG_TABLES = 40  # entries; only the last row is compared with all of them


@dataclass(frozen=True)
class Total:
    entry: Entry
    suspect: Suspect
    check: Sum | None = None  # the rows it should add up


@dataclass
class Verdict:
    totals: list[Total] = field(default_factory=list)
    doubtful: list[Total] = field(default_factory=list)  # kept as data, but worth a word
    titles: list[tuple[int, str]] = field(default_factory=list)  # given by totals that head their groups
    tree: tuple[RowSum, ...] = ()
    categories: list[Suspect] = field(default_factory=list)  # full rows labelled Total that stay

    @property
    def confirmed(self) -> int:
        return sum(bool(total.check and total.check.agrees) for total in self.totals)


def judge(entries: list[Entry], units: Sequence[float], known: Collection[int]) -> Verdict:
    """`known` rows are totals on other evidence. Any that the labels miss would spoil the sums above them."""
    verdict = _judge_with_parts(entries, units)
    missed = set(known) - {total.entry.row for total in verdict.totals}
    if not missed:
        return verdict
    unlabelled = {e.row for e in entries if e.row in known and _label(e) not in (Label.TOTAL, Label.NAMED)}
    verdict = _judge_with_parts([entry for entry in entries if entry.row not in unlabelled], units)
    gone = {total.entry.row for total in verdict.totals}
    more = [Total(e, e.suspect) for e in entries if e.suspect and e.row in known and e.row not in gone]
    return replace(
        verdict,
        totals=verdict.totals + more,
        doubtful=[total for total in verdict.doubtful if total.entry.row not in known],
        categories=[suspect for suspect in verdict.categories if suspect.line.number not in known],
    )


def _judge_with_parts(entries: list[Entry], units: Sequence[float]) -> Verdict:
    """Lines like "of which" are left out if the totals show that they are counted elsewhere."""
    verdict = _judge(entries, units)
    if parts := [Total(e, e.suspect) for e in entries if e.suspect and e.suspect.label is Label.PART]:
        without = _judge([entry for entry in entries if _label(entry) is not Label.PART], units)
        if without.confirmed > verdict.confirmed:
            return replace(without, totals=without.totals + parts)
    return verdict


def _judge(entries: list[Entry], units: Sequence[float]) -> Verdict:
    verdict = Verdict()
    entries = _without_asides(entries, verdict)
    if len(entries) < 2:
        return verdict
    if outline := _outline(entries[:-1], entries[-1], units) or _outline(entries[1:], entries[0], units):
        verdict.titles = [(total.entry.row, total.suspect.text) for total in outline[:-1]]
        verdict.totals += outline
        return verdict
    first, last = (_label(entry) in (Label.TOTAL, Label.NAMED) for entry in (entries[0], entries[-1]))
    for upward in (True, False) if first and not last else (False, True):
        gone = {total.entry.row for total in verdict.totals}
        rest = [entry for entry in entries if entry.row not in gone]
        if upward:
            rest = [replace(entry, opens=entry.closes, closes=entry.opens) for entry in reversed(rest)]
        _sweep(rest, units, verdict)
    _drop_ratios(entries, verdict)
    _drop_memos(entries, verdict)
    gone = {total.entry.row for total in verdict.totals}
    verdict.doubtful = [total for total in verdict.doubtful if total.entry.row not in gone][:1]
    kept = [entry.suspect for entry in entries if entry.suspect and entry.row not in gone]
    verdict.categories = [suspect for suspect in kept if suspect.label is Label.TOTAL]
    return verdict


def _label(entry: Entry) -> Label | None:
    return entry.suspect.label if entry.suspect else None


def _is_plain_total(entry: Entry) -> bool:
    """Just "Total", or "Total spend" on a row that lacks what data rows have."""
    bare = bool(entry.suspect and entry.suspect.bare)
    return _label(entry) is Label.TOTAL or (_label(entry) is Label.NAMED and bare)


def _without_asides(entries: list[Entry], verdict: Verdict) -> list[Entry]:
    """Takes out balances, and averages and the like at the foot, which no sum can confirm."""
    foot = len(entries)
    while foot and (_is_plain_total(entries[foot - 1]) or _label(entries[foot - 1]) is Label.STATISTIC):
        foot -= 1
    if (
        entries[foot + 1 :]
        and _label(entries[foot]) is Label.STATISTIC
        and _is_plain_total(entries[foot + 1])
    ):
        suspect = entries[foot].suspect
        foot += bool(suspect and NAME_TOO.fullmatch(suspect.text) and not suspect.bare)
    statistics = len(entries) > foot + 1 or any(entry.opens for entry in entries[foot:])
    balances = sum(entry.count for entry in entries if _label(entry) is Label.BALANCE)
    others = sum(entry.count for entry in entries) - balances
    few_balances = balances <= others + (others > 1)  # one may open the table, and one follow each row
    kept = []
    for index, entry in enumerate(entries):
        label, bare = _label(entry), entry.suspect and entry.suspect.bare
        aside = label is Label.STATISTIC and index >= foot > 1 and (statistics or bare)
        if entry.suspect and (aside or (label is Label.BALANCE and few_balances)):
            verdict.totals.append(Total(entry, entry.suspect))
        else:
            kept.append(entry)
    return kept


def _sweep(entries: list[Entry], units: Sequence[float], verdict: Verdict) -> None:
    """Goes down the rows. A total replaces its rows on the stack, so a grand total finds its subtotals."""
    stack: list[Entry] = []
    after_total = False
    for index, entry in enumerate(entries):
        last = index == len(entries) - 1
        entry = replace(entry, opens=entry.opens or after_total, closes=entry.closes or last)
        check = None
        if entry.suspect and stack:
            reach = len(stack) if last or len(entries) <= _SHORT_TABLE else _REACH_IN_LONG_TABLES
            check = _as_total(entry, entry.suspect, stack[-reach:], units, verdict, last)
        after_total = check is not None
        if check and entry.suspect:
            members = stack[-check.length :]
            terms = tuple(
                (row, sign * own)
                for member, sign in zip(members, check.signs or [1] * len(members), strict=True)
                for row, own in member.terms or [(member.row, 1)]
            )
            verdict.totals.append(Total(entry, entry.suspect, replace(check, terms=terms)))
            stack[-check.length :] = [
                Entry(members[0].row, check.values, check.count, True, True, None, terms)
            ]
        else:
            stack.append(entry)


def _as_total(
    entry: Entry, suspect: Suspect, stack: list[Entry], units: Sequence[float], verdict: Verdict, last: bool
) -> Sum | None:
    """The sum that this row stands for, if it is a total."""
    worked_out = suspect.label in (Label.RESULT, Label.NAMED) and RESULT.search(suspect.text)
    if worked_out and (check := _as_result(entry, suspect, stack, units)):
        return check
    labelled = suspect.label in (Label.TOTAL, Label.NAMED)
    precedent = any(total.check for total in verdict.totals[-3:])
    sums, agreeing = [], []
    for check in sums_before(entry, stack, units, any_run=labelled and not suspect.described):
        sums.append(check)
        if check.agrees and _convinces(check, entry, suspect, precedent, last):
            if check.whole_group and not (check.wrong or check.rounded):
                return check
            agreeing.append(check)
    if agreeing:
        return min(agreeing, key=lambda check: (len(check.wrong), len(check.rounded), not check.whole_group))
    closest = min((check for check in sums if check.whole_group), key=lambda check: check.distance)
    if _is_total_anyway(closest, entry, suspect, precedent, last):
        return closest
    resembles = closest.agrees or (suspect.label is not Label.OTHER and closest.distance < NEAR)
    if last and closest.count > 2 and resembles and not suspect.described and entry.row > stack[-1].row:
        verdict.doubtful.append(Total(entry, suspect, closest))
    return None


def _as_result(entry: Entry, suspect: Suspect, stack: list[Entry], units: Sequence[float]) -> Sum | None:
    """Among so many sums and differences, one fits a round figure by chance. A mere name needs more."""
    name = RESULT_OR_NAME.match(suspect.text)
    for check in differences_before(entry, stack, units):
        group = stack[-check.length :]
        whole = group[0].opens and entry.closes and check.values == add(group)
        if check.mostly_right and (not name or whole or check.digits >= _DIGITS_AT_THE_FOOT):
            return check
    return None


def _convinces(check: Sum, entry: Entry, suspect: Suspect, precedent: bool, last: bool) -> bool:
    """Whether an agreement is more than chance, given the row's label."""
    strong = check.count > 1 and check.digits >= _CONVINCING_DIGITS
    if suspect.label in (Label.OTHER, Label.RESULT, Label.STATISTIC, Label.PART):
        return _convinces_unlabelled(check, suspect, precedent, last)
    if suspect.described:
        pure = suspect.label is Label.TOTAL and check.whole_group
        common = check.whole_group and _is_common_total(suspect.text)
        return strong or (check.count > 1 and (pure or common or suspect.names_group))
    if suspect.label is Label.TOTAL:
        return check.whole_group or check.count > 1
    if suspect.label is Label.NAMED:
        marked = suspect.names_group or suspect.bare or precedent
        heading = not suspect.text.lower().startswith("total ") or _is_common_total(suspect.text)
        return strong or marked or (check.whole_group and check.count > 1 and (entry.closes or heading))
    slight = check.wrong and check.digits < _DIGITS_BESIDE_A_MISMATCH and not (entry.closes or precedent)
    return (check.count > 1 and not slight) or (precedent and entry.closes)


def _convinces_unlabelled(check: Sum, suspect: Suspect, precedent: bool, last: bool) -> bool:
    """For a row such as "England", which only the arithmetic gives away."""
    columns = len(check.exact) + len(check.rounded)
    if suspect.described or check.wrong:  # rates and medians beside the sums don't add up
        return check.count > 2 and columns > 1 and check.digits >= _OVERWHELMING_DIGITS
    if suspect.bare and precedent and check.count > 1:
        return True
    if (check.count > 2 and last) or (check.count > 1 and suspect.bare):
        return check.digits >= _DIGITS_AT_THE_FOOT
    return check.digits >= _CONVINCING_DIGITS and check.count > 1 and columns + min(check.count, 3) > 4


def _is_common_total(text: str) -> bool:
    words = ("revenue", "income", "sales", "cost", "expens", "assets", "liabilities", "equity", "current")
    return any(word in text.lower() for word in words)


def _is_total_anyway(closest: Sum, entry: Entry, suspect: Suspect, precedent: bool, last: bool) -> bool:
    """Whether a row that doesn't add up is a wrong total, rather than data."""
    near = closest.distance < NEAR
    if suspect.described:
        return suspect.label is Label.TOTAL and last and near and closest.count > 2
    if suspect.label is Label.TOTAL:
        company = suspect.text.lower() == "total" and not (entry.closes or near or precedent or suspect.bare)
        return not company
    if suspect.label is Label.NAMED:
        placed = (precedent and (near or entry.closes)) or (near and entry.closes and closest.count > 1)
        common = _is_common_total(suspect.text) and (near or entry.closes or precedent)
        marked = suspect.hollow or (suspect.bare and near) or (suspect.names_group and (near or entry.closes))
        return marked or placed or common
    if EVERYTHING.match(suspect.text):  # withheld figures keep it from adding up
        return last and near and closest.count > 2
    return suspect.label is Label.BLANK and last and bool(suspect.line.gap)


def _outline(rows: list[Entry], grand: Entry, units: Sequence[float]) -> list[Total]:
    """A compact pivot table, or a country above its regions and their towns.

    Each group's total heads it, unlabelled, so the rows make twice the grand total.
    """
    labelled = _label(grand) is Label.TOTAL
    if not (labelled or grand.row < rows[0].row) or not grand.suspect or not all(e.suspect for e in rows):
        return []
    if any(_label(entry) in (Label.TOTAL, Label.NAMED, Label.BLANK) for entry in rows):
        return []
    everything = add(rows)
    for depth in range(2, _MAX_OUTLINE_DEPTH + 1):
        check = compare(grand, tuple(value / depth for value in everything), (1, len(rows), True), units)
        heads: list[Total] = []
        convincing = check.agrees and (labelled or check.digits >= _CONVINCING_DIGITS)
        if convincing and _take_group(grand, rows, 0, depth, units, heads) == len(rows):
            return [*sorted(heads, key=lambda total: total.entry.row), Total(grand, grand.suspect, check)]
    return []


def _take_group(
    head: Entry, rows: list[Entry], position: int, depth: int, units: Sequence[float], heads: list[Total]
) -> int | None:
    """Takes rows until they add up to `head`, and returns the position after them."""
    members: list[Entry] = []
    while position < len(rows):
        member = rows[position]
        members.append(member)
        after = (
            position + 1 if depth == 1 else _take_group(member, rows, position + 1, depth - 1, units, heads)
        )
        if after is None:
            return None
        if depth > 1 and member.suspect:
            heads.append(Total(member, member.suspect))
        position = after
        if compare(head, add(members), (1, len(members), True), units).agrees:
            return position
    return None


def _drop_memos(entries: list[Entry], verdict: Verdict) -> None:
    """The last few lines, if they follow the total and only comment on it: "% change", "Last year"."""
    closing = [
        total.entry.row for total in verdict.totals if total.check and total.suspect.label is Label.TOTAL
    ]
    gone = {total.entry.row for total in verdict.totals}
    after = [entry for entry in entries if closing and entry.row > max(closing) and entry.row not in gone]
    memos = [Total(e, e.suspect) for e in after if e.suspect and MEMO.search(e.suspect.text)]
    data_above = any(entry.row < max(closing, default=0) for entry in entries)
    if data_above and len(memos) == len(after) <= _MAX_MEMO_LINES:
        verdict.totals += memos


def _drop_ratios(entries: list[Entry], verdict: Verdict) -> None:
    """In a statement with worked-out lines, "Margin %" is one too."""
    gone = {total.entry.row for total in verdict.totals}
    for entry in entries if gone else ():
        suspect = entry.suspect
        if suspect and suspect.label is Label.RESULT and entry.row not in gone:
            ratio = "%" in suspect.line.text or "margin" in suspect.text.lower()
            if ratio and all(abs(value or 0) <= 100 for value in entry.values):
                verdict.totals.append(Total(entry, suspect))
