"""A formula's tokens as a tree."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from core.sheets.editing.package._formula import Token, function_name

COMPARISONS = frozenset({"=", "<>", "<", ">", "<=", ">="})
REFERENCES = frozenset({"area", "table", "name"})
_BINDING = {**dict.fromkeys(COMPARISONS, 1), "&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 5}
# In Excel a sign binds tighter than ^, so -2^2 is 4.
_PERCENT, _SIGN, _BETWEEN_REFERENCES = 6, 7, 8
_DEEPEST = 200
_END = Token("end", "")
_INCOMPLETE = "is incomplete, or lacks an operator between two parts."


class MalformedError(Exception):
    """Its message completes the sentence “The formula …”."""


class Node(NamedTuple):
    kind: Literal["leaf", "omitted", "call", "operator", "join", "group", "array", "row"]
    """A `join` makes one reference of two: a range, an intersection or a union."""
    name: str = ""
    parts: tuple["Node", ...] = ()
    token: Token = _END

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.parts)


def parse_tree(tokens: Sequence[Token]) -> Node:
    parser = _Parser(tokens)
    tree = parser.expression()
    if parser.next != _END:
        raise MalformedError(_INCOMPLETE)
    return tree


class _Parser:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens: list[Token] = []
        self._after_space: set[int] = set()
        for token in tokens:
            if token.kind == "space":
                self._after_space.add(len(self._tokens))
            elif (
                token.kind == "symbol" and self._tokens and self._tokens[-1].text + token.text in COMPARISONS
            ):
                joins = self._tokens[-1].kind == "symbol"
                self._tokens.append(Token("symbol", self._tokens.pop().text + token.text) if joins else token)
            else:
                self._tokens.append(token)
        self._position = 0
        self._depth = 0

    @property
    def next(self) -> Token:
        return self._tokens[self._position] if self._position < len(self._tokens) else _END

    def _take(self, symbol: str) -> bool:
        found = self.next == Token("symbol", symbol)
        self._position += found
        return found

    def _close(self, symbol: str) -> None:
        if not self._take(symbol):
            raise MalformedError(_INCOMPLETE)

    def expression(self, tighter_than: int = 0) -> Node:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise MalformedError("is nested too deeply.")
        left = self._operand()
        while True:
            symbol = self.next.text if self.next.kind == "symbol" else ""
            if _BINDING.get(symbol, 0) > tighter_than and self._take(symbol):
                left = Node("operator", symbol, (left, self.expression(_BINDING[symbol])))
            elif tighter_than < _PERCENT and self._take("%"):
                left = Node("operator", "%", (left,))
            elif tighter_than < _BETWEEN_REFERENCES and (self._take(":") or self._intersects(left)):
                left = Node("join", symbol or " ", (left, self.expression(_BETWEEN_REFERENCES)))
            else:
                self._depth -= 1
                return left

    def _intersects(self, left: Node) -> bool:
        spaced = self._position in self._after_space
        return spaced and self.next.kind in REFERENCES and left.token.kind in REFERENCES

    def _operand(self) -> Node:
        token = self.next
        self._position += 1
        if token.kind == "function":
            node = Node("call", function_name(token.text), self._arguments(), token)
            while node.name in ("LAMBDA", "") and self._take("("):
                node = Node("call", "", (node, *self._arguments()))
            return node
        if token.kind not in ("symbol", "end"):
            return Node("leaf", token=token)
        if token.text in ("+", "-"):
            return Node("operator", token.text, (self.expression(_SIGN),))
        if token.text == "{":
            return self._array()
        if token.text != "(":
            raise MalformedError(_INCOMPLETE)
        inside = self.expression()
        while self._take(","):
            inside = Node("join", ",", (inside, self.expression()))
        self._close(")")
        return Node("group", parts=(inside,))

    def _arguments(self) -> tuple[Node, ...]:
        if self._take(")"):
            return ()
        arguments: list[Node] = []
        while not arguments or self._take(","):
            omitted = self.next in (Token("symbol", ","), Token("symbol", ")"))
            arguments.append(Node("omitted") if omitted else self.expression())
        self._close(")")
        return tuple(arguments)

    def _array(self) -> Node:
        rows: list[Node] = []
        while not rows or self._take(";"):
            items = [self.expression()]
            while self._take(","):
                items.append(self.expression())
            rows.append(Node("row", parts=tuple(items)))
        self._close("}")
        return Node("array", parts=tuple(rows))
