import subprocess
import sys

from engine.mcmc import compiling


def test_a_damaged_cache_counts_as_missing(tmp_path):
    path = tmp_path / "new" / "kernels.bin"
    assert compiling.read_cache(path) is None
    compiling.write_cache(path, b"machine code")
    assert compiling.read_cache(path) == b"machine code"
    path.write_bytes(path.read_bytes()[:-1])
    assert compiling.read_cache(path) is None


def test_a_cold_cache_reports_progress_and_the_compile_can_be_cancelled(tmp_path, monkeypatch):
    monkeypatch.setenv("PRIORWISE_CACHE", str(tmp_path))
    monkeypatch.setattr(compiling, "_loading", None)
    while compiling.compiling_progress() is None:
        assert compiling.wait_for_kernels(0.01) is None
    compiling.cancel_compiling()
    assert isinstance(compiling._loading.kernels.exception(20), compiling.CompilingCancelled)
    assert list(tmp_path.iterdir()) == []


def test_the_sampler_is_light_to_import_and_loads_its_kernels_without_numba(kernels):
    script = (
        "import sys, engine.mcmc.sampler as s; s.compiling.load_kernels(); "
        "print([name for name in sys.modules if name.startswith(('numba', 'engine.model'))])"
    )
    root = compiling._ENGINE.parent
    assert subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True).stdout == "[]\n"
