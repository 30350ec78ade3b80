"""Compiles the sampler's kernels for each kind of processor, and links each into a shared library."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from engine.mcmc.compiling import NUMBA_SETTINGS
from engine.mcmc.shipped import BUILDS, Build
from scripts.bundling import macos

# GNU ld links straight to Windows' own libraries, so no SDK is needed. The first has the maths, the second __chkstk.
_SYSTEM_DLLS = [Path(os.environ.get("SYSTEMROOT", ""), "System32", name) for name in ("ucrtbase.dll", "kernel32.dll")]
_LINKERS = {
    "linux": ["cc", "-shared", "-s", "-Wl,--no-undefined,-Bsymbolic,-z,noexecstack", "-lm"],
    "darwin": ["cc", "-dynamiclib", f"-mmacosx-version-min={macos.OLDEST}"],
    "win32": ["ld", "--shared", "-s", "--entry=0", "--export-all-symbols", "--defsym=_fltused=0", *_SYSTEM_DLLS],
}


def compile_kernels(folder: Path) -> None:
    os.environ.update(NUMBA_SETTINGS)  # numba reads them as it is imported
    from engine.mcmc.kernels.compiler import optimise, translate

    folder.mkdir(parents=True, exist_ok=True)
    translated = translate()
    for build in BUILDS:
        module, machine = translated.clone(), _machine(build)
        optimise(module, machine)
        code = (folder / build.file).with_suffix(".o")
        code.write_bytes(machine.emit_object(module))
        linker, *options = _LINKERS[sys.platform]
        subprocess.run([linker, code, "-o", folder / build.file, *options], check=True)


def _machine(build: Build) -> Any:
    from llvmlite.binding import Target

    # With its default code model, llvmlite would emit objects for its own loader: ELF, even on Windows.
    return Target.from_default_triple().create_target_machine(
        build.cpu, build.features, opt=3, reloc="pic", codemodel="default"
    )
