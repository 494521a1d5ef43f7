"""Where an amount comes from: concentration, groups that lose money, and margins that differ."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from core.sheets import Column
from core.sheets.findings._exhibits import by_group
from core.sheets.findings._frame import Frame, Group
from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._study import Study
from core.sheets.findings._wording import LONGEST_NOUN, noun, percent
from core.sheets.language import first_few, format_amount, short
from core.sheets.language import words as say
from core.sheets.meaning import MOST_CATEGORIES

_NOTABLE_EXCESS = 0.15
_FEW_AT_THE_TOP = 5
_MOST_COMPARED = 300
_NOTABLE_LOSS = 0.005
_SMALLEST_GROUP = 0.03
_NOTABLE_MARGIN_GAP = 0.05
_NO_VALUE = say.Words("n-a na null unknown notprovided title default-title em-branco")
_GRADES = say.Words("high medium low")
_GRADE_COLUMNS = ("band", "level", "tier", "type", "group")


def find(study: Study, found: Harvest) -> None:
    if not study.has_amounts:
        return
    frame = study.current
    if frame.main.kind == "rows":  # the headline has its counts
        frame = replace(frame, dimensions=tuple(d for d in frame.dimensions if d != study.meaning.status))
    for other_side in _sides(frame)[1:]:
        shares = _concentrations(replace(other_side, measures=(other_side.main, frame.main)))
        found.add(*(replace(share, stake=share.stake - 0.05) for share in shares[:1]))
    loss = max(filter(None, (_loss(frame, d) for d in frame.dimensions)), key=_stake, default=None)
    told = {finding.column for finding in found.findings if finding.kind == "status"}
    shares = [share for share in _concentrations(frame) if share.column not in told]
    if frame.find("net") is not None and frame.main.kind == "revenue":  # its author knows what they sell
        shares = [replace(share, stake=share.stake - 0.2) for share in shares]
    found.add(loss, *shares[:1], *(replace(s, stake=s.stake - 0.2) for s in shares[1:2] if s.stake >= 0.65))
    # A margin on the dimension of a loss would say the same thing again.
    fresh = [dimension for dimension in frame.dimensions if not loss or dimension.name != loss.column]
    found.add(max(filter(None, (_margins(frame, d) for d in fresh)), key=_stake, default=None))


def _sides(frame: Frame) -> list[Frame]:
    """Where each line is on one side only, a frame for each side."""
    if frame.find("net") is None or len(frame.measures) < 3:
        return [frame]
    second = frame.measures[frame.find("cost") or 1]
    return [replace(frame, measures=(measure,)) for measure in (frame.main, second)]


def exhibit(study: Study, found: Harvest) -> None:
    sided = study.frame.unlike_rows and study.meaning.reading != "indicators"
    for view in _sides(study.current) if study.has_amounts or sided else ():
        for dimension in view.dimensions:
            stakes = [f.stake for f in found.findings if f.column == dimension.name and f.tone == "insight"]
            stake = (
                0.79
                if dimension == study.meaning.status and view.main.kind == "rows"
                else max(stakes, default=0.3)
            )
            # Only a loss outranks the trend.
            losing = any(f.kind == "loss" and f.column == dimension.name for f in found.findings)
            found.exhibits += filter(
                None, [by_group(view, dimension, stake if losing else min(stake, 0.79), study.when)]
            )


def _stake(finding: Finding) -> float:
    return finding.stake


def _concentrations(frame: Frame) -> list[Finding]:
    """The strongest first, and one only of those that describe the same rows."""
    findings: dict[float | None, Finding] = {}
    for position, dimension in enumerate(frame.dimensions):
        if not dimension.percent and (finding := _concentration(frame, dimension)):
            top = frame.groups(dimension)[0].values[0]
            findings.setdefault(top, replace(finding, stake=finding.stake - 0.01 * position))
    return sorted(findings.values(), key=_stake, reverse=True)


def _concentration(frame: Frame, dimension: Column) -> Finding | None:
    groups = [group for group in frame.groups(dimension) if group.values[0]]
    sizes = [group.values[0] or 0 for group in groups]
    total, main = sum(sizes), frame.main
    if len(groups) < 2 or total <= 0 or groups[0].key is None or (main.kind == "rows" and sizes[0] < 3):
        return None
    unknown = _NO_VALUE.is_all_of(str(groups[0].key)) or not any(map(str.isalnum, str(groups[0].key)))
    if unknown or _has_a_twin(groups) or groups[0].label == main.name:
        return None
    top, what, sql = groups[0], noun(main.name), frame.shares_sql(dimension)
    # The headline has just named it.
    what = (
        "the total"
        if what == "total" or what.isdecimal() or (len(what) > LONGEST_NOUN and len(frame.measures) == 1)
        else what
    )
    share = sizes[0] / total
    if share < _SMALLEST_GROUP / 2 and all(group.rows == 1 for group in groups):
        return None  # only the largest of many like rows
    excess = share - 1 / len(groups)
    if sum(size for size in sizes if size < 0) < -0.05 * total or share > 1:
        most = "is the largest" if what == "the total" else f"has the most {what}"
        text = f"{short(top.label)} {most}: {main.show(sizes[0])}."
        return Finding("concentration", text, sql, 0.45, column=dimension.name)
    if sizes[0] == sizes[1]:
        level = [
            short(group.label, 24) for group, size in zip(groups, sizes, strict=True) if size == sizes[0]
        ]
        text = f"{first_few(level)} lead in {what}, with {main.show(sizes[0])} each."
        return (
            Finding("concentration", text, sql, 0.4, column=dimension.name)
            if len(level) < len(groups)
            else None
        )
    leaders = sum(sizes[:_FEW_AT_THE_TOP]) / total
    if excess >= _NOTABLE_EXCESS:
        verb = "brings" if main.kind == "revenue" else "accounts for"
        text = f"{short(top.label)} {verb} {percent(share)} of {what}{_profit_share(frame, top)}."
    elif len(groups) >= 4 * _FEW_AT_THE_TOP and leaders >= 0.3:
        excess = (leaders - _FEW_AT_THE_TOP / len(groups)) / 2
        text = (
            f"{short(top.label)} leads with {percent(share)} of {what}; "
            f"the top {_FEW_AT_THE_TOP} of {len(groups):,} make up {percent(leaders)}."
        )
    elif frame.unpivoted or len(frame.dimensions) == 1 or top.label.startswith(f"{dimension.name} "):
        text = f"{short(top.label)} is the largest of {len(groups):,}, with {percent(share)} of {what}."
    else:
        text = f"Top {short(dimension.name)}: {short(top.label)}, with {percent(share)} of {what}."
    # That nearly every row has the same status says little.
    usual = top.rows / sum(group.rows for group in groups)
    stake = 0.5 + 0.8 * min(excess, 0.4) - (0.3 if usual > 0.7 else 0) - (0.1 if len(groups) == 2 else 0)
    # Two shares say more than one.
    stake += max(0.08 * say.SUBJECT.found_in(dimension.name), 0.05 * bool(_profit_share(frame, top)))
    stake -= 0.3 * (dimension.type == "boolean")
    return Finding("concentration", text, sql, stake, column=dimension.name)


def _has_a_twin(groups: Sequence[Group]) -> bool:
    """Whether the lead would differ if labels that look the same in the reply were one: SoyA and Soya."""
    joined: defaultdict[tuple[str, ...], float] = defaultdict(float)
    for group in groups[:_MOST_COMPARED]:
        joined[say.words_of(short(group.label, 24).casefold()) or (group.label,)] += group.values[0] or 0
    return max(joined.values()) > (groups[0].values[0] or 0)


def _profit_share(frame: Frame, group: Group) -> str:
    index = frame.find("profit")
    if not index:
        return ""
    own, total = group.values[index] or 0, frame.totals()[index] or 0
    return f" and {percent(own / total)} of {noun(frame.measures[index].name)}" if 0 < own <= total else ""


def _loss(frame: Frame, dimension: Column) -> Finding | None:
    index = frame.find("profit")
    groups = frame.groups(dimension)
    if index is None or len(groups) < 2:
        return None
    losers = sorted(
        (g for g in groups if (g.values[index] or 0) < 0 and g.key is not None),
        key=lambda g: g.values[index] or 0,
    )
    if not losers or len(losers) == len(groups):  # then it is no group's doing
        return None
    worst, profit = losers[0], frame.measures[index]
    loss = -(worst.values[index] or 0)
    text = f"{short(worst.label)} loses {profit.show(loss)}"
    if index and frame.main.kind == "revenue":
        text += f" on {frame.main.show(worst.values[0] or 0)} of {noun(frame.main.name)}"
    if len(losers) > 1:
        text += f"; {len(losers):,} of {len(groups):,} by {short(dimension.name)} make a loss"
    weight = loss / sum(abs(group.values[index] or 0) for group in groups)
    if weight < _NOTABLE_LOSS and len(groups) > MOST_CATEGORIES:
        return None
    stake = (0.9 if weight >= _NOTABLE_LOSS else 0.5) + 0.05 * weight
    return Finding("loss", text + ".", frame.shares_sql(dimension), stake, column=dimension.name)


def _margins(frame: Frame, dimension: Column) -> Finding | None:
    index, groups = frame.find("profit"), frame.groups(dimension)
    total = frame.totals()[0] or 0
    if not index or frame.main.kind != "revenue" or total <= 0 or len(groups) > MOST_CATEGORIES:
        return None
    margins = sorted(
        ((group.values[index] or 0) / sales, group.label)
        for group in groups
        if group.key is not None and (sales := group.values[0] or 0) >= _SMALLEST_GROUP * total
    )
    if len(margins) < 2 or (gap := margins[-1][0] - margins[0][0]) < _NOTABLE_MARGIN_GAP:
        return None
    ends: Sequence[str] = [
        f"{format_amount(margin, percent=True)} {_for(dimension, label)}"
        for margin, label in (margins[-1], margins[0])
    ]
    sql = frame.shares_sql(dimension)
    return Finding(
        "ratio", f"Margin is {ends[0]}, {ends[1]}.", sql, 0.6 + min(gap, 0.3) / 1.5, column=dimension.name
    )


def _for(dimension: Column, label: str) -> str:
    if say.NOTHING.is_all_of(label):
        subject, _, last = dimension.name.rpartition(" ")
        return f"with no {noun(subject if subject and last.lower() in _GRADE_COLUMNS else dimension.name)}"
    return f"at {label}" if _GRADES.is_all_of(label) else f"for {short(label)}"
