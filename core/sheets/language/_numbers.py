"""How one piece of text spells a number, in a file or in a command."""

import re
from dataclasses import dataclass
from decimal import Decimal

from core.errors import UserError
from core.sheets.language._currencies import CURRENCY_CODES, FAMILIAR_CODES, SYMBOL_PATTERN, is_currency

# A lone letter is the rand or the naira only before cents.
_CURRENCY = rf"{SYMBOL_PATTERN}|[A-Z]{{3}}|usd|eur|gbp|[RN](?=[\d\s,]+[.,]\d\d\b)"
# Before a bare whole number these are words: TOP 10, SDG 7.
_WORDS_TOO = frozenset({"ALL", "AMD", "AWG", "CHE", "CRC", "CUP", "CVE", "IRR", "SDG", "SOS", "SVC", "TOP"})
_SCALE_WORDS = {
    3: "k thousand thousands tsd tausend mil mille mila тыс тысяч тысячи тысяча tys bin ribu rb nghìn "
    "ngàn duizend tusen tkr teur keur ألف آلاف हज़ार हजार 千 천",
    4: "万 萬 만",
    5: "lakh lakhs lac lacs l लाख",
    6: "m mm mn mio mln mill mil mi million millions millionen millón millones milhão milhões milione "
    "milioni miljoen miljoner milionów miliony milyon млн миллион миллиона миллионов juta jt triệu "
    "mkr meur مليون ملايين",
    7: "crore crores cr करोड़",
    8: "亿 億 억",
    9: "b bn bi billion billions mrd md mds mld milliard milliards milliarde milliarden miliardi "
    "miliardo miljard miljarder miliar milyar bilhão bilhões млрд миллиард миллиарда миллиардов tỷ "
    "مليار अरब",
    12: "t tn trn trillion trillions billionen billón billones bio трлн triliun 兆 조",
}
# The powers of ten that each word may stand for.
SCALES = {
    word: tuple(power for power, words in _SCALE_WORDS.items() if word in words.split())
    for word in " ".join(_SCALE_WORDS.values()).split()
}
_UNIT = (
    r"mg|g|km|cm|mm|ml|kWh|MWh|m[²³]|шт|кг|[个件個台]|/\s?(?:h|hr|hour|day|week|mo|month|yr|year|kg)"
    r"|(?i:kgs?|lbs?|oz|pcs?|ea|stk|stück|units?|hrs?|hours?|days?)"
)
_SCALE = (
    r"(?:[kKMmB]|\s?(?i:mm|mn|bn|mio|mrd|tsd|thousand|[mb]illion|lakhs?|crores?|тыс|млн|млрд)|\s[KMB])\b\.?"
)
_MINUS = "-−–—‐‑‒﹣"
_NO_CENTS = r"(?:[.,:/][-–—=]{1,2})"  # 12.– is twelve francs, and 500/- five hundred rupees
DEBIT_MARKS = ("DR", "DB", "D", "S", "OD")  # and for credits CR, C and H
WIDE, NARROW = "０１２３４５６７８９．，－（）٠١٢٣٤٥٦٧٨٩٫٬´", "0123456789.,-()0123456789.,'"
INVISIBLE = "\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff"  # mostly marks of direction
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_BRACKETED = re.compile(r"(?<=\d)( ?)[(\[]((?i:[CD]r)\.?|[A-Z]{3})[)\]]$")  # 500.00(Dr), 5.00 (USD)
_TO_NARROW = str.maketrans(WIDE, NARROW)
_NUMBER = re.compile(
    rf"""['`=]?(?:(?P<first_side>DR|CR)\s)?
    (?P<before>(?:[{_MINUS}+(<△▲%\s{INVISIBLE}]|{_CURRENCY}
    |Â(?=£)|[Ł\\])*)  # £ and ¥ in the wrong encoding
    (?P<digits>[0-9](?:[0-9.,'’ \u00a0\u202f\u2009]*[0-9])?|[.,][0-9]+)
    (?P<exponent>[eE][-+]?[0-9]{{1,3}})?{_NO_CENTS}?+
    (?P<scale>{_SCALE}|[万萬亿億])??
    (?P<after>(?:(?<=[.,]\d\d)\+|[{_MINUS})>%％\s{INVISIBLE}]|(?!KGS|PCS|STK|HRS|LBS)(?:{_CURRENCY}))*)
    (?:(?P<side>(?i:CR|DR)|(?:(?<=[.,]\d\d)|(?<=[.,]\d\d\s)|(?<=€\s))(?:DB|OD|[SHDC]))\.?|(?P<unit>{_UNIT})\.?)?
    (?:(?<![-−])(?:[*†‡{SUPERSCRIPTS}]+|\([a-z]\)|\[(?:[a-z]{{1,2}}|note\ \d+)\]  # a footnote's mark
    |(?<=\d\s)[bdepru]{{1,3}}))?""",
    re.VERBOSE,
)
_CODE = re.compile(r"[A-Z]{3}[-\d]")
_CURRENCIES = re.compile(_CURRENCY)


def _grammar(group: str, mark: str) -> re.Pattern[str]:
    thousands = rf"[1-9]\d{{0,2}}(?:(?:{group}\d{{3}})+|(?:['’\s]\d{{3}})+)"
    # India groups in twos, and Mexico marks millions with an apostrophe.
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}|[1-9]\d{0,2}['’]\d{3},\d{3}" if group == "," else ""
    return re.compile(rf"(?:{thousands}{lakhs}|\d*)(?:{mark}\d+)?")


_GRAMMARS = {".": _grammar(",", r"\."), ",": _grammar(r"\.", ",")}


def decimal_marks(digits: str) -> str:
    """The decimal marks under which digits and their separators make sense: ".", ",", both or none."""
    return "".join(mark for mark, grammar in _GRAMMARS.items() if grammar.fullmatch(digits))


@dataclass(frozen=True)
class Spelling:
    digits: str  # with their separators
    marks: str  # the decimal marks under which the digits make sense: ".", "," or both
    lead: int  # characters before the digits
    trail: int  # characters after the digits and exponent
    negative: bool
    power: int  # of ten: -2 for a percentage, 3 for "k"
    exponent: str  # as written: E+05
    currency: str
    unit: str
    side: str  # a mark of debit or credit, in capitals
    wide: bool  # typed in full-width characters

    @property
    def ambiguous(self) -> bool:
        """Like 1,234: its value depends on the convention."""
        return len(self.marks) == 2 and any(mark in self.digits for mark in ".,")

    def places(self, mark: str) -> tuple[int, int]:
        """Digits before and after the decimal mark."""
        whole, _, fraction = self.digits.partition(mark)
        return sum(map(str.isdigit, whole)) + self.power, max(0, len(fraction) - self.power)

    def value(self, mark: str) -> Decimal:
        """`mark` is the decimal one, where the digits allow both."""
        whole, _, fraction = self.digits.partition(mark if mark in self.marks else self.marks)
        digits = "".join(filter(str.isdigit, whole)) or "0"
        written = Decimal(f"{'-' * self.negative}{digits}.{fraction}{self.exponent}")
        return written.scaleb(self.power) if self.power else written


def spell_number(text: str) -> Spelling | None:
    """None unless the whole text is one number. Texts that differ only in their digits spell alike."""
    if _CODE.match(text) and text[:3] not in CURRENCY_CODES:  # a quick way out, as most are references
        return None
    narrow = text.translate(_TO_NARROW)
    match = _NUMBER.fullmatch(_BRACKETED.sub(r"\1  \2", narrow) if narrow.endswith((")", "]")) else narrow)
    if not match:
        return None
    marks = decimal_marks(match["digits"])
    around = f"{match['before']} {match['after']}"
    currency = _currency_of(match) if around.strip() else ""
    minuses = sum(around.count(sign) for sign in _MINUS + "△▲")
    scale = (match["scale"] or "").strip(". ").lower()
    unpaired = any(around.count(opening) != around.count(closing) for opening, closing in ("()", "<>"))
    if not marks or minuses > 1 or currency is None or unpaired:
        return None
    if scale.isascii() and 0 < len(scale) < 3 and not currency:  # 5m may be metres, and 4K a product
        return None
    if match["digits"].isdigit() and _is_label(match["before"]):
        return None
    return Spelling(
        digits=match["digits"],
        marks=marks,
        lead=match.start("digits"),
        trail=len(text) - max(match.end("digits"), match.end("exponent")),
        negative=bool(minuses) or "(" in around or "<" in around,
        power=-2 if "%" in around or "％" in around else SCALES.get(scale, (0,))[0],
        exponent=match["exponent"] or "",
        currency=currency,
        unit=match["unit"] or "",
        side=(match["side"] or match["first_side"] or "").upper(),
        wide=narrow != text,
    )


def _currency_of(match: re.Match[str]) -> str | None:
    """None if the letters around a number aren't one currency. In $5.00 CAD the code says which dollar."""
    text = match.string.replace("Ł", "£")
    spans = (match.span("before"), match.span("after"))
    found = [
        symbol[0]
        for start, end in spans
        for symbol in _CURRENCIES.finditer(text, start)
        if symbol.end() <= end
    ]
    codes = [symbol for symbol in found if symbol in CURRENCY_CODES]
    if not all(symbol in ("R", "N") or _is_money(symbol) for symbol in found):
        return None
    return codes[0] if len(found) == 2 and len(codes) == 1 else None if found[1:] else "".join(found)


def _is_money(symbol: str) -> bool:
    return is_currency(symbol) and symbol != "KGS"  # kilograms, far more often than the Kyrgyz som


def _is_label(before: str) -> bool:
    """Whether the letters before a whole number make a name of it, such as TOP 10 or SRD123."""
    return before.strip() in _WORDS_TOO or (before in CURRENCY_CODES and before not in FAMILIAR_CODES)


def parse_number(typed: str) -> Decimal | None:
    """A number in a command: 1,000, $2.5k, 1.5 million, (300), 12%. None if `typed` is not one."""
    text, power = re.sub(r"(?<=\d)_|\.$", "", typed.strip()).replace("—", "-"), 0
    for word in re.finditer(r"(?<=\d) ?([^\W\d]+)", text):
        scale = word[1].casefold()
        if scale == "percent" or (scale in SCALES and scale not in ("l", "t")):  # litres and tonnes
            text, power = text[: word.start()] + text[word.end() :], max(SCALES.get(scale, (-2,)))
            break
    spelling = spell_number(text)
    if not spelling or spelling.side or spelling.unit:
        return None
    if re.fullmatch(r"[1-9]\d{0,2}\.\d00", spelling.digits):
        small, large = spelling.digits.rstrip("0").rstrip("."), spelling.digits.replace(".", "")
        raise UserError(f"“{typed}” could be {small} or {large}. Write it as one of those.")
    return spelling.value(".").scaleb(power)


def format_currency(number_format: str) -> str:
    """The currency that an Excel number format shows."""
    if tagged := re.search(r"\[\$([^\]-]+)", number_format):
        return tagged[1].strip()
    shown = _CURRENCIES.findall(re.sub(r'\[[^\]]*\]|_.|["\\]', "", number_format))
    return next(filter(_is_money, shown), "")


def format_side(number_format: str) -> str:
    """DR or CR, where a format shows that mark whatever the number's sign, as Tally's do."""
    marks = re.findall(r"\b[DC]r\b", number_format.replace("\\", ""), re.IGNORECASE)
    return marks[0].upper() if marks and ";" not in number_format else ""


def is_percent_format(number_format: str) -> bool:
    return "%" in re.sub(r'"[^"]*"|[\\_].', "", number_format)
