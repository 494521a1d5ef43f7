"""A model's Markdown as reply parts, in which nothing is markup or a live link."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from core.chat import Table, Text

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

_INDENT = "   "
# Chat apps turn bare hosts into links too, and a path or a query can carry data out with one tap.
_LINK = re.compile(
    r"\b(?:[a-z][a-z0-9+]{1,15}://|www\.)[^\s/]*[\w]|(?<![\w.-])(?:[\w-]+\.)+[a-z]{2,24}(?=[/?]+\w)",
    re.IGNORECASE,
)
_PROSE = re.compile("|te?xt|plain.*|markdown|md|csv|tsv|json|output|table", re.IGNORECASE)
_OPERATION = re.compile(
    r"[A-Za-z]\w*\(|[A-Za-z_\"\])] ?(?:[*/+^<>]|[<>!]=| - )|[*/+^] ?[A-Za-z_]|^[A-Z]{2,} \d"
)
_OPERAND_END = re.compile(r"[A-Za-z0-9)\]%\"]\Z")


def to_parts(markdown: str) -> list[Text | Table]:
    from markdown_it.tree import SyntaxTreeNode

    parts: list[Text | Table] = []
    for block in SyntaxTreeNode(_parser().parse(markdown)).children:
        for index, part in enumerate(_block(block, "")):
            last = parts[-1] if parts else None
            if isinstance(part, Text) and isinstance(last, Text) and part.style == last.style == "plain":
                parts[-1] = Text(
                    last.text + ("\n" if index or block.type.endswith("_list") else "\n\n") + part.text
                )
            else:
                parts.append(part)
    return parts


def code_in(markdown: str) -> list[str]:
    """Its blocks that name a language, and its spans that hold more than a figure."""
    blocks = _parser().parse(markdown)
    fenced = [each for each in blocks if each.type == "fence" and not _PROSE.fullmatch(each.info.strip())]
    spans = (span for each in blocks for span in each.children or () if span.type == "code_inline")
    code = [*fenced, *(span for span in spans if _OPERATION.search(span.content))]
    return [defuse(each.content.rstrip()) for each in code]


def defuse(text: str) -> str:
    """Keep links readable, but inert. Mentions are each adapter's to disarm."""
    return _LINK.sub(lambda link: link[0].replace("://", "[:]//").replace(".", "[.]"), text)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "lheading"])


def _block(node: "SyntaxTreeNode", indent: str) -> Iterator[Text | Table]:
    if node.type in ("paragraph", "heading"):
        if text := _content(node):
            yield Text(text, "bold" if node.type == "heading" or _all_bold(node) else "plain")
    elif node.type == "fence":
        if node.content.strip():
            yield Text(defuse(node.content.rstrip()), "code")
    elif node.type == "table":
        header, *rows = (
            [_content(cell) for cell in row.children] for section in node.children for row in section.children
        )
        yield Table(header, rows)
    elif node.type == "list_item":
        yield from _item(node, indent)
    else:
        for child in node.children:
            yield from _block(child, indent)


def _item(node: "SyntaxTreeNode", indent: str) -> Iterator[Text | Table]:
    marker = indent + (node.info + node.markup if node.info else "•")
    children = list(node.children)
    first = _content(children.pop(0)) if children and children[0].type == "paragraph" else ""
    yield Text(f"{marker} {first}".rstrip())
    for child in children:
        yield from _block(child, indent + _INDENT)


def _all_bold(paragraph: "SyntaxTreeNode") -> bool:
    spans = [
        span.type for span in paragraph.children[0].children if span.type != "text" or span.content.strip()
    ]
    return spans == ["strong"]


def _content(block: "SyntaxTreeNode") -> str:
    return defuse(_inline(block).replace("<br>", " ")).strip()


def _inline(node: "SyntaxTreeNode") -> str:
    text = ""
    for span in node.children:
        if span.type in ("text", "code_inline"):
            text += span.content
        elif span.type in ("softbreak", "hardbreak"):
            text += "\n"
        elif span.type == "em" and _OPERAND_END.search(text):
            # The stars of =A1*B1*C1 multiply.
            text += span.markup + _inline(span) + span.markup
        else:
            text += _inline(span)
    return text
