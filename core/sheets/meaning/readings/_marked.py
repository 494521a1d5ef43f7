"""Amounts whose direction is given by another column: D or C, In or Out, Income or Expense."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from core.sheets.language import first_few
from core.sheets.language import words as say
from core.sheets.meaning._measure import Apart, Measure, one_of
from core.sheets.meaning._model import Doubt, Meaning, is_unnamed
from core.sheets.meaning.evidence._profile import Evidence, Profile
from core.sheets.meaning.plain._lead import split_by
from core.sheets.meaning.readings._flows import flows, in_and_out

_MOST_MARKS = 6
_MOST_CATEGORIES = 60
_Marks = dict[str | None, str]
"""For each value of a column: in, out, debit or credit. Those that are neither aren't there."""


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    running = plain.running
    main = (running and len(running.terms) == 1 and plain.figure_of(running.terms[0])) or plain.lead[0]
    texts = [
        p
        for p in seen.of_type("text")
        if seen.allows(p.column, "direction") and p.distinct <= _MOST_CATEGORIES
    ]
    texts.sort(key=lambda p: (not seen.told(p.column, "direction"), p.distinct))
    if not main.adds_up or main.kind in ("rows", "profit") or (main.latest and not main.shaped):
        return None
    if seen.lists_metrics and any(say.PROFIT.found_in(label) for text in texts for label in text.labels):
        return None  # the file has its own results, and needn't list all that makes them
    signed = main.column and _has_both_signs(seen[main.column].numbers)
    for text in texts:
        marks = _by_balance(seen, plain, text) or _by_words(seen, text)
        if marks and (read := _directed(seen, plain, main, text, marks)):
            return read
    # Rows that the file itself adds up go one way.
    unsided = main.kind in ("amount", "unknown") and not (
        say.side_of(main.name) or (plain.printed and plain.date)
    )
    for text in texts if not signed else ():
        if (
            seen.told(text.column, "direction")
            or (main.kind == "quantity" and _names_a_way_out(text))
            or (unsided and _names_both_sides(text) and not _earns_little(seen, text, main))
        ):
            return _undecided(plain, main, text)
    return None


def _names_both_sides(text: Profile) -> bool:
    """Sales is also a department, but not beside Rent. Beside Groceries, a salary is coming in."""
    accounts = [label for label in text.labels if say.COST_LINE.found_in(label)]
    firm = text.distinct < text.filled and not say.TEAM.found_in(text.name)
    firm = firm and any(not say.TEAM_TOO.found_in(label) and not say.line_side(label) for label in accounts)
    names = [x for x in text.labels if text.distinct < text.filled or not say.is_sentence(x)]
    sides = {say.line_side(label) for label in names if firm or not say.SALES_TEAM.is_all_of(label)}
    home = any(map(say.HOUSEHOLD.found_in, text.labels)) and any(map(say.EARNINGS.is_all_of, text.labels))
    return home or ("revenue" in sides and (firm or "cost" in sides))


def _earns_little(seen: Evidence, text: Profile, main: Measure) -> bool:
    """Among bills, a few small ones may have Sales in the name of their cost centre."""
    sizes = list(map(abs, seen[main.column].numbers)) if main.column else []
    earning = {x for x in text.labels if say.line_side(x) == "revenue" or say.EARNINGS.is_all_of(x)}
    if any(say.REVENUE.is_all_of(label) or say.EARNINGS.is_all_of(label) for label in earning):
        return False
    return (
        sum(size for label, size in zip(text.sample, sizes, strict=False) if label in earning)
        < sum(sizes) / 10
    )


def _names_a_way_out(text: Profile) -> bool:
    """Goods that were withdrawn aren't added to other kinds of movement, whatever those are called."""
    sides = {say.mark_side(label, False) for label in text.labels if not say.line_side(label)}
    return say.SIDE_HEADER.found_in(text.name) and text.distinct <= _MOST_MARKS and sides > {"out"}


def _has_both_signs(numbers: Sequence[float]) -> bool:
    """More than a few credit notes."""
    negative = [number for number in numbers if number < 0]
    return len(negative) > len(numbers) / 5 and -sum(negative) > sum(map(abs, numbers)) / 20


def _by_balance(seen: Evidence, plain: Meaning, text: Profile) -> _Marks:
    """The balance rises with some marks and falls with the others, in whatever language they are."""
    running = plain.running
    if not running or running.signs or running.per or text.distinct > _MOST_MARKS:
        return {}
    balances = seen[running.balance].numbers[: seen.run]
    moves: dict[str | None, list[bool]] = {}
    for at, (above, below) in enumerate(itertools.pairwise(balances)):
        mark = text.sample[at + running.newest_last]
        moves.setdefault(mark, []).append((below > above) == running.newest_last)
    shares = {mark: sum(rises) / len(rises) for mark, rises in moves.items()}
    marks = {mark: "in" if share > 0.5 else "out" for mark, share in shares.items()}
    clear = all(abs(share - 0.5) >= 0.35 for share in shares.values()) and len(set(marks.values())) == 2
    # In the books, a debit raises the bank account's balance, and is still called a debit.
    named = _by_words(seen, text)
    contrary = any(named.get(mark) == "debit" and side == "in" for mark, side in marks.items())
    return marks if clear and not contrary and marks.keys() >= set(text.sample) else {}


def _by_words(seen: Evidence, text: Profile) -> _Marks:
    header, told = text.name, seen.told(text.column, "direction")
    # Debit and credit are also kinds of card, and D and C are also grades.
    if say.MEANS_OF_PAYMENT.found_in(header) and not told:
        return {}
    halves = {
        side in ("out", "debit") for half in header.split("/") if (side := say.mark_side(half.strip(), True))
    }
    spelt_out = len(halves) == 2 or all(label.casefold() in header.casefold() for label in text.labels)
    initials = told or spelt_out or say.SIDE_HEADER.found_in(header) or is_unnamed(text.column)
    marks: _Marks = {label: side for label in text.labels if (side := say.mark_side(label, initials))}
    if any(say.TOP_LINE.is_all_of(str(mark)) for mark in marks) and not all(
        say.SALES_TEAM.is_all_of(str(m)) for m in marks
    ):
        # Beside a firm's revenue, salaries and rent go out.
        marks |= {
            label: "out"
            for label in text.labels
            if label not in marks and say.COST_LINE.found_in(label) and not say.PROFIT.found_in(label)
        }
    sides = {side in ("out", "debit") for side in marks.values()}
    if len(sides) == 1 and len(text.labels) == 1 and text.column.nulls and marks[text.labels[0]] == "credit":
        return marks | {None: "debit"}  # a card's statement marks only what is paid off
    unknown = [label for label in text.labels if label not in marks and not say.NEITHER.found_in(label)]
    unknown = [label for label in unknown if any(map(str.isalnum, label)) and not say.PROFIT.found_in(label)]
    # Under a header such as In/Out, a month may have nothing coming in.
    enough = len(sides) == 2 or (len(halves) == 2 and sides and len(marks) < len(text.labels))
    return marks if enough and not unknown else {}


def _directed(seen: Evidence, plain: Meaning, main: Measure, text: Profile, marks: _Marks) -> Meaning | None:
    outward, inward = (
        [m for m, side in marks.items() if (side in ("out", "debit")) == out] for out in (True, False)
    )
    lost, gained = (main.only(one_of(text.column, keys)) for keys in (outward, inward))
    [(spent, earned)] = seen.ask(f"SELECT sum({lost.sql}), sum({gained.sql}) FROM {plain.rows_of([main])}")
    # Where the amounts have signs too, each side is turned positive, and the sign isn't applied twice.
    lost, gained = (
        m.times("-1") if (total or 0) < 0 else m for m, total in ((lost, spent), (gained, earned))
    )
    if (spent or 0) * (earned or 0) > 0 and main.column and _has_both_signs(seen[main.column].numbers):
        return None
    if main.kind == "quantity" and any(say.line_side(label or "") for label in marks):
        return _undecided(plain, main, text)  # a purchase takes money out, but brings goods in
    apart = split_by(plain, Apart(text.column, "side"))
    apart = replace(apart, labels=plain.labels) if len(marks) > 2 else apart  # its values are categories too
    meaning = apart if (spent or 0) * (earned or 0) >= 0 else replace(plain, labels=apart.labels)
    if neither := [f"“{label}”" for label in text.labels if label not in marks]:
        note = f"Rows marked {first_few(neither)} in {text.name} count as neither in nor out."
        meaning = replace(meaning, notes=(*meaning.notes, note))
    if "debit" in marks.values() or "credit" in marks.values():
        banked = (spent or 0) < 0 < (earned or 0) and abs(spent + earned) > 0.005
        return in_and_out(meaning, main, lost, gained) if banked else flows(meaning, lost, gained, "journal")
    if not any(say.line_side(label or "") for label in inward):
        return in_and_out(meaning, main, lost, gained)
    income = replace(gained, name=str(inward[0]) if len(inward) == 1 else "Income", kind="revenue")
    costs = replace(lost, name=str(outward[0]) if len(outward) == 1 else "Costs", kind="cost")
    if (
        plain.date and not main.plan and not say.TOP_LINE.is_all_of(income.name)
    ):  # what is left of a household's or a club's money is no margin
        return replace(
            meaning,
            reading="ledger",
            lead=(costs, replace(income, kind="amount"), income.less(costs, "Net", "net")),
        )
    return replace(meaning, reading="statement", lead=(income, costs, income.less(costs, "Net", "net")))


def _undecided(plain: Meaning, main: Measure, text: Profile) -> Meaning:
    """Some rows come in and some go out, but the file doesn't say which for all of them."""
    apart = Apart(text.column, "side")
    ways = "movements both in and out" if main.kind == "quantity" else "both money in and money out"
    line = f"{text.name} has {ways}, so its values are totalled apart."
    doubt = Doubt(line, "Add them all up", text.name, "label")
    return replace(split_by(plain, apart), lead=(main.kept_apart(apart),), doubt=doubt)
