import pytest
from numpy._core._multiarray_umath import __cpu_features__ as features

from engine.mcmc import shipped


def test_only_a_bundle_has_shipped_kernels():
    assert shipped.shipped_library() is None


@pytest.mark.skipif(len(shipped.BUILDS) == 1, reason="only x86-64 has a choice")
@pytest.mark.parametrize(("lacking", "chosen"), [((), "avx2"), (("AVX2",), "common"), (("FMA3",), "common")])
def test_the_fastest_kernels_that_the_processor_can_run_are_chosen(tmp_path, monkeypatch, lacking, chosen):
    monkeypatch.setattr(shipped, "FOLDER", tmp_path)
    for build in shipped.BUILDS:
        (tmp_path / build.file).touch()
    for name in ("AVX2", "FMA3"):
        assert name in features  # numpy has not renamed it
        monkeypatch.setitem(features, name, name not in lacking)
    assert shipped.shipped_library().stem == f"kernels-{chosen}"
