"""Short ways to run a guided model on simulated columns."""

import pytest

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.running.batch import compute
from engine.running.catalogue import analysis_named
from engine.tables.table import Table


def recipe(analysis, table, columns=None, priors=None, **options):
    data = Table.from_columns(table)
    return Recipe(analysis, "First", data, columns=columns or {}, priors=priors or {}, options=options)


def reliable(given):
    found = compute(given)
    assert found.sampling.converged, found.sampling.problems
    return found


def refusal(given):
    with pytest.raises(InputError) as caught:
        compute(given)
    return caught.value


def settled(given):
    analysis = analysis_named(given.analysis)
    return analysis.settled(given, analysis.check(given))


def warned(found):
    return " ".join(warning.text for warning in found.warnings)


def assert_recovers(found, truths):
    """Each truth lies within 3.5 sd of the estimate, and the estimate is sharp enough for that to mean something."""
    for name, truth in truths.items():
        belief = found.posterior.named[name].belief
        assert abs(belief.mean - truth) < 3.5 * belief.sd < abs(truth) * 0.8, name


def assert_alike(first, second, scale=1.0, shift=0.0, *, long_tailed=False):
    """The second belief is the first in other units, to within the noise of sampling.

    A few far draws move the sd of a `long_tailed` quantity, so that is held to the width of its middle 80% alone.
    """
    (low, high), (start, end) = first.belief.eti(0.8), second.belief.eti(0.8)
    assert second.belief.mean == pytest.approx(first.belief.mean * scale + shift, abs=0.15 * second.belief.sd)
    assert end - start == pytest.approx((high - low) * abs(scale), rel=0.12)
    if not long_tailed:
        assert second.belief.sd == pytest.approx(first.belief.sd * abs(scale), rel=0.12)
