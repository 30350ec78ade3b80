"""The contract: every guided analysis with parameters opens as a model that gives the same answer."""

import numpy as np
import pytest

from engine.project.examples import example, example_names
from engine.running.batch import compute

pytestmark = pytest.mark.usefixtures("kernels")

WITHOUT_PARAMETERS = ("hypotheses", "joint")
GUIDED = [name for name in example_names() if example(name).analysis not in ("custom", *WITHOUT_PARAMETERS)]
PREDICTIONS = ("future", "next")  # of new data, which a model has no line for
LEVELS = np.array([0.1, 0.5, 0.9])


@pytest.mark.parametrize("name", GUIDED)
def test_a_guided_example_opens_as_a_model_with_the_same_answer(name):
    guided = compute(example(name))
    (offer,) = (offer for offer in guided.offers if offer.label == "Open as model")
    recipe = offer.recipe()
    opened = compute(recipe.with_value("options", "draws", 2500))
    assert recipe.analysis == "custom" and opened.sampling.converged
    for key, (_, belief, _) in guided.posterior.named.items():
        if key.partition("[")[0] in PREDICTIONS:
            continue
        drawn, at = opened.posterior.named[key].belief, belief.quantile(LEVELS)
        runs = [run for run in (opened.sampling, guided.sampling) if run is not None and key in run.names]
        error = np.sqrt(sum(0.25 / (run.diagnostics(key).ess_bulk or np.inf) for run in runs))
        assert drawn.cdf(at) == pytest.approx(belief.cdf(at), abs=4.5 * error), key
    for view in opened.views:
        if view.name in ("Belief", "Groups", "By row", "Watch it sample"):
            assert view.build({}).figure.panels
