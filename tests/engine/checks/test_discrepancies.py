import numpy as np
import pytest

from engine.checks.discrepancies import Calibration, discrepancy, simulated_survival


def test_the_way_in_which_data_differ_is_named():
    rng = np.random.default_rng(1)
    simulated = rng.normal(size=(400, 200))
    seen = rng.normal(size=200)
    assert discrepancy(seen, simulated) is None
    assert discrepancy(seen + 1, simulated) == "are higher"
    assert discrepancy((seen - seen.mean()) * 2, simulated) == "vary more"


def test_chances_that_are_the_wrong_way_round_are_not_calibrated():
    rng = np.random.default_rng(2)
    chances = np.linspace(0.1, 0.9, 300)
    seen, *simulated = (rng.random((401, 300)) < chances) * 1.0
    assert Calibration.of(seen, np.array(simulated), chances).sound
    assert not Calibration.of(seen[::-1], np.array(simulated), chances).sound


@pytest.mark.parametrize(("mean", "strays"), [(1, False), (2, True)])
def test_censored_waits_stray_only_from_a_wrong_curve(mean, strays):
    rng = np.random.default_rng(3)
    waits = rng.exponential(mean, 300)
    x = np.linspace(0, 1.5, 20)
    band, found = simulated_survival(waits.clip(max=1.5), waits > 1.5, rng.exponential(1, (400, 300)), x)
    assert band[1] == pytest.approx(np.exp(-x), abs=0.01)
    assert found == strays
