"""The one grammar: from a command's arguments, or plain words, to a Question."""

import re
from collections.abc import Iterator
from dataclasses import replace

from core.errors import UserError
from core.sheets.meaning import ROWS
from core.sheets.questions._comparisons import Condition
from core.sheets.questions._conditions import TwoReadingsError, strict_condition
from core.sheets.questions._dimensions import Dimension
from core.sheets.questions._question import Asked, Parsed, Question
from core.sheets.questions._subject import Subject
from core.sheets.questions._words import Phrase
from core.sheets.questions.grammar._draft import Draft
from core.sheets.questions.grammar._figures import count_quantities, take_figures
from core.sheets.questions.grammar._following import carried_over, inherit, is_follow_up, period_of_question
from core.sheets.questions.grammar._groups import take_groups
from core.sheets.questions.grammar._limits import row_test, take_limits
from core.sheets.questions.grammar._periods import take_periods
from core.sheets.questions.grammar._ranks import take_order, take_rank
from core.sheets.questions.grammar._shaping import shaped
from core.sheets.questions.grammar._terms import NotUnderstoodError, Term, Terms
from core.sheets.questions.grammar._testing import Tester
from core.sheets.questions.grammar._times import fold_times
from core.sheets.questions.grammar._workings import fold_workings
from core.sheets.questions.grammar.naming._settling import settled
from core.sheets.questions.grammar.naming._small_words import (
    without_glue,
    without_prepositions,
    without_wholes,
)
from core.sheets.questions.grammar.naming._synonyms import Synonyms
from core.sheets.questions.grammar.naming._tagging import tagged
from core.sheets.questions.grammar.naming._things import senses_of

LONGEST_QUESTION = 600
LONGEST_CONDITION = 40_000
_COMMAND = re.compile(r"/(pivot|chart|filter|sort)\b ?")
_SPELT_OUT = re.compile(
    r"""[<>=≠≥≤~"“”`(]|"""
    r"""\b(?:is|are|isn.?t|contains?|like|mentions?|between|(?:starts?|ends?|begins?) with)\b""",
    re.IGNORECASE,
)
_AFTER_A_CONDITION = frozenset({
    "by", "per", "across", "top", "bottom", "sort", "sorted", "order", "having", "with", "columns", "show",
    "as", "of", "group", "grouped",
})  # fmt: skip
_KIND_FIRST = re.compile(r"^(line|column)s?(?= (?!chart|graph|by|item|total))", re.IGNORECASE)
_MOST_TRIES = 4
_CHARTS = ("scatter", "histogram", "pie", "bar", "line", "chart")
_TONE = (
    "which", "what", "who", "when", "show", "list", "how-much", "split", "spread", "trend", "now", "only",
    "also", "workbook", "versus", "compare", "difference",
)  # fmt: skip
_HARMLESS = (
    "and",
    "where",
    "having",
    "by",
    "per",
    "both-ends",
    "soft",
    "created",
    "hired",
    "active",
    "glue",
    "filler",
)


def parse(subject: Subject, text: str, command: str = "", before: Question | None = None) -> Parsed:
    """`command` is the one that the words came with, and `before` the question that they may follow up."""
    if opening := _COMMAND.match(text):
        command, text = opening[1], text[opening.end() :]
    if len(text) > LONGEST_CONDITION:
        raise UserError(f"That is {len(text):,} characters, and I read at most {LONGEST_CONDITION:,}.")
    failure: UserError | None = None
    for rest, clause, part in _with_conditions(subject, text, command):
        try:
            with subject.meaning.tables.groundwork():
                tests = [strict_condition(subject, each) if each else None for each in (clause, part)]
                return _read(subject, rest, command, before, tests[0], tests[1])
        except TwoReadingsError:
            raise
        except UserError as error:
            # What is wrong with a spelt-out condition says more than a word that was left over.
            is_weak = isinstance(error, NotUnderstoodError) and bool(_SPELT_OUT.search(text))
            is_weak = is_weak and (not str(error) or len(text) > LONGEST_QUESTION)
            failure = failure if failure and (is_weak or clause) else error
    assert failure
    raise failure


def _with_conditions(subject: Subject, text: str, command: str) -> Iterator[tuple[str, str, str]]:
    """Each way to take a spelt-out condition from the rest: the rest, the condition, and any `of which`."""
    phrase = Phrase.of(text, [column.name for column in (*subject.meaning.table.columns, *subject.worked)])
    part = ""
    if (
        (at := phrase.find({"which"}))
        and phrase.word(at - 1) == "of"
        and _SPELT_OUT.search(phrase[at + 1 :].text)
    ):
        phrase, part = phrase[: at - 1], phrase[at + 1 :].typed
    where = phrase.find({"where"})
    start = 0 if where is None else where + 1
    strict = where is not None or command == "filter"
    spelt_out = strict and bool(_SPELT_OUT.search(phrase[start:].typed))
    if not spelt_out:
        yield phrase.typed, "", part
    ends = [at for at in range(start + 1, len(phrase)) if phrase.word(at) in _AFTER_A_CONDITION][
        : _MOST_TRIES - 1
    ]
    for end in [*ends, len(phrase)] if strict and phrase[start:] else ():
        yield f"{phrase[: where or 0].typed} , {phrase[end:].typed}", phrase[start:end].typed, part
    if spelt_out:
        yield phrase.typed, "", part


def _read(
    subject: Subject,
    text: str,
    command: str,
    before: Question | None,
    condition: Condition | None,
    part: Condition | None,
) -> Parsed:
    if len(text) > LONGEST_QUESTION:
        raise NotUnderstoodError(
            Term(0, 0, ""),
            f"I read questions of up to {LONGEST_QUESTION} characters. Ask one thing at a time.",
        )
    text = f"sort {text}" if command == "sort" else text
    text = _KIND_FIRST.sub(r"\1 chart", text) if command == "chart" else text
    synonyms, whole = Synonyms(subject), Term(0, len(text), text.strip(" ,"))
    terms = without_glue(without_wholes(tagged(subject, text)))
    if why := [term for term in terms.saying("why") if not (term.named or term.holds > 1)]:
        raise NotUnderstoodError(why[0], "The file shows what happened, not why, and I can't advise.")
    draft = Draft(part=part, tests=[condition] if condition else [])
    draft.words = frozenset(
        {command, *(["continues"] if terms.at(0).says("and") and not terms[0].says(",") else [])}
    )
    fold_times(terms, subject)
    terms = settled(without_prepositions(terms), synonyms)
    count_quantities(terms, synonyms)
    fold_workings(terms, synonyms)
    draft.words |= {"where"} if terms.at(0).says("where") and not command else set()
    tester = Tester(terms, synonyms)
    tester.fold_all()
    take_limits(terms, draft, synonyms)
    if unknown := terms.of_kind("unknown"):
        raise NotUnderstoodError(_run_of(terms, unknown[0], text))
    if not terms and not (command or condition or draft.limits):
        raise NotUnderstoodError(whole, "I found nothing in that to work out.")
    for word in terms.saying("only"):  # Who only bought in May says something of the other months too.
        following = terms.at(terms.index(word) + 1)
        if word not in (terms[0], terms[-1]) and following.kind == "figure":
            raise NotUnderstoodError(word)
    draft.shown_apart += map(Dimension, tester.shown_apart)
    take_periods(terms, draft, subject, period_of_question(before) if _only_compares(terms) else None)
    _take_shares(terms, draft, synonyms)
    _take_chart(terms, draft, command)
    draft.words |= {"by"} if terms.saying("by") else set()
    take_rank(terms, draft)
    take_order(terms, draft, subject)
    take_groups(terms, draft, synonyms)
    take_figures(terms, draft, synonyms)
    draft.words |= terms.take(*_TONE)
    terms.take(*["between", "or", "kept"] * bool(draft.shown_apart))
    terms[:] = [term for term in terms if not (term.says("money") and synonyms.is_in(term.senses))]
    named = draft.figures or draft.record or draft.subjects
    if left := [t for t in terms if not (t.says(*_HARMLESS) or (named and t.says("selling", "buy")))]:
        raise NotUnderstoodError(left[0])
    follows = before is not None and not command and is_follow_up(draft)
    changes = follows and (
        draft.rank or draft.direction or draft.extra or draft.says("list", "sort", "workbook")
    )
    if not (command or changes or _asks_anything(draft)):
        raise NotUnderstoodError(whole, "Say which figure or which rows you want.")
    if (
        not (before or command)
        and draft.says("only", "now")
        and not (draft.figures or draft.record or draft.subjects)
    ):
        raise NotUnderstoodError(whole, "There is no answer here for that to follow. Ask the whole question.")
    if before and follows:
        inherit(draft, before)
    question = shaped(draft, synonyms, whole)
    return Parsed(
        carried_over(question, before, draft) if before and follows else question, draft.says("workbook")
    )


def _asks_anything(draft: Draft) -> bool:
    named = (
        draft.figures,
        draft.functions,
        draft.subjects,
        draft.groups,
        draft.tests,
        draft.limits,
        draft.keys,
    )
    return bool(
        any(named)
        or draft.record
        or draft.versus
        or draft.part
        or draft.chart
        or draft.says("how-much", "who", "trend", "split")
    )


def _only_compares(terms: Terms) -> bool:
    return not terms.of_kind("figure", "column", "record")


def _run_of(terms: Terms, first: Term, text: str) -> Term:
    """Unknown words that stand together are one name."""
    last = first
    for term in terms[terms.index(first) + 1 :]:
        if term.kind != "unknown" or term.after:
            break
        last = term
    return replace(first, end=last.end, text=first.text if last is first else text[first.start : last.end])


def _take_chart(terms: Terms, draft: Draft, command: str) -> None:
    for at in (0, len(terms) - 1) if command == "chart" else ():
        if terms.at(at).text.casefold() in ("line", "lines", "column", "columns") and not terms.at(
            at - 1
        ).says("by"):
            terms[at].kind, terms[at].senses = (
                "word",
                frozenset({"line" if terms[at].text[0].lower() == "l" else "bar"}),
            )
    said = terms.take(*_CHARTS) | ({"chart"} if command == "chart" else set())
    figures = terms.of_kind("figure")
    ungrouped = said == {"chart"} and not (
        terms.of_kind("column") or terms.saying("by", "per") or draft.versus
    )
    if ungrouped and len(figures) == 2 and terms.saying("versus") and all(t.figure.column for t in figures):
        said = frozenset({"scatter"})
    elif (
        len(figures) == 1
        and terms.saying("spread")
        and not (terms.of_kind("column") or terms.saying("by", "per"))
    ):
        said = frozenset({"histogram"})
    elif said == {"chart"} and terms.saying("trend"):
        said = frozenset({"line"})
    draft.chart = next((kind for kind in _CHARTS if kind in said), "")


def _take_shares(terms: Terms, draft: Draft, synonyms: Synonyms) -> None:
    """With groups, each has its share. With none, one condition chooses the part and the others the whole."""
    if terms.take("running"):
        draft.extra = "running"
    tests = terms.of_kind("test")
    word = next(iter(terms.saying("share", "rate")), None)
    if word and not (draft.versus or draft.extra == "growth"):
        at = terms.index(word)
        undated = [term for term in tests if "dated" not in term.senses]
        beside = [term for term in (terms.at(at - 1), terms.at(at + 1)) if term in undated]
        grouped = terms.saying("by", "per", "top", "largest", "which") and (
            terms.saying("by", "per") or terms.of_kind("column")
        )
        stated = [term for term in undated if "is" in term.after]
        chosen = (stated or beside) if grouped else beside[:1] * (terms.at(at - 1) in beside) or undated[-1:]
        if chosen or (not grouped and tests and not draft.limits and not terms.of_kind("column")):
            part = (chosen or tests)[0]
            draft.part = part.test
            tests.remove(part)
            terms.remove(part)
            of_rows = word.says("rate") or ("is" in part.after and not terms.of_kind("column"))
            draft.figures += [Asked(ROWS)] if of_rows and not terms.of_kind("figure", "record") else []
        elif (
            draft.limits
            and not grouped
            and (figure := draft.limits[-1].figure or next(iter(synonyms.money), None))
        ):
            draft.part = row_test(draft.limits.pop(), figure, synonyms)
        elif word.says("share") and (
            terms.of_kind("column") or terms.saying("by", "per") or not terms.of_kind("figure")
        ):
            draft.extra = "share"
        else:
            raise NotUnderstoodError(word, f"Say whose {word.text} you want, or what to split it by.")
    terms.take("share", "rate")
    goods = [
        t for t in tests if t.held and senses_of(t.held[0].column.name) & {"product", "category", "brand"}
    ]
    if any(terms.at(terms.index(test) - 1).says("most", "fewest") and not test.after for test in goods):
        draft.words |= {"goods"}  # Who bought the most widgets goes by their number.
    draft.tests += filter(None, (term.test for term in tests))
    draft.words |= {sense for term in tests for sense in term.senses}
    terms[:] = [term for term in terms if term.kind != "test"]
