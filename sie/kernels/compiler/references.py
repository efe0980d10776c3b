"""Finds the variables that need no count of references, which is slow in a loop, or no slot."""

from collections import defaultdict
from functools import partial
from typing import Any

from numba import types
from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks, compute_use_defs

_INDEXING = ("getitem", "static_getitem", "setitem")
_UNPACKING = ("getattr", "static_getitem", "exhaust_iter")
_LOOPING = ("getiter", "iternext", "exhaust_iter")


def holds_memory(context: Any, kind: Any) -> bool:
    """Whether a value of that type is an array, or has one inside."""
    return bool(context.data_model_manager[kind].contains_nrt_meminfo())


def owns_memory(state: Any) -> bool:
    """Whether a typed function may make or return an array. If not, it need count nothing."""
    has_memory = partial(holds_memory, state.targetctx)

    def may_allocate(operation: Any, signature: Any) -> bool:
        name = getattr(operation, "op", "setitem")
        if signature is None or name in _LOOPING:
            return False
        if name in _INDEXING:  # A view is free, but an array as index or value may be copied.
            return any(map(has_memory, signature.args[1:]))
        if name == "call" and isinstance(state.typemap[operation.func.name], types.NamedTupleClass):
            return False
        return has_memory(signature.return_type)

    return (
        has_memory(state.return_type)
        or any(isinstance(kind, types.Container) for kind in state.typemap.values())
        or any(may_allocate(*call) for call in state.calltypes.items())
    )


def borrowed(blocks: Any, typemap: Any) -> set[str]:
    """The variables that only ever hold an argument or a part of one, which the caller keeps."""
    sources = defaultdict(list)
    for block in blocks.values():
        for assignment in block.find_insts(ir.Assign):
            sources[assignment.target.name].append(assignment.value)
    found: set[str] = set()

    def is_borrowed(source: Any) -> bool:
        if isinstance(source, ir.Expr) and source.op in _UNPACKING:
            return source.value.name in found and isinstance(
                typemap[source.value.name], types.BaseTuple
            )
        return isinstance(source, ir.Arg) or (isinstance(source, ir.Var) and source.name in found)

    while new := {name for name in sources.keys() - found if all(map(is_borrowed, sources[name]))}:
        found |= new
    return found


def assigned_once(blocks: Any) -> set[str]:
    """The variables with one assignment, which comes before each use in the code and in any run."""
    assigned, used = defaultdict(list), defaultdict(list)
    for label, block in blocks.items():
        for assignment in block.find_insts(ir.Assign):
            assigned[assignment.target.name].append(label)
    for label, names in compute_use_defs(blocks).usemap.items():
        for name in names:  # Those that the block reads before it assigns them.
            used[name].append(label)
    dominators = compute_cfg_from_blocks(blocks).dominators()
    return {
        name
        for name, (first, *others) in assigned.items()
        if not others and all(first < use and first in dominators[use] for use in used[name])
    }
