"""What each calculated function expects at each position.

| Letter | Expects |
|---|---|
| n, t, v | One number, one text, one value of any kind. An array is taken item by item |
| c | One condition, such as ">5" |
| m | A constant that picks the function's way of working, so that each value needs its own proof |
| r | A range or an array |
| s | The same, of numbers, where several sheets may be named at once |
| p | Anything, which is passed on as the result |

The letters after a | repeat.
"""

_BY_LETTERS = {
    "": "TRUE FALSE NA PI TODAY",
    "n": """ABS INT SIGN EVEN ODD SQRT LN LOG10 SIN COS ATAN RADIANS DEGREES EXP FACT ISEVEN ISODD CHAR
        UNICHAR YEAR MONTH DAY ISOWEEKNUM HOUR MINUTE SECOND NORM.S.INV""",
    "nn": """ROUND ROUNDUP ROUNDDOWN TRUNC MOD QUOTIENT POWER LOG CEILING FLOOR MROUND CEILING.MATH FLOOR.MATH
        COMBIN EDATE EOMONTH DAYS DAYS360 EFFECT NOMINAL""",
    "nnn": "DATE TIME SLN RRI NPER RATE",
    "nnnn": "SYD DB DDB SEQUENCE",
    "nnnm": "NORM.DIST",
    "nnnnm": "PMT FV PV",
    "nnnnnm": "IPMT PPMT CUMIPMT CUMPRINC",
    "nm": "WEEKDAY WEEKNUM",
    "nnm": "DATEDIF YEARFRAC ADDRESS",
    "nnr": "NETWORKDAYS WORKDAY",
    "nnmr": "NETWORKDAYS.INTL WORKDAY.INTL",
    "nrm": "RANK RANK.EQ RANK.AVG",
    "nrr": "FORECAST FORECAST.LINEAR XNPV",
    "n|s": "NPV",
    "n|p": "CHOOSE",
    "t": "LEN TRIM UPPER LOWER PROPER CLEAN CODE UNICODE DATEVALUE TIMEVALUE INDIRECT",
    "tn": "LEFT RIGHT REPT",
    "tnn": "MID",
    "tnnt": "REPLACE",
    "tt": "EXACT TEXTBEFORE TEXTAFTER TEXTSPLIT",
    "ttn": "FIND SEARCH",
    "tttn": "SUBSTITUTE",
    "tmm": "NUMBERVALUE",
    "|t": "CONCATENATE",
    "tm|r": "TEXTJOIN",
    "v": "NOT ISBLANK ISNUMBER ISTEXT ISNONTEXT ISERROR ISERR ISNA ISLOGICAL VALUE",
    "vv": "IFERROR IFNA HYPERLINK",
    "vm": "TEXT",
    "vpp": "IF",
    "|vv": "IFS",
    "v|v": "SWITCH",
    "vrm": "MATCH",
    "vr": "XMATCH",
    "vrr": "LOOKUP",
    "vrnm": "VLOOKUP HLOOKUP",
    "vrrvmm": "XLOOKUP",
    "|s": """SUM AVERAGE MIN MAX COUNT PRODUCT MEDIAN SUMSQ STDEV STDEV.S STDEV.P STDEVP VAR VAR.S VAR.P VARP
        AVEDEV MODE MODE.SNGL GEOMEAN""",
    "|r": "COUNTA SUMPRODUCT AND OR XOR CONCAT VSTACK HSTACK",
    "r": "COUNTBLANK ROW COLUMN ROWS COLUMNS TRANSPOSE UNIQUE N T",
    "rr": "CORREL SLOPE INTERCEPT RSQ COVARIANCE.P COVARIANCE.S FREQUENCY MMULT",
    "rn": """LARGE SMALL PERCENTILE PERCENTILE.INC PERCENTILE.EXC QUARTILE QUARTILE.INC IRR TAKE DROP
        CHOOSECOLS""",
    "rnn": "INDEX",
    "rnm": "SORT",
    "rnnnn": "OFFSET",
    "rrn": "XIRR",
    "rrm": "SORTBY",
    "rrv": "FILTER",
    "rc": "COUNTIF",
    "rcr": "SUMIF AVERAGEIF",
    "|rc": "COUNTIFS",
    "r|rc": "SUMIFS AVERAGEIFS MAXIFS MINIFS",
    "mr": "SUBTOTAL",
    "mmrn": "AGGREGATE",
}
_LETTERS = {name: letters for letters, names in _BY_LETTERS.items() for name in names.split()}

ONE_VALUE = frozenset("ntvc")

_REFUSE_RANGES = """EDATE EOMONTH NETWORKDAYS WORKDAY YEARFRAC WEEKNUM MROUND QUOTIENT ISEVEN ISODD
    EFFECT NOMINAL CUMIPMT CUMPRINC XNPV XIRR NETWORKDAYS.INTL WORKDAY.INTL"""
REFUSE_RANGES = frozenset(_REFUSE_RANGES.split())
"""Once an add-in's, these give #VALUE! for a range where they take one value, though not for an array."""


def letters_of(name: str, count: int) -> str | None:
    """One letter for each argument; None if the function, or its last argument, is not calculated here."""
    fixed, _, repeated = _LETTERS.get(name, "").partition("|")
    letters = (fixed + repeated * count)[:count]
    return letters if name in _LETTERS and len(letters) == count else None


def shapes_of(name: str, kinds: list[str]) -> list[str]:
    """Such as `VLOOKUP(v,r,v,0)`. Where arguments repeat, there is one shape for each repetition."""
    fixed, _, repeated = _LETTERS.get(name, "").partition("|")
    head, rest = kinds[: len(fixed)], kinds[len(fixed) :]
    if not repeated:
        return [f"{name}({','.join(kinds)})"]
    groups = (rest[start : start + len(repeated)] for start in range(0, len(rest) or 1, len(repeated)))
    return [f"{name}({','.join([*head, *group])},…)" for group in groups]
