"""Split cells into top-level statements, and see which names each one reads and writes."""

import ast
import functools
import keyword
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

from IPython.core.inputtransformer2 import TransformerManager

from kqteach.grading.notebook import Notebook

Names = frozenset[str]
_PARSE_ERRORS = (SyntaxError, ValueError, RuntimeError, MemoryError)
_WRAPPING_MAGIC = re.compile(r"\A\s*%%(?:time|capture) *$|^%time +", re.MULTILINE)
# In a cell of one line, IPython lets a magic go without its %, as in `pylab inline`.
_BARE_MAGIC = re.compile(r"\A\s*(?=([a-z_]+) +[\w-].*\s*\Z)")
_DEFINITION = re.compile(r"^[ \t]*def +(\w+)|^(\w+) *=(?!=)", re.MULTILINE)


@dataclass(frozen=True)
class Statement:
    code: str
    binds: Names = frozenset()
    """What it assigns, defines or imports. An import of everything binds "*"."""
    reads: Names = frozenset()
    changes: Names = frozenset()
    """What it may alter in place. For a function: when that is called."""
    passes: Names = frozenset()
    """What it may alter, unless that is a module or a function: `a` in `a.sort()` or `a.b = 1`."""
    kind: str = "other"
    """Or "import", "definition", or "take" for a name that a test takes from the student."""
    is_blank: bool = False
    runs_later: bool = False  # whether it holds code that may be called later, such as a lambda
    error: str = ""  # the syntax error that keeps its cell from running
    cell: int = 0  # counted from 1


def statements_of(notebook: Notebook) -> list[Statement]:
    return [
        replace(statement, cell=number)
        for number, cell in enumerate(notebook.cells, start=1)
        if cell.is_code
        for statement in split(cell.source)
    ]


@functools.lru_cache(maxsize=1024)  # most cells are the same in every hand-in
def split(source: str) -> tuple[Statement, ...]:
    """From a cell with a syntax error, the imports and functions that are sound are rescued."""
    try:
        return _parse(source)
    except _PARSE_ERRORS as error:
        problem = _describe(error)
    rescued: list[Statement] = []
    for piece in re.split(r"^(?=def |class |import |from )", source, flags=re.MULTILINE):
        try:
            rescued += _parse(piece)
        except _PARSE_ERRORS:
            # It cannot run, but the names that it seems to define show whose error this is.
            names = Names(function or variable for function, variable in _DEFINITION.findall(piece))
            rescued.append(Statement("", names))
    return tuple(replace(statement, error=problem) for statement in rescued)


def _describe(error: Exception) -> str:
    """Its kind and message and, for a SyntaxError, the line at fault."""
    message = getattr(error, "msg", error)
    line = getattr(error, "text", None) or ""
    return f"{type(error).__name__}: {message}\n{line.strip()[:200]}".strip()


def _parse(source: str) -> tuple[Statement, ...]:
    with warnings.catch_warnings(action="ignore"):
        try:
            tree = ast.parse(source)
        except SyntaxError:  # it may be IPython's syntax, such as %matplotlib or !pip
            # IPython would turn the code under %%time into a string, and hide what it defines.
            unwrapped = _WRAPPING_MAGIC.sub("", source)
            bare = _BARE_MAGIC.match(unwrapped)
            if bare and not keyword.iskeyword(bare[1]):
                unwrapped = f"%{unwrapped.strip()}"
            tree = ast.parse(TransformerManager().transform_cell(unwrapped))
        return tuple(map(_statement, tree.body))


def _statement(node: ast.stmt) -> Statement:
    code = ast.unparse(node)
    # A notebook may await outside a function, which `symtable` does not always accept.
    without_await = re.sub(r"\b(await|async) ", "", code)
    top, *inner = _scopes(symtable.symtable(without_await, "cell", "exec"))
    inner_globals = [s for scope in inner for s in scope.get_symbols() if s.is_global()]
    binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    reads = {s.get_name() for s in [*top.get_symbols(), *inner_globals] if s.is_referenced()}
    changes = {s.get_name() for s in inner_globals if s.is_declared_global() and s.is_assigned()}
    if "get_ipython" in reads:  # a magic, whose code has been turned into a string
        reads |= set(re.findall(r"\w+", code))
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
    return Statement(
        code,
        binds=Names(binds),
        reads=Names(reads),
        changes=Names(changes),
        passes=Names(passes),
        kind=_kind(node),
        is_blank=_is_blank(node),
        runs_later=bool(inner),
    )


def _kind(node: ast.stmt) -> str:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return "import"
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return "definition"
    return "other"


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
    """Whether it is an answer that is still as the students were given it."""
    match node:
        case ast.Assign(value=ast.Constant(value=None)):
            return True
        case ast.FunctionDef(body=[last] | [ast.Expr(ast.Constant()), last]):
            return ast.unparse(last).startswith("raise NotImplementedError")
    return False
