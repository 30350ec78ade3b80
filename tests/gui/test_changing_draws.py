"""However the number of draws was reached, the run is the one that the recipe gives afresh."""

import numpy as np
import pytest

from engine.project.examples import example
from engine.running.batch import compute

pytestmark = pytest.mark.usefixtures("kernels")


def ask_for(user, draws):
    user.click("Change… Method")
    user.type("Draws per chain", str(draws))
    run = user.finding().sampling
    assert run.state == "done"
    np.testing.assert_array_equal(run.values, compute(user.recipe).sampling.values)


def test_fewer_draws_than_the_run_added_by_itself(open_window):
    user = open_window(example("text-messages").with_value("options", "draws", 2))
    assert user.finding().sampling.count > 230
    ask_for(user, 230)


def test_fewer_draws_than_a_stopped_run_was_aiming_at(open_window):
    user = open_window(example("text-messages").with_value("options", "draws", 500_000))
    results = user.window.results
    user.until(lambda: results.finding and results.finding.sampling.count > 10)
    user.click("Stop and keep")
    fewer = user.finding().sampling.count + 300
    user.window.workspace.edit(user.recipe.with_value("options", "draws", fewer))
    assert user.finding().sampling.count == fewer
