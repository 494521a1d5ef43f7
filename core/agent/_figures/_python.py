"""Tell what a model's Python computed from the data from what it merely wrote down.

A name depends on the data if it is assigned from `sql()` or from such a name, or under a loop or a test that
depends on it. Expressions that use no such name are wrapped so that the sandbox records their values. Those
values, and the program's literals, are not evidence.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from core.agent._figures._evidence import NEUTRAL, numbers_in
from core.agent._figures._scan import values_in

CONSTANTS_NAME = "_slashsheet_constants"
_RECORDER = "_slashsheet_constant"
_PRELUDE = f"""\
{CONSTANTS_NAME} = set()
def {_RECORDER}(value):
    {CONSTANTS_NAME}.add(str(value)[:200])
    return value
"""
_LOOPS = (
    ast.For,
    ast.While,
    ast.ListComp,
    ast.SetComp,
    ast.DictComp,
    ast.GeneratorExp,
    ast.FunctionDef,
    ast.Lambda,
)


@dataclass(frozen=True)
class Program:
    prelude: str
    code: str
    literals: list[float]
    bounds: list[float]
    """The numbers in its tests."""


def instrument(code: str) -> Program:
    """Raises `SyntaxError` for code that is not Python."""
    tree = ast.parse(code)
    literals = [value for value in _literals(tree) if abs(value) not in NEUTRAL]
    bounds = numbers_in(
        " ".join(ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Compare))
    )
    names = {"sql"}
    while True:
        before = len(names)
        _spread(tree, names, controlled=False)
        if len(names) == before:
            return Program(_PRELUDE, ast.unparse(_Recorder(names).visit(tree)), literals, bounds)


def _literals(node: ast.AST) -> Iterator[float]:
    """Literals that can end up in the output: not indexes, tests, queries or numbers of decimals."""
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Constant(value=str(text)):
            yield from values_in(text, ".")
        case ast.Constant(value=int(number) | float(number)) if abs(number) < 1e300:
            yield number
        case ast.Subscript(value=value) | ast.FormattedValue(value=value):
            children = [value]
        case ast.Call(func=ast.Name(id="round"), args=[value, *_]):
            children = [value]
        case ast.Compare() | ast.Call(func=ast.Name(id="sql" | "range")):
            children = []
    for child in children:
        yield from _literals(child)


def _depends(node: ast.AST, names: set[str]) -> bool:
    match node:
        case ast.Name(id=name):
            return name in names
        case (
            ast.BinOp(op=ast.Mult(), left=ast.Constant(value=0))
            | ast.BinOp(op=ast.Mult(), right=ast.Constant(value=0))
        ):
            return False
        case ast.BinOp(op=ast.Sub() | ast.Div(), left=left, right=right) if ast.dump(left) == ast.dump(right):
            return False
    return any(_depends(child, names) for child in ast.iter_child_nodes(node))


def _names_in(*nodes: ast.AST) -> set[str]:
    """The names that these targets change: `totals[key]` changes `totals` alone."""
    names = set()
    for node in nodes:
        match node:
            case ast.Name(id=name):
                names.add(name)
            case (
                ast.Subscript(value=inner)
                | ast.Attribute(value=inner)
                | ast.Starred(value=inner)
                | ast.Call(func=inner)
            ):
                names |= _names_in(inner)
            case ast.Tuple(elts=items) | ast.List(elts=items):
                names |= _names_in(*items)
    return names


def _spread(node: ast.AST, names: set[str], *, controlled: bool) -> None:
    match node:
        case ast.Assign(targets=targets) if controlled or _depends(node, names):
            names |= _names_in(*targets)
        case ast.AugAssign() | ast.AnnAssign() | ast.NamedExpr() if controlled or _depends(node, names):
            names |= _names_in(node.target)
        case ast.For(target=target, iter=source) | ast.comprehension(target=target, iter=source):
            if _depends(source, names):
                names |= _names_in(target)
                controlled = True
        case ast.If(test=test) | ast.While(test=test):
            controlled = controlled or _depends(test, names)
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner))) if controlled or _depends(node, names):
            names |= _names_in(owner)
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) if _depends(node, names):
            names.add(name)
    for child in ast.iter_child_nodes(node):
        _spread(child, names, controlled=controlled)


class _Recorder(ast.NodeTransformer):
    def __init__(self, names: set[str]) -> None:
        self._names = names
        self._repeated = False

    def visit(self, node: ast.AST) -> ast.AST:
        # Recording a loop's own arithmetic would veto most small numbers.
        if isinstance(node, ast.FunctionDef | ast.Lambda | ast.Compare | ast.Slice | ast.comprehension):
            return node
        printing = isinstance(node, ast.Call) and ast.unparse(node.func) == "print"
        computed = isinstance(node, ast.BinOp | ast.Call | ast.ListComp) and not printing
        if isinstance(node, ast.expr) and computed and not self._repeated and not _depends(node, self._names):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "range":
                return node
            return ast.Call(ast.Name(_RECORDER, ast.Load()), [node], [])
        outer = self._repeated
        self._repeated = not printing and (outer or isinstance(node, _LOOPS))
        try:
            return self.generic_visit(node)
        finally:
            self._repeated = outer
