import pytest

from tests.engine.mcmc.calibration import STUDIES, calibrate, without_jacobian

REPEATS = 50


@pytest.mark.parametrize("study", STUDIES)
def test_true_values_rank_uniformly_among_the_draws(study):
    assert calibrate(*STUDIES[study], REPEATS) > 0.001


def test_calibration_fails_when_the_jacobian_is_removed():
    with without_jacobian():
        assert calibrate(*STUDIES["NUTS, one spread"], 2 * REPEATS) < 0.001
