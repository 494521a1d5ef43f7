"""What the file format and Excel demand of particular functions."""

from collections.abc import Container
from importlib.resources import files


def lines_of(name: str) -> list[str]:
    """A list that is kept beside this module, without its comments."""
    lines = files(__package__).joinpath(name).read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


_LATER_FUNCTIONS = """
ACOT ACOTH AGGREGATE ANCHORARRAY ARABIC ARRAYTOTEXT BASE BETA.DIST BETA.INV BINOM.DIST BINOM.DIST.RANGE
BINOM.INV BITAND BITLSHIFT BITOR BITRSHIFT BITXOR BYCOL BYROW CEILING.MATH CEILING.PRECISE CHISQ.DIST
CHISQ.DIST.RT CHISQ.INV CHISQ.INV.RT CHISQ.TEST CHOOSECOLS CHOOSEROWS COMBINA CONCAT CONFIDENCE.NORM
CONFIDENCE.T COT COTH COVARIANCE.P COVARIANCE.S CSC CSCH DAYS DECIMAL DROP ENCODEURL ERF.PRECISE ERFC.PRECISE
EXPAND EXPON.DIST F.DIST F.DIST.RT F.INV F.INV.RT F.TEST FIELDVALUE FILTERXML FLOOR.MATH FLOOR.PRECISE
FORECAST.ETS FORECAST.ETS.CONFINT FORECAST.ETS.SEASONALITY FORECAST.ETS.STAT FORECAST.LINEAR FORMULATEXT GAMMA
GAMMA.DIST GAMMA.INV GAMMALN.PRECISE GAUSS GROUPBY HSTACK HYPGEOM.DIST IFNA IFS IMCOSH IMCOT IMCSC IMCSCH
IMSEC IMSECH IMSINH IMTAN ISFORMULA ISOMITTED ISOWEEKNUM LAMBDA LET LOGNORM.DIST LOGNORM.INV MAKEARRAY MAP
MAXIFS MINIFS MODE.MULT MODE.SNGL MUNIT NEGBINOM.DIST NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NUMBERVALUE
PDURATION PERCENTILE.EXC PERCENTILE.INC PERCENTOF PERCENTRANK.EXC PERCENTRANK.INC PERMUTATIONA PHI PIVOTBY
POISSON.DIST QUARTILE.EXC QUARTILE.INC RANDARRAY RANK.AVG RANK.EQ REDUCE REGEXEXTRACT REGEXREPLACE REGEXTEST
RRI SCAN SEC SECH SEQUENCE SHEET SHEETS SINGLE SKEW.P SORTBY STDEV.P STDEV.S SWITCH T.DIST T.DIST.2T T.DIST.RT
T.INV T.INV.2T T.TEST TAKE TEXTAFTER TEXTBEFORE TEXTJOIN TEXTSPLIT TOCOL TOROW TRIMRANGE UNICHAR UNICODE
UNIQUE VALUETOTEXT VAR.P VAR.S VSTACK WEIBULL.DIST WRAPCOLS WRAPROWS XLOOKUP XMATCH XOR Z.TEST
"""
PREFIXES = dict.fromkeys(_LATER_FUNCTIONS.split(), "_xlfn.") | dict.fromkeys(
    ("FILTER", "SORT"), "_xlfn._xlws."
)
"""Functions newer than Excel 2007 are stored with a prefix; without it they show #NAME?."""

_REACH_OUTSIDE = (
    "WEBSERVICE IMAGE CALL REGISTER.ID RTD DDE IMPORTXML IMPORTDATA IMPORTHTML IMPORTRANGE IMPORTFEED"
)
REACH_OUTSIDE = frozenset(_REACH_OUTSIDE.split())

_RETURN_ARRAYS = """
ANCHORARRAY BYCOL BYROW CHOOSECOLS CHOOSEROWS DROP EXPAND FILTER FREQUENCY GROUPBY HSTACK LINEST MAKEARRAY
MAP MINVERSE MMULT PIVOTBY RANDARRAY SCAN SEQUENCE SORT SORTBY TAKE TEXTSPLIT TOCOL TOROW TRANSPOSE TREND
UNIQUE VSTACK WRAPCOLS WRAPROWS
"""
RETURN_ARRAYS = frozenset(_RETURN_ARRAYS.split())

ARGUMENT_COUNTS = {
    name: range(int(least), int(most) + 1)
    for line in lines_of("argument_counts.txt")
    for least, most, *names in [line.split()]
    for name in names
}
"""Excel calls a whole file corrupt if one formula has too few arguments or too many."""

_CRITERIA = "each range needs its condition"
PAIRED = {
    **dict.fromkeys(("SUMIFS", "AVERAGEIFS", "MAXIFS", "MINIFS"), (1, _CRITERIA)),
    "COUNTIFS": (0, _CRITERIA),
    "IFS": (0, "each test needs its value, so write a last resort as TRUE, value"),
    "LET": (1, "each name needs its value, and the result comes last"),
}
"""How many arguments stand outside the pairs, and what the pairs are."""

_FIRST_IS_REFERENCE = """
AREAS COLUMN COUNTBLANK COUNTIF DAVERAGE DCOUNT DCOUNTA DGET DMAX DMIN DPRODUCT DSTDEV DSTDEVP DSUM DVAR
DVARP FORMULATEXT ISFORMULA OFFSET PHONETIC ROW ANCHORARRAY
"""
REFERENCE_ONLY: dict[str, Container[int]] = {
    **dict.fromkeys(_FIRST_IS_REFERENCE.split(), (0,)),
    **dict.fromkeys(("CELL", "RANK", "RANK.AVG", "RANK.EQ"), (1,)),
    **dict.fromkeys(("SUMIF", "AVERAGEIF"), (0, 2)),
    **dict.fromkeys(("SUMIFS", "AVERAGEIFS", "MAXIFS", "MINIFS"), (0, *range(1, 255, 2))),
    "COUNTIFS": range(0, 255, 2),
    "SUBTOTAL": range(1, 255),
    "AGGREGATE": range(4, 255),
}
"""The positions, from 0, at which the grammar allows only a reference."""

_RETURN_REFERENCES = "ANCHORARRAY CHOOSE DROP IF IFS INDEX INDIRECT LET OFFSET SWITCH TAKE TRIMRANGE XLOOKUP"
RETURN_REFERENCES = frozenset(_RETURN_REFERENCES.split())

DYNAMIC_ARRAY_METADATA = (
    '<metadata xmlns="{}" xmlns:xda="http://schemas.microsoft.com/office/spreadsheetml/2017/dynamicarray">'
    '<metadataTypes count="1"><metadataType name="XLDAPR" minSupportedVersion="120000" copy="1" pasteAll="1"'
    ' pasteValues="1" merge="1" splitFirst="1" rowColShift="1" clearFormats="1" clearComments="1" assign="1"'
    ' coerce="1" cellMeta="1"/></metadataTypes><futureMetadata name="XLDAPR" count="1"><bk><extLst>'
    '<ext uri="{{bdbb8cdc-fa1e-496e-a857-3c3f30c029c3}}">'
    '<xda:dynamicArrayProperties fDynamic="1" fCollapsed="0"/>'
    '</ext></extLst></bk></futureMetadata><cellMetadata count="1"><bk><rc t="1" v="0"/></bk></cellMetadata>'
    "</metadata>"
)
"""The part by which `cm="1"` marks a formula that spills."""
