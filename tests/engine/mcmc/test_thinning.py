"""A long run that is still going is summed up from a part of its draws."""

import numpy as np
import pytest

from engine.mcmc.settings import Settings
from engine.mcmc.snapshot import Snapshot


@pytest.mark.parametrize(("count", "every"), [(1, 1), (25, 1), (26, 2), (50, 2), (51, 4), (1000, 64)])
def test_thinning_keeps_the_draws_of_all_quantities_paired(count, every):
    values = np.arange(8.0 * count).reshape(2, 4, count)
    arrays = values, values[..., :0], np.zeros((4, count), bool)
    thinned = Snapshot("sampling", 0.5, Settings(), "NUTS", ("a", "b"), frozenset(), 2000, *arrays).thinned(100)
    assert thinned.draws("a")[0].tolist() == list(range(0, count, every))
    assert (thinned.draws("b") - thinned.draws("a") == 4 * count).all()
    assert thinned.divergent.shape == thinned.draws("a").shape
