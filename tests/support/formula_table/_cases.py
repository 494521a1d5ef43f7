"""From patterns to formulas."""

import itertools
import math
import random
import re
from pathlib import Path
from typing import NamedTuple

from tests.support.formula_table._pools import MANY, ONE

_SLOT = re.compile(r"<([a-z]+)>|\[([^\[\]]*\|[^\[\]]*)\]")
_REFERENCE = re.compile(r'("[^"]*")|(?<![\w.!\[:])(\$?[A-N]\$?\d+(?::\$?[A-N]\$?\d+)?|[A-N]:[A-N])(?![\w(])')
_MOST_OF_A_KIND = 12


class Case(NamedTuple):
    formula: str
    witness: str
    """What LibreOffice is given: the formula itself, unless it lacks one of its functions."""

    @classmethod
    def of(cls, formula, witness=""):
        return cls(_on_data(formula), _on_data(witness or formula))


def generated():
    return list(dict.fromkeys(case for line in _lines("patterns.txt") for case in _expand(*line)))


def everyday():
    return [Case.of(*line) for line in _lines("everyday.txt")]


def _lines(name):
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [line.partition(" ~ ")[::2] for line in lines if line and not line.startswith("#")]


def _expand(pattern, witness):
    """Every choice, and every mix of single values and arrays, each with a seeded sample of single values."""
    chance = random.Random(pattern)
    slots = [_options(found) for found in _SLOT.finditer(pattern)]
    for pools in itertools.product(*slots):
        if math.prod(map(len, pools)) <= _MOST_OF_A_KIND:
            fillings = itertools.product(*pools)
        else:
            # Each value is used at least once.
            count = max(_MOST_OF_A_KIND, *map(len, pools))
            fillings = zip(*(chance.sample((pool * count)[:count], count) for pool in pools), strict=True)
        for filling in fillings:
            pieces = iter(filling)
            formula = _SLOT.sub(lambda _, pieces=pieces: next(pieces), pattern)
            yield Case.of(formula, re.sub(r"\\(\d)", lambda n, f=filling: f[int(n[1]) - 1], witness))


def _options(slot):
    """The kinds of thing that may fill a slot, each as a list of examples."""
    if slot[1] in MANY:
        return [[each] for each in MANY[slot[1]].split()]
    if slot[1]:
        array, singles = ONE[slot[1]]
        return [[each.replace("·", " ") for each in singles.split()], [array]]
    return [pool for choice in slot[2].split("|") for pool in _filled(choice)]


def _filled(choice):
    found = _SLOT.search(choice)
    if not found:
        return [[choice]]
    before, after = choice[: found.start()], choice[found.end() :]
    return [
        [before + one + rest for one, rest in itertools.product(pool, rests)]
        for pool in _options(found)
        for rests in _filled(after)
    ]


def _on_data(formula):
    formula = re.sub(r":(?=INDEX)|(?<=\)):", ": ", formula)
    return _REFERENCE.sub(lambda found: found[1] or f"Data!{found[2]}", formula).replace(": ", ":")
