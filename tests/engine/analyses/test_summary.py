"""One quantity in words."""

import math

from engine.beliefs.families import LogNormal, Normal
from engine.contract.posterior import Quantity
from engine.views.summary import Summary
from engine.wording.numbers import PLAIN


def test_a_positive_median_is_not_rounded_to_zero_by_a_long_tail():
    assert Summary(Quantity("Wait", LogNormal(math.log(7), 20), PLAIN), 0.95).about == "about 7"


def test_a_median_that_is_zero_but_for_noise_is_written_as_zero():
    assert Summary(Quantity("Gain", Normal(1e-9, 50), PLAIN), 0.95).about == "about 0"
