"""Split cells into top-level statements, and see which names each one reads and writes."""

import ast
import functools
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

from IPython.core.inputtransformer2 import TransformerManager

from kqteach.grading.notebook import Notebook

Names = frozenset[str]
_UNREADABLE = (SyntaxError, ValueError, RuntimeError, MemoryError)
_WRAPPING_MAGIC = re.compile(r"\A\s*%%(?:time|capture)\b.*|^%time +", re.MULTILINE)
_DEFINITION = re.compile(r"^[ \t]*def +(\w+)|^(\w+) *=(?!=)", re.MULTILINE)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Statement:
    code: str
    binds: Names = frozenset()
    """What it assigns, defines or imports. An import of everything binds "*"."""
    reads: Names = frozenset()
    changes: Names = frozenset()
    """What it may alter in place. For a function: when that is called."""
    passes: Names = frozenset()
    """What it hands to a call whose result is dropped, which alters it if it is data."""
    kind: str = "other"  # or "import" or "definition"
    is_blank: bool = False
    error: str = ""  # the syntax error that keeps its cell from running
    cell: int = 0  # counted from 1


def statements_of(notebook: Notebook) -> list[Statement]:
    return [
        replace(statement, cell=number)
        for number, cell in enumerate(notebook.cells, start=1)
        if cell.is_code
        for statement in split(cell.source)
    ]


@functools.lru_cache(maxsize=512)  # most cells are the same in every hand-in
def split(source: str) -> tuple[Statement, ...]:
    """From a cell with a syntax error, the imports and functions that are sound are rescued."""
    try:
        return _parse(source)
    except _UNREADABLE as error:
        line = (getattr(error, "text", None) or "").strip()[:200]
        problem = f"{type(error).__name__}: {getattr(error, 'msg', error)}\n{line}".strip()
    rescued: list[Statement] = []
    for piece in re.split(r"^(?=def |class |import |from )", source, flags=re.MULTILINE):
        try:
            rescued += _parse(piece)
        except _UNREADABLE:
            rescued.append(Statement("", Names(a or b for a, b in _DEFINITION.findall(piece))))
    return tuple(replace(statement, error=problem) for statement in rescued)


def _parse(source: str) -> tuple[Statement, ...]:
    with warnings.catch_warnings(action="ignore"):
        try:
            tree = ast.parse(source)
        except SyntaxError:
            tree = ast.parse(TransformerManager().transform_cell(_WRAPPING_MAGIC.sub("", source)))
        return tuple(map(_statement, tree.body))


def _statement(node: ast.stmt) -> Statement:
    code = ast.unparse(node)
    top, *inner = _scopes(symtable.symtable(code, "cell", "exec"))
    shared = [symbol for scope in inner for symbol in scope.get_symbols() if symbol.is_global()]
    binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    reads = {s.get_name() for s in [*top.get_symbols(), *shared] if s.is_referenced()}
    changes = {s.get_name() for s in shared if s.is_declared_global() and s.is_assigned()}
    passes: set[str] = set()
    for part in ast.walk(node):
        match part:
            case ast.ImportFrom(names=[ast.alias(name="*")]) | ast.ImportFrom(module="__future__"):
                binds.add("*")
            case ast.Subscript(ctx=ast.Store() | ast.Del()):
                changes |= _roots([part]) & reads
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                passes |= _roots([part]) & reads
            case ast.Expr(ast.Call(func=ast.Name(id="print" | "display"))):
                pass
            case ast.Expr(ast.Call(func=function, args=arguments)):
                passes |= _roots([function, *arguments]) & reads
    is_import = isinstance(node, ast.Import | ast.ImportFrom)
    kind = "import" if is_import else "definition" if isinstance(node, _FUNCTIONS) else "other"
    names = Names(binds), Names(reads), Names(changes), Names(passes)
    return Statement(code, *names, kind=kind, is_blank=_is_blank(node))


def _scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _scopes(child)


def _roots(nodes: list[ast.expr]) -> set[str]:
    """The name at the start of each of `a`, `a.b` or `a[i].b`."""
    names = set()
    for node in nodes:
        while isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        if isinstance(node, ast.Name):
            names.add(node.id)
    return names


def _is_blank(node: ast.stmt) -> bool:
    """Whether it is an answer as it was released."""
    match node:
        case ast.Assign(value=ast.Constant(value=None)):
            return True
        case ast.FunctionDef(body=[last] | [ast.Expr(ast.Constant()), last]):
            return ast.unparse(last).startswith("raise NotImplementedError")
    return False
