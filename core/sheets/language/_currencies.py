"""Currencies, by their codes and symbols."""

import re

# ISO 4217, with the codes withdrawn since 2000 that files still hold, and the markets' RMB and CNH.
CURRENCY_CODES = frozenset(
    """
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BOV BRL BSD BTN BWP BYN BZD
    CAD CDF CHE CHF CHW CLF CLP CNY COP COU CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL
    GHS GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD
    KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO
    NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD
    SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD USN UYI UYU UYW UZS VED VES VND VUV
    WST XAF XAG XAU XCD XCG XDR XOF XPD XPF XPT YER ZAR ZMW ZWG
    BYR CUC EEK GHC HRK LTL LVL MRO MZM RUR SKK SLL TRL VEB VEF ZMK ZWD ZWL RMB CNH
    """.split()  # noqa: SIM905
)
# These mean a currency wherever they stand, in any case. Others may be words: ALL, Try, KGS, Sdn Bhd.
FAMILIAR_CODES = frozenset(
    """
    USD EUR GBP JPY CNY RMB CHF CAD AUD NZD SEK NOK DKK PLN CZK HUF INR BRL MXN ZAR SGD HKD KRW AED SAR ILS
    RUB THB IDR MYR TWD NGN UAH CLP EGP PKR VND
    """.split()  # noqa: SIM905
)
THREE_DECIMALS = frozenset({"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"})
# Each symbol with the code that it most often stands for.
_SYMBOLS = {
    "$": "USD", "US$": "USD", "U$S": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD",
    "NZ$": "NZD", "HK$": "HKD", "NT$": "TWD", "MX$": "MXN", "R$": "BRL", "S$": "SGD", "RD$": "DOP",
    "€": "EUR", "£": "GBP", "￡": "GBP", "E£": "EGP", "¥": "JPY", "￥": "JPY", "円": "JPY", "JP¥": "JPY",
    "CN¥": "CNY", "元": "CNY", "₹": "INR", "Rs": "INR", "Rs.": "INR", "₨": "PKR", "₩": "KRW", "￦": "KRW",
    "원": "KRW", "₽": "RUB", "руб": "RUB", "руб.": "RUB", "р.": "RUB", "₴": "UAH", "грн": "UAH",
    "грн.": "UAH", "₸": "KZT", "₺": "TRY", "TL": "TRY", "₪": "ILS", "₫": "VND", "đ": "VND", "฿": "THB",
    "₦": "NGN", "₱": "PHP", "₵": "GHS", "GH₵": "GHS", "₡": "CRC", "₲": "PYG", "₾": "GEL", "₼": "AZN",
    "৳": "BDT", "zł": "PLN", "Kč": "CZK", "Ft": "HUF", "lei": "RON", "лв": "BGN", "лв.": "BGN",
    "Fr.": "CHF", "SFr.": "CHF", "RM": "MYR", "Rp": "IDR", "Rp.": "IDR", "KSh": "KES", "Ksh": "KES",
    "S/": "PEN", "S/.": "PEN", "Euro": "EUR", "euro": "EUR", "Euros": "EUR", "euros": "EUR",
    "GH¢": "GHS", "VNĐ": "VND", "บาท": "THB", "ر.س": "SAR", "د.إ": "AED", "ج.م": "EGP",
    "FCFA": "", "kr": "", "kr.": "",
}  # fmt: skip
CURRENCY_SYMBOLS = frozenset(_SYMBOLS)
# The symbols of one character that are no letter, for use within [ ] in a pattern.
CURRENCY_SIGNS = "".join(symbol for symbol in _SYMBOLS if len(symbol) == 1 and not symbol.isalpha())
_SPELLED = sorted((symbol for symbol in _SYMBOLS if symbol not in CURRENCY_SIGNS), key=len, reverse=True)
SYMBOL_PATTERN = f"{'|'.join(map(re.escape, _SPELLED))}|[{CURRENCY_SIGNS}]"


def is_currency(text: str) -> bool:
    """Whether the whole text is a code or a symbol: KES, usd, €, zł."""
    text = text.strip()
    return text in CURRENCY_CODES or text in _SYMBOLS or text.upper() in FAMILIAR_CODES


def currency_code(text: str) -> str:
    """The likeliest code, so that € and EUR compare equal. Any other text, kr too, stays as it is."""
    text = text.strip()
    code = _SYMBOLS.get(text) or (text.upper() if text.upper() in CURRENCY_CODES else text.rstrip("."))
    return "CNY" if code == "RMB" else code


def currency_named(header: str) -> str:
    """The currency in a header such as amount_usd, Betrag € or Total (KES), or nothing."""
    for bracketed in re.findall(r"[(\[（](?:in |en )?([^()\[\]（）]+)[)\]）]", header):
        if is_currency(bracketed) and bracketed != "KGS":
            return str(bracketed.upper() if bracketed.upper() in CURRENCY_CODES else bracketed)
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", header)
    if code := next((word.upper() for word in words if word.upper() in FAMILIAR_CODES), ""):
        return code
    sign = re.search(rf"(?:\b[A-Z]{{1,2}})?[{CURRENCY_SIGNS}]", header)
    return "" if not sign else sign[0] if sign[0] in _SYMBOLS else sign[0][-1]
