"""Tell what a model's Python computed from the data from what it merely wrote down.

A name depends on the data if it is assigned from `sql()` or from such a name, or under a loop or a test that
depends on it. Expressions that use no such name are wrapped so that the sandbox records their values. Those
values, and the program's literals, are not evidence.
"""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from core.agent._figures._assumptions import is_assumption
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
_SYMBOLS: dict[type, str] = {ast.Mult: "×", ast.Div: "÷", ast.Add: "+", ast.Sub: "−"}
# The constants of a formula in statistics are nobody's assumption.
_STATISTICS = re.compile(
    r"sqrt|stdev|erfc?\(|gamma|math\.(?:exp|log)|\*\* (?:2|0\.5)"
    r"|\b(?:iqr|q[13]|std|sd|se)\b|int\(.*(?:len\(|\bn\b)",
    re.I,
)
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
    assumptions: list[tuple[str, float]]
    """Its rates and amounts that are applied to the data, each after its operator."""
    summed: list[str]
    """The columns that it adds up over all of a result's rows."""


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
            break
    assumptions = list(dict.fromkeys(_assumptions(tree, names, _named_constants(tree, names))))
    summed = sorted({name for node in ast.walk(tree) for name in _summed(node)})
    return Program(_PRELUDE, ast.unparse(_Recorder(names).visit(tree)), literals, bounds, assumptions, summed)


def _summed(node: ast.AST) -> Iterator[str]:
    added: list[ast.expr] = []
    match node:
        case ast.Call(ast.Name("sum"), [ast.GeneratorExp(item, [loop]) | ast.ListComp(item, [loop])]) if (
            not loop.ifs
        ):
            added = [item]
        case ast.For(body=body) if not any(isinstance(each, ast.If) for each in body):
            steps = [
                each for each in body if isinstance(each, ast.AugAssign) and isinstance(each.op, ast.Add)
            ]
            added = [each.value for each in steps if isinstance(each.target, ast.Name)]
    for each in added:
        match each.args[0] if isinstance(each, ast.Call) and each.args else each:
            case ast.Subscript(slice=ast.Constant(value=str(name))):
                yield name


def _named_constants(tree: ast.AST, names: set[str]) -> dict[str, list[float]]:
    """Such as `rate = 0.19`, or a dict of exchange rates."""
    assigned = (node for node in ast.walk(tree) if isinstance(node, ast.Assign))
    return {name: _numbers(node.value, {}) for node in assigned for name in _names_in(*node.targets) - names}


def _numbers(node: ast.AST, constants: Mapping[str, list[float]]) -> list[float]:
    """What an operand may be, if it is written out or looked up among what is. Otherwise nothing."""
    match node:
        case ast.Constant(value=int(number) | float(number)) if abs(number) < 1e300:
            return [number]
        case ast.Name(id=name):
            return constants.get(name, [])
        case (
            ast.Subscript(value=inner)
            | ast.UnaryOp(operand=inner)
            | ast.Call(func=ast.Attribute(inner, "get"))
        ):
            return _numbers(inner, constants)
        case ast.Dict(values=items) | ast.List(elts=items) | ast.Tuple(elts=items):
            return [number for item in items for number in _numbers(item, constants)]
        case ast.IfExp(body=first, orelse=second) | ast.BinOp(left=first, right=second):
            sides = [_numbers(first, constants), _numbers(second, constants)]
            return [*sides[0], *sides[1]] if all(sides) else []
    return []


def _assumptions(
    node: ast.AST, names: set[str], constants: Mapping[str, list[float]]
) -> Iterator[tuple[str, float]]:
    match node:
        case ast.Compare() | ast.Slice() | ast.Subscript() | ast.Call(func=ast.Name(id="range")):
            return
        case ast.BinOp() | ast.Assign() | ast.FunctionDef() if _STATISTICS.search(ast.unparse(node)):
            return
        case ast.BinOp(left=left, op=op, right=right) | ast.AugAssign(target=left, op=op, value=right):
            symbol = _SYMBOLS.get(type(op), "")
            for data, other in ((left, right), (right, left)) if symbol else ():
                found = (
                    _numbers(other, constants) if _depends(data, names) or isinstance(data, ast.Name) else []
                )
                is_data = not _numbers(data, constants)
                # Degrees of freedom, and neighbours in a list.
                found = [each for each in found if is_data and not (symbol in "+−" and each in (2, 3, 100))]
                yield from ((symbol, each) for each in found if is_assumption(symbol, each))
    for child in ast.iter_child_nodes(node):
        yield from _assumptions(child, names, constants)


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
