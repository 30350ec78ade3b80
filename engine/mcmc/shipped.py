"""The kernels that a bundle ships as ordinary shared libraries, so that it needs neither numba nor LLVM."""

import platform
import sys
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent / "compiled"  # only a bundle has it


class Build(NamedTuple):
    name: str
    cpu: str  # as LLVM names it
    features: str = ""  # LLVM's changes to what that processor has
    needs: tuple[str, ...] = ()  # as numpy names them

    @property
    def file(self) -> str:
        return f"kernels-{self.name}" + {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")


# Fastest first. x86-64-v2 is the least that numpy itself runs on.
_X86 = (
    Build("avx2", "x86-64-v3", "-bmi,-bmi2,-f16c,-lzcnt,-movbe", needs=("AVX2", "FMA3")),
    Build("common", "x86-64-v2"),
)
BUILDS = _X86 if platform.machine().lower() in ("x86_64", "amd64") else (Build("common", "generic"),)


def shipped_library() -> Path | None:
    """The fastest that this processor can run. numpy has already asked both the processor and the system."""
    from numpy._core._multiarray_umath import __cpu_features__ as present  # type: ignore[import-not-found]

    usable = (FOLDER / build.file for build in BUILDS if all(present.get(feature) for feature in build.needs))
    return next((path for path in usable if path.exists()), None)
