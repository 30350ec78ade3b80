"""Compiles the kernels to one object file. It runs in a child process, since compiling holds the GIL.

numba only translates, with its own optimiser off (the parent sets NUMBA_OPT). LLVM then optimises the whole once.
"""

import sys
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core import event

from engine.mcmc.compiling import ENTRIES, OBJECT_MARK, target_machine
from engine.mcmc.kernels import entries, interpreter, native

# The object is loaded without numba, so it may call the C library and nothing else.
_C_LIBRARY = {"erfc", "exp", "expm1", "log", "log1p", "pow", "sqrt", "floor", "sin", "cos", "sincos", "fabs"}
_TRANSLATING = 0.75  # its share of the time


class _Progress(event.Listener):
    def on_start(self, _: Any) -> None:
        pass

    def on_end(self, _: Any) -> None:
        done = sum(bool(declared.overloads) for declared in native.DECLARED)
        _say(_TRANSLATING * done / len(native.DECLARED))


def main() -> None:
    """Print the progress line by line, then a mark, then the object file."""
    with event.install_listener("numba:compile", _Progress()):
        module = translate()
    machine = target_machine()
    optimise(module, machine)
    _say(0.9)
    sys.stdout.buffer.write(OBJECT_MARK + machine.emit_object(module))
    sys.stdout.buffer.flush()


def _say(progress: float) -> None:
    sys.stdout.buffer.write(b"%.3f\n" % progress)
    sys.stdout.buffer.flush()


def translate() -> Any:
    whole = None
    for function in (interpreter.interpret, *(getattr(entries, name) for name in ENTRIES)):
        signature = numba.void(*[numba.int64] * function.__code__.co_argcount)
        entry = numba.cfunc(signature, error_model="numpy", _nrt=False, fastmath={"contract"})(function)
        module = llvm.parse_assembly(entry.inspect_llvm())
        module.get_function(entry.native_name).name = symbol = f"priorwise_{function.__name__}"
        llvm.add_symbol(symbol, entry.address)  # numba links each later kernel in this process too
        if whole is None:
            whole = module
        else:
            whole.link_in(module)
    return whole


def optimise(module: Any, machine: Any) -> None:
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and not symbol.name.startswith("priorwise_"):
            symbol.linkage = "internal"
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization = True
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    called = {function.name for function in module.functions if function.is_declaration}
    if foreign := {name for name in called - _C_LIBRARY if not name.startswith("llvm.")}:
        raise RuntimeError(f"The kernels call {sorted(foreign)}, which would be missing when they are loaded.")
