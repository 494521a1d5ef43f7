"""Seeded formulas that nest proven calls at random, since a call may go wrong only inside another."""

import random
import re

from tests.support.formula_table._cases import Case

# N, T and B stand for a number, a text and a test; n, t and b for columns of them.
_RULES = {
    "N": (
        "C3|D4|J3|K2|2|Rate|COUNT(E2:E13)",
        "SUM(@n)|MAX(@n)|MIN(@n)|AVERAGE(@n)|MEDIAN(@n)|SUMPRODUCT(@n,@n)|SUMPRODUCT(--(@b))|SUM((@b)*@n)|(@N+@N)|(@N*@N)|"
        'ABS(@N)|LEN(@T)|IF(@B,@N,@N)|LARGE(@n,2)|IFERROR(MATCH(TRUE,@b,0),0)|COUNTIF(B2:B13,"="&@T&"h")|'
        'SUMIFS(D2:D13,C2:C13,">"&INT(@N))|SUM(IF(@b,@n))|IFERROR(LOOKUP(2,1/(@b),@n),-1)|INDEX(D2:D13,MATCH(MAX(@n*0+J2:J13),J2:J13,0))',
    ),
    "T": (
        'B2|G4|N5|"East"',
        'UPPER(@T)|TRIM(@T)|LEFT(@T,4)|(@T&@T)|IF(@B,@T,@T)|TEXTJOIN("",TRUE,LEFT(@t,1))|(""&INT(@N))|'
        'IFERROR(VLOOKUP(@T&"x",B2:G13,6,0),@T)',
    ),
    "B": ("C3>4|C4>0", '@N>@N|@T=@T|AND(@B,@B)|OR(@b)|NOT(@B)|ISNUMBER(SEARCH("t",@T))'),
    "n": (
        "C2:C13|F2:F13|J2:J13|Sales[Qty]|Doubled|ROW(C2:C13)|MONTH(A2:A13)",
        "(@n+@n)|(@n*@N)|(@N-@n)|ABS(@n)|ROUND(@n/7,1)|MOD(INT(@n),3)|LEN(@t)|IF(@b,@n,@N)|IF(@B,@n,@n)|"
        'IFERROR(FIND("t",@t),0)|COUNTIF(C2:C13,INT(@n))|SUMIF(B2:B13,@t&"h",C2:C13)|WEEKDAY(A2:A13+ABS(INT(@n)))',
    ),
    "t": (
        "B2:B13|G2:G13|N2:N13",
        'TRIM(@t)|LOWER(@t)|LEFT(@t,4)|RIGHT(@t,J2:J13)|(@t&@T)|IF(@b,@t,"no")|SUBSTITUTE(@t,"t","")|TEXT(INT(@n),"000")',
    ),
    "b": (
        'C2:C13>4|B2:B13="north"|ISBLANK(E2:E13)',
        '@n>@N|@n<=@n|@t=@T|@t<>""|ISNUMBER(SEARCH("e",@t))|NOT(@b)|EXACT(@t,@t)',
    ),
}


def composed(count=1_000, seed=0):
    chance = random.Random(seed)

    def grown(kind, depth):
        leaves, branches = _RULES[kind]
        rule = chance.choice((branches if depth > chance.random() * 1.5 else leaves).split("|"))
        return re.sub("@(.)", lambda part: grown(part[1], depth - 1), rule)

    return [Case.of(grown(chance.choice("NNNNTBn"), 3)) for _ in range(count)]
