"""How kernels are declared, and their view of memory.

Kernels take plain pointers, not arrays: these compile faster, count no references and let loops vectorise.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from engine.mcmc.kernels.records import CHAIN, NORMAL, STEP
from engine.model.opcodes import INSTRUCTION

Floats = Any  # a pointer to float64
Record = Any

DECLARED: list[Any] = []


def _declarer(fastmath: set[str], **options: bool) -> Callable[[Callable[..., Any]], Any]:
    def declare(function: Callable[..., Any]) -> Any:
        bare = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
        DECLARED.append(numba.njit(error_model="numpy", fastmath=fastmath, **bare, **options)(function))
        return DECLARED[-1]

    return declare


# Full fastmath would drop the checks for NaN and infinity.
kernel = _declarer({"contract"})
inlined = _declarer({"contract"}, forceinline=True)
# For loops that add up and store nothing. With a store, the order of adding could depend on where arrays lie.
reduction = _declarer({"contract", "reassoc"})


def external(symbol: str) -> Any:
    """A function of one address that is linked in later."""
    return types.ExternalFunction(symbol, types.void(types.int64))


def _viewer(target: Any) -> Any:
    @intrinsic
    def view(_: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(target))

        return target(types.int64), generate

    return view


floats_at = _viewer(types.CPointer(types.float64))
integers_at = _viewer(types.CPointer(types.int64))
bytes_at = _viewer(types.CPointer(types.uint8))
instruction_at = _viewer(numba.from_dtype(INSTRUCTION))
chain_at = _viewer(numba.from_dtype(CHAIN))
normal_at = _viewer(numba.from_dtype(NORMAL))
step_at = _viewer(numba.from_dtype(STEP))


@intrinsic
def shifted(_: Any, pointer: Any, count: Any) -> Any:
    return pointer(pointer, types.int64), lambda _, builder, __, arguments: builder.gep(arguments[0], [arguments[1]])


@intrinsic
def bits_of(_: Any, number: Any) -> Any:
    return types.int64(types.float64), lambda _, builder, __, arguments: builder.bitcast(arguments[0], ir.IntType(64))


@intrinsic
def from_bits(_: Any, bits: Any) -> Any:
    return types.float64(types.int64), lambda _, builder, __, arguments: builder.bitcast(arguments[0], ir.DoubleType())
