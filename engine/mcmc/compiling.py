"""The one-time compile of the kernels, their cache, and loading them.

A child process turns the kernels into an object file. Loading that takes llvmlite alone, so the app never imports
numba, and ctypes releases the GIL for every call. A bundle has them ready made: see `shipped`.
"""

import atexit
import contextlib
import ctypes
import hashlib
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, NamedTuple

from engine.errors import InputError
from engine.files import write_file
from engine.mcmc.shipped import shipped_library

OBJECT_MARK = b"object\n"
NUMBA_SETTINGS = {"NUMBA_OPT": "0", "NUMBA_LOOP_VECTORIZE": "0", "NUMBA_DISABLE_INTEL_SVML": "1"}
_ENGINE = Path(__file__).resolve().parent.parent
_CHILD = "import sys; sys.path.insert(0, sys.argv[1]); from engine.mcmc.kernels.compiler import main; main()"
_C_MATHS = ("cos", "erfc", "exp", "expm1", "log", "log1p", "pow", "sin")  # what the kernels call

Entry = Callable[[int, int, int, int, int], None]


class Kernels(NamedTuple):
    advance: Entry
    evaluate: Entry
    climb: Entry
    owner: Any  # the code lives as long as this does


ENTRIES = Kernels._fields[:-1]


class CompilingCancelled(Exception):
    """The app is closing."""


class _Loading:
    """One attempt to get the kernels, on a thread of its own."""

    def __init__(self) -> None:
        self.kernels: Future[Kernels] = Future()
        self.progress: float | None = None  # None unless a child is compiling
        self._child: subprocess.Popen[bytes] | None = None
        self._cancelled = False
        self._lock = threading.Lock()
        threading.Thread(target=self._run, name="kernels", daemon=True).start()

    def cancel(self) -> None:
        with self._lock:
            self._cancelled = True
            if self._child:
                self._child.kill()

    def _run(self) -> None:
        try:
            library = shipped_library()
            self.kernels.set_result(_open(library) if library else _link(self._object_file()))
        except Exception as error:
            self.kernels.set_exception(error)

    def _object_file(self) -> bytes:
        path = cache_path()
        if not (code := read_cache(path)):
            code = self._compile()
            write_cache(path, code)
        return code

    def _compile(self) -> bytes:
        self.progress = 0.0
        with tempfile.TemporaryFile() as errors, self._spawn(errors) as child:
            assert child.stdout
            while (line := child.stdout.readline()) not in (OBJECT_MARK, b""):
                with contextlib.suppress(ValueError):
                    self.progress = float(line)
            code = child.stdout.read()
            if child.wait() == 0:
                return code
            if self._cancelled:
                raise CompilingCancelled
            errors.seek(0)
            raise RuntimeError("The sampler could not be compiled.\n" + errors.read().decode(errors="replace")[-4000:])

    def _spawn(self, errors: Any) -> subprocess.Popen[bytes]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        with self._lock:
            if self._cancelled:
                raise CompilingCancelled
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-c", _CHILD, str(_ENGINE.parent)],  # -P: import nothing from the working folder
                env=inherited | NUMBA_SETTINGS,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            return self._child


_loading: _Loading | None = None
_starting = threading.Lock()


def start_compiling() -> None:
    """Begin to load the kernels in the background, compiling them first if the cache is cold."""
    _current()


def load_kernels() -> Kernels:
    return _current().kernels.result()


def wait_for_kernels(seconds: float) -> Kernels | None:
    kernels = _current().kernels
    return kernels.result() if wait([kernels], seconds).done else None


def compiling_progress() -> float | None:
    """From 0 to 1 while the kernels are being compiled, and otherwise None."""
    return _loading.progress if _loading and not _loading.kernels.done() else None


@atexit.register
def cancel_compiling() -> None:
    if _loading:
        _loading.cancel()


def _current() -> _Loading:
    global _loading
    with _starting:
        if _loading is None or (_loading.kernels.done() and _loading.kernels.exception()):
            _loading = _Loading()
        return _loading


def target_machine() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"  # as numba chooses for its own JIT
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    return target.create_target_machine(cpu, features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True)


def cache_path() -> Path:
    """Named for all that the machine code depends on: the kernels' sources, LLVM and the processor."""
    import llvmlite
    import llvmlite.binding as llvm
    import platformdirs

    machine = (llvmlite.__version__, llvm.get_process_triple(), llvm.get_host_cpu_features().flatten())
    key = hashlib.sha256(repr(machine).encode())
    for source in (_ENGINE / "model" / "opcodes.py", *sorted((_ENGINE / "mcmc" / "kernels").glob("*.py"))):
        key.update(source.read_bytes())
    folder = os.environ.get("PRIORWISE_CACHE") or platformdirs.user_cache_dir("priorwise", appauthor=False)
    return Path(folder) / f"kernels-{key.hexdigest()[:20]}.bin"


def read_cache(path: Path) -> bytes | None:
    """The object file, unless it is missing or fails its checksum."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, code = stored[:32], stored[32:]
    return code if hashlib.sha256(code).digest() == checksum else None


def write_cache(path: Path, code: bytes) -> None:
    """A folder that cannot be written to costs only the time to compile again."""
    with contextlib.suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, hashlib.sha256(code).digest() + code)


def _link(code: bytes) -> Kernels:
    import llvmlite.binding as llvm

    if sys.platform == "win32":  # LLVM may take these from the old msvcrt, whose exp(-1e10) is negative under Wine
        for name in _C_MATHS:
            llvm.add_symbol(name, ctypes.cast(ctypes.cdll.ucrtbase[name], ctypes.c_void_p).value)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return _kernels(engine.get_function_address, engine)


def _open(path: Path) -> Kernels:
    library = ctypes.CDLL(str(path))
    return _kernels(lambda symbol: (symbol, library), library)


def _kernels(locate: Callable[[str], Any], owner: Any) -> Kernels:
    import threadpoolctl

    # The chains fill the cores. Idle BLAS threads would spin against them, and their number could change the draws.
    threadpoolctl.threadpool_limits(1, user_api="blas")
    signature = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 5)
    advance, evaluate, climb = (signature(locate(f"priorwise_{name}")) for name in ENTRIES)
    return Kernels(advance, evaluate, climb, owner)
