"""How one piece of text spells a number."""

import re
from dataclasses import dataclass

CURRENCY = (
    r"(?:US|AU|CA|NZ|HK|NT|MX|[ACRS])?\$|[€£¥￥₹₩₽₺₪₫฿₦₱₴]|Rs\.?|kr\.?|Fr\.|zł|Kč|Ft|RM|Rp|元|円|руб\.?"
    r"|USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|INR|SEK|NOK|DKK|PLN|CZK|HUF|RON|BRL|MXN|ZAR|SGD|HKD|KRW|TRY|RUB"
    r"|AED|SAR|ILS|THB|IDR|MYR|PHP|NGN|KES|TWD|UAH|ARS|CLP|COP|EGP|PKR|VND"
)
_UNIT = r"kg|mg|g|lbs?|oz|km|cm|mm|ml|kWh|MWh|pcs|units?|hrs?|hours?|days?"
_MINUS = "-−–"
WIDE, NARROW = "０１２３４５６７８９．，－（）", "0123456789.,-()"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TO_NARROW = str.maketrans(WIDE, NARROW)
_NUMBER = re.compile(
    rf"""'?(?P<before>(?:[-−–+(△▲]|{CURRENCY}|\s|Â(?=£)|\\)*)  # £ and ¥ in the wrong encoding
    (?P<digits>[0-9](?:[0-9.,'’ \u00a0\u202f\u2009]*[0-9])?|[.,][0-9]+)
    (?P<exponent>[eE][-+]?[0-9]{{1,3}})?
    (?P<scale>[kKM]\b|m\b|bn\b|B\b|[万萬亿億])?
    (?P<after>(?:[.,][-–]|(?<=[.,]\d\d)\+|[-−)%％]|{CURRENCY}|\s)*)
    (?:(?P<side>(?i:CR|DR)|(?:(?<=,\d\d)|(?<=,\d\d\s)|(?<=€\s))[SH])\.?|(?P<unit>{_UNIT}))?
    (?:(?<![-−])(?:[*†‡{SUPERSCRIPTS}]+|\([a-z]\)|\[(?:[a-z]{{1,2}}|note\ \d+)\]  # a footnote's mark
    |(?<=\d\s)[bdepru]{{1,3}}))?""",
    re.VERBOSE,
)
_CURRENCY = re.compile(CURRENCY)
_POWERS = {"k": 3, "m": 6, "b": 9, "bn": 9, "万": 4, "萬": 4, "亿": 8, "億": 8}


def _grammar(group: str, mark: str) -> re.Pattern[str]:
    thousands = rf"[1-9]\d{{0,2}}(?:(?:{group}\d{{3}})+|(?:['’\s]\d{{3}})+)"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if group == "," else ""
    return re.compile(rf"(?:{thousands}{lakhs}|\d*)(?:{mark}\d+)?")


_GRAMMARS = {".": _grammar(",", r"\."), ",": _grammar(r"\.", ",")}


@dataclass(frozen=True)
class Spelling:
    digits: str  # with their separators
    marks: str  # the decimal marks under which the digits make sense: ".", "," or both
    lead: int  # characters before the digits
    trail: int  # characters after the digits and exponent
    negative: bool
    power: int  # of ten: -2 for a percentage, 3 for "k"
    exponent: bool
    currency: str
    unit: str
    side: str  # CR or DR; or H or S, for Haben and Soll
    wide: bool  # typed in full-width characters

    @property
    def ambiguous(self) -> bool:
        """Like 1,234: its value depends on the convention."""
        return len(self.marks) == 2 and any(mark in self.digits for mark in ".,")

    def places(self, mark: str) -> tuple[int, int]:
        """Digits before and after the decimal mark."""
        whole, _, fraction = self.digits.partition(mark)
        return sum(map(str.isdigit, whole)) + self.power, max(0, len(fraction) - self.power)


def spell_number(text: str) -> Spelling | None:
    """None unless the whole text is one number. Texts that differ only in their digits spell alike."""
    match = _NUMBER.fullmatch(text.translate(_TO_NARROW))
    if not match:
        return None
    marks = "".join(mark for mark, grammar in _GRAMMARS.items() if grammar.fullmatch(match["digits"]))
    around = match["before"] + " " + re.sub(r"^[.,][-–]", "", match["after"])  # 12.– is twelve francs
    currencies = _CURRENCY.findall(around)
    minuses = sum(around.count(sign) for sign in _MINUS + "△▲")
    scale = (match["scale"] or "").lower()
    if not marks or minuses > 1 or len(currencies) > 1 or around.count("(") != around.count(")"):
        return None
    if scale and scale.isascii() and not currencies:  # 5m may be metres, and 4K a product
        return None
    return Spelling(
        digits=match["digits"],
        marks=marks,
        lead=match.start("digits"),
        trail=len(text) - max(match.end("digits"), match.end("exponent")),
        negative=bool(minuses) or "(" in around,
        power=-2 if "%" in around or "％" in around else _POWERS.get(scale, 0),
        exponent=bool(match["exponent"]),
        currency=currencies[0] if currencies else "",
        unit=match["unit"] or "",
        side=(match["side"] or "").upper(),
        wide=match.string != text,
    )


def format_currency(number_format: str) -> str:
    """The currency that an Excel number format shows."""
    if tagged := re.search(r"\[\$([^\]-]+)", number_format):
        return tagged[1].strip()
    found = _CURRENCY.search(re.sub(r'\[[^\]]*\]|_.|["\\]', "", number_format))
    return found[0] if found else ""


def is_percent_format(number_format: str) -> bool:
    return "%" in re.sub(r'"[^"]*"|[\\_].', "", number_format)
