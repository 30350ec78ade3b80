import numpy as np
import pytest

from engine.mcmc import metric
from tests.engine.mcmc.harness import finish, model_of


def test_a_metric_that_cannot_be_fitted_still_gives_the_right_answer(monkeypatch):
    def fail(*_, **__):
        raise np.linalg.LinAlgError("SVD did not converge")

    monkeypatch.setattr(metric, "_geometric_mean", fail)
    draws = finish(model_of("mu ~ Normal(0, 1)\ny ~ Normal(mu, 1)", y=[1.0, 2.0, 3.0])).draws("mu")
    assert (draws.mean(), draws.std()) == pytest.approx((6 / 4, 1 / 2), abs=0.05)
