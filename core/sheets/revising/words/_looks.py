"""Forms that change how the sheet looks."""

import re
from dataclasses import replace

from core.sheets import column_letter
from core.sheets.revising._finding import unquoted
from core.sheets.revising._looks import FIRST_RECORD, HEADER, LAST_RECORD, TOTALS
from core.sheets.revising._step import Step
from core.sheets.revising.words._form import CELLS, COLUMN, COUNT, DELETE, WHERE, Form, Said

_COLOUR = r"yellow|green|red|orange|blue|purple|pink|gr[ae]y|black|white|#[0-9a-f]{6}"
_IN_COLOUR = rf"(?:(?: in| with| as)? (?:light )?(?P<colour>{_COLOUR}))?"
_KINDS = r"column|bar|line|area|pie|scatter"
_NAMED_ROWS = {
    HEADER: r"(?:column )?head(?:er|ing)s?(?: row)?|top row",
    TOTALS: r"(?:sub)?totals?(?: rows?)",
    FIRST_RECORD: r"first (?:data row|record|result)",
    LAST_RECORD: r"(?:last|bottom) row",
}
_FORMATS = {
    r"percent(?:ages?)?|%": "0{}%",
    r"dates?": "date",
    r"text": "text",
    r"(?:whole numbers?|integers?)": "#,##0",
    r"numbers?|money|currency|": "#,##0{}",
    r"dollars?|usd|\$": '"$"#,##0{}',
    r"euros?|eur|€": '"€"#,##0{}',
    r"pounds?|gbp|£": '"£"#,##0{}',
}
_COMPARES = r"\s*[<>≥≤]|\s(?:over|above|under|below|between|(?:greater|more|less) than|at (?:least|most))\s"


def _cells(said: Said, look: Step) -> Step | None:
    """`look`, on whatever the statement's target names."""
    text = re.sub(r"^(?:all )?(?:the )?", "", said["target"], flags=re.IGNORECASE)
    step, rule = replace(look, action="format"), replace(look, action="conditional_format")
    if said.is_column(text):
        return replace(step, columns=[text])
    for name, words in _NAMED_ROWS.items():
        if re.fullmatch(words, text, re.IGNORECASE):
            return replace(step, range=name)
    if rows := re.fullmatch(r"rows? (\d+)(?:\s*(?:[-:–]|to|through)\s*(\d+))?|first row", text, re.I):
        return replace(step, range=f"{rows[1] or 1}:{rows[2] or rows[1] or 1}")
    is_mark = look.highlight not in ("", "none") or look.colour or look.bold
    if found := re.fullmatch(
        rf"(?:(?:rows?|lines?|records?|cells?)|(?P<name>.+?)) {WHERE} (?P<where>.+)", text, re.I
    ):
        columns = said.columns(found["name"]) if found["name"] else []
        return replace(rule if is_mark else step, columns=columns, where=found["where"])
    kinds = r"(?P<how>duplicates?|(?:top|bottom) \d+%?|negatives?|blanks?|empty)"
    if is_mark and (
        found := re.fullmatch(
            rf"{kinds}(?: values| numbers| cells| rows)?(?: in| of| by)? (?P<name>.+)", text, re.I
        )
    ):
        column, how = said.column(found["name"]), found["how"].lower()
        where = {"n": f"{column} < 0", "b": f"{column} is blank", "e": f"{column} is blank"}.get(how[0], "")
        if how.startswith(("top", "bottom", "dup")):
            return replace(rule, columns=[column], how="duplicates" if how.startswith("dup") else how)
        return replace(rule, columns=[column], where=where)
    if is_mark and (found := re.search(_COMPARES, text, re.IGNORECASE)):
        column = said.column(text[: found.start()])
        return replace(rule, columns=[column], where=column + text[found.start() :])
    target = said.target(text)
    return replace(step, range=target.range, columns=target.columns)


def _style(said: Said) -> Step | None:
    words = said["style"].lower()
    is_on = not said["off"]
    bold, italic = (is_on if word in words else None for word in ("bold", "italic"))
    colour = re.search(_COLOUR, words)
    return _cells(said, Step("", bold=bold, italic=italic, colour=colour[0] if colour else ""))


def _highlight(said: Said) -> Step | None:
    return _cells(said, Step("", highlight=said["colour"].lower() or said["first"].lower() or "yellow"))


def _number_format(said: Said) -> Step | None:
    wanted = re.fullmatch(
        rf"(?:an? )?(?P<kind>.*?) ?(?:(?:with |to )?(?P<places>\d|no|{COUNT}) "
        rf"(?:decimals?(?: places?)?|dp))?",
        said["format"],
        re.I,
    )
    assert wanted
    code = next((code for words, code in _FORMATS.items() if re.fullmatch(words, wanted["kind"], re.I)), "")
    places = (wanted["places"] or "").lower()
    count = (
        0
        if places == "no"
        else Said(wanted, said.bench, "").count("places")
        if places
        else 1
        if "%" in code
        else 2
    )
    code = code.format("." * bool(count) + "0" * count) or unquoted(said["format"])
    return _cells(said, Step("", number_format=code))


def _width(said: Said) -> Step:
    everything = re.fullmatch(
        rf"(?:all )?(?:the )?(?:{COLUMN}|everything)?(?: ?widths?)?", said["target"], re.I
    )
    columns = [] if everything else said.columns(said["target"])
    return Step("width", columns=columns, count=int(said["width"] or 0))


def _freeze(said: Said) -> Step | None:
    step = Step("freeze")
    for text in re.split(r" and (?:the )?", said["target"].lower().removeprefix("the ")):
        counted = re.fullmatch(
            rf"(?:first|top|left(?:most)?)? ?(?P<count>{COUNT})? ?(?P<what>row|col(?:umn)?)s?", text
        )
        if re.fullmatch(rf"{_NAMED_ROWS[HEADER]}|panes?", text):
            step = replace(step, range=HEADER)
        elif counted and counted["what"] == "row":
            step = replace(step, count=Said(counted, said.bench, "").count())
        elif counted:
            step = replace(step, columns=[column_letter(max(Said(counted, said.bench, "").count() - 1, 0))])
        elif row := re.fullmatch(r"rows? (?:1\s*(?:[-:–]|to|and)\s*)?(\d+)", text):
            step = replace(step, count=int(row[1]))
        else:
            step = replace(step, columns=[said.column(text)])
    return step


def _chart(said: Said) -> Step | None:
    kind, title = said["kind"].lower() or said["kind_after"].lower(), unquoted(said["title"])
    if re.fullmatch(CELLS, said["figures"], re.IGNORECASE) and not said["by"]:
        return Step("chart", range=said["figures"].upper(), how=kind, title=title)
    if not said["by"]:
        return None
    return Step(
        "chart", columns=said.columns(said["figures"]), by=[said.column(said["by"])], how=kind, title=title
    )


def _scale(said: Said) -> Step:
    how = "bars" if "bar" in said["kind"].lower() else "scale"
    return replace(said.target(said["target"]), action="conditional_format", how=how)


_STYLE = rf"(?:bold|italics?|{_COLOUR})(?:(?:,| and)? (?:bold|italics?|{_COLOUR}))*"
_CHART = rf"(?:(?P<kind>{_KINDS}) )?(?:chart|graph|plot)"

FORMS: tuple[Form, ...] = (
    (
        rf"(?:(?:add|insert|create|make|draw|put) (?:an? )?)?(?:native )?{_CHART}"
        rf"(?: of| for| showing| from)? (?P<figures>.+?)(?: (?:by|per|against|over|vs\.?) (?P<by>.+?))?"
        rf"(?: as (?:an? )?(?P<kind_after>{_KINDS})(?: chart)?)?"
        rf"(?:,? (?:titled|called|named) (?P<title>.+))?",
        _chart,
    ),
    (
        r"(?:add |apply |show )?(?:an? )?(?P<kind>colou?r scale|heat ?map|data bars?) (?:to|on|in|for) "
        r"(?P<target>.+)",
        _scale,
    ),
    (
        r"unfreeze(?: (?:the |all )?(?:panes?|everything|rows?|columns?|headers?))?",
        lambda _: Step("freeze", count=0),
    ),
    (r"freeze (?P<target>.+)", _freeze),
    (
        r"(?:auto-? ?(?:fit|size)|fit|resize)(?: (?P<target>.+?))??"
        r"(?: to (?:fit|(?:the |their |its )?contents?))?",
        _width,
    ),
    (r"widen (?P<target>.+?)(?: to (?P<width>\d+))?", _width),
    (r"make (?P<target>.+?) (?:wider|(?P<width>\d+) (?:characters )?wide)", _width),
    (
        r"(?:set |change )?(?:the )?(?:column )?width (?:of )?(?P<target>.+?)(?: to |\s*=\s*)(?P<width>\d+)",
        _width,
    ),
    (r"(?:set |change )?(?P<target>.+?) width(?: to |\s*=\s*| )(?P<width>\d+)", _width),
    (
        rf"(?:(?:clear|{DELETE}) (?:the )?(?:highlight(?:s|ing)?|fill|colou?rs?) (?:from|in|of|on)"
        rf"|unhighlight) (?P<target>.+)",
        lambda said: _cells(said, Step("", highlight="none")),
    ),
    (rf"(?P<off>un|{DELETE} (?:the )?)(?P<style>bold|italics?)(?: from| in| of| on)? (?P<target>.+)", _style),
    (
        rf"(?:highlight|colou?r|shade|mark)(?: in)?(?: (?P<first>{_COLOUR}))? (?P<target>.+?){_IN_COLOUR}",
        _highlight,
    ),
    (r"(?P<style>bold(?: and italic)?|italic)(?:en|i[sz]e)? (?P<target>.+)", _style),
    (rf"(?:make|format|put) (?P<target>.+?) (?:in |as )?(?P<style>{_STYLE})(?: text)?", _style),
    (r"(?:format|show|display) (?P<target>.+?) (?:as|in|to|(?=with )) ?(?P<format>.+)", _number_format),
    (
        r"(?P<side>left|right|cent(?:er|re))(?:[- ]align)? (?P<target>.+)",
        lambda said: _cells(said, Step("", align=said["side"].lower())),
    ),
    (
        r"align (?P<target>.+?) (?:to the )?(?P<side>left|right|cent(?:er|re))",
        lambda said: _cells(said, Step("", align=said["side"].lower())),
    ),
    (r"wrap (?:(?:the )?text (?:in|of) )?(?P<target>.+)", lambda said: _cells(said, Step("", wrap=True))),
)
