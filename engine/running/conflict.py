"""The one warning that the data contradict a prior."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from engine.contract.finding import Notice, Offer
from engine.contract.prior_tests import PriorTest
from engine.contract.recipe import Recipe
from engine.inputs.priors import SURE
from engine.wording.chances import quoted
from engine.wording.nouns import listed

LOOSEN = "Loosen the prior"


def conflict_notices(recipe: Recipe, tests: Sequence[PriorTest]) -> list[Notice]:
    count = sum(test.surprise.tests for test in tests)
    failed = [test for test in tests if test.surprise.contradicts(count)]
    if not failed:
        return []
    labels = list(dict.fromkeys(quoted(test.label) for test in failed))
    subject = "It" if len(labels) == 1 else "The first"
    text = (
        f"The data contradict your prior on {listed(labels, 4)}. {subject} expected {_contrast(failed[0])}, "
        "so this result may suit neither. Check both for mistakes, such as different units."
    )
    return [Notice(text, Offer(LOOSEN, lambda: reduce(lambda so_far, test: test.loosen(so_far), failed, recipe)))]


def _contrast(test: PriorTest) -> str:
    low, high = test.prior.eti(SURE)
    expected = test.unit.region([(low, high)], (high - low) / 4, 1) if test.prior.unimodal else "other values"
    if (seen := test.surprise.seen) is None:
        return f"{expected}, but the data point {'higher' if test.surprise.above else 'lower'}"
    return f"{expected}, but the data point to about {test.unit.estimate(seen.median, np.ptp(seen.eti(0.8)))}"
