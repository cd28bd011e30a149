"""Which statements give a name its value, as far as that can be seen without running them."""

import builtins
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from kqteach.grading.statements import Names, Statement

# Code that uses one of these can read or set any name, without spelling it out.
REACH_ANY_NAME = Names({"eval", "exec", "globals", "locals", "vars", "__main__"})


def with_effects(statements: list[Statement]) -> list[Statement]:
    """Work out what running each statement may change, given what the others define."""
    assigned = {name for s in statements if s.kind == "other" for name in s.binds}
    imported = {name for s in statements if s.kind == "import" for name in s.binds}
    variables = assigned - imported

    def changed_directly(s: Statement) -> Names:
        return s.changes | (s.passes & variables)

    changed_by_calling = {}
    for s in statements:
        if s.kind == "definition":
            for name in s.binds:
                changed_by_calling[name] = changed_directly(s)

    def changed_by_running(s: Statement) -> Names:
        if s.kind == "definition":  # defining a function does not run its body
            return Names()
        changes = changed_directly(s)
        for name in s.reads:
            changes |= changed_by_calling.get(name, Names())
        return changes

    return [replace(s, changes=changed_by_running(s)) for s in statements]


def needed(names: Iterable[str], statements: dict[int, Statement], end: int) -> list[int]:
    """The keys of the statements that give these names their values as of cell `end`, in order.

    A name that has no value by then is looked for further down, since cells get moved.
    """
    waiting = list(names)
    seen = set()
    chosen = {i for i, s in statements.items() if "*" in s.binds and s.cell <= end}
    while waiting:
        name = waiting.pop()
        if name in seen:
            continue
        seen.add(name)
        writers = {i: s for i, s in statements.items() if name in s.binds | s.changes}
        above = {i: s for i, s in writers.items() if s.cell <= end}
        if hasattr(builtins, name) or any(name in s.binds for s in above.values()):
            writers = above
        elif not writers:  # nothing defines it by name, so it may come from an `import *`
            writers = {i: s for i, s in statements.items() if "*" in s.binds}
        chosen |= writers.keys()
        waiting += [read for s in writers.values() for read in s.reads]
    return sorted(chosen)


def with_what_they_read(chosen: set[int], statements: list[Statement]) -> set[int]:
    """These statements, and all whose work they could see in a run from the top."""
    if any(REACH_ANY_NAME & (statements[i].reads | statements[i].binds) for i in chosen):
        return set(range(len(statements)))
    writers = defaultdict(set)
    for i, s in enumerate(statements):
        only_draws = "viz" in s.reads
        for name in s.binds if only_draws else s.binds | s.changes:
            writers[name].add(i)
    chosen = set(chosen)
    waiting = list(chosen)
    while waiting:
        reader = waiting.pop()
        until = math.inf if statements[reader].runs_later else reader
        for name in statements[reader].reads:
            new = {i for i in writers[name] if i < until} - chosen
            chosen |= new
            waiting += new
    return chosen
