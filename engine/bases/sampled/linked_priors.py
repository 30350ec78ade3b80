"""Priors that are linked to one source, written each given those before it, so that they keep their dependence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.bases.sampled.script import plus
from engine.beliefs.distribution import number_text
from engine.contract.linked import ALIGNED_DRAWS, Linked
from engine.formulas.parser import quote_name

_OUTER_SCORE = 2.326  # of the middle 98% of a normal
_OFF_BY = 0.5  # standard deviations by which the ends of that may miss, for a belief to count as a bell
_LEAST_LEFT = 1e-4  # of its spread; with less, a quantity is only another name for the others
_MOST_LEFT = 0.995  # with more, it has nothing to do with them


class Member(NamedTuple):
    """The key of a prior, the model's name for the unknown that has it, and what it is linked to."""

    key: str
    name: str
    linked: Linked

    @property
    def draws(self) -> np.ndarray:
        return self.linked.draws(ALIGNED_DRAWS)

    @property
    def is_bell(self) -> bool:
        draws = self.draws
        gaps = np.quantile(draws, [0.01, 0.99]) - draws.mean() - draws.std() * np.array([-_OUTER_SCORE, _OUTER_SCORE])
        return bool(np.abs(gaps).max() < _OFF_BY * draws.std())


def given_others(member: Member, others: Sequence[Member]) -> str | None:
    """The normal that the source's draws give for it, once the others are known. None if that is of no use."""
    own = member.draws
    known = np.column_stack([each.draws for each in others])
    scores = (known - known.mean(axis=0)) / known.std(axis=0)
    steps = np.linalg.lstsq(scores, own - own.mean(), rcond=None)[0]
    left = float((own - scores @ steps).std())
    if not _LEAST_LEFT < left / own.std() < _MOST_LEFT:
        return None
    slopes = [float(f"{each:.7g}") for each in steps / known.std(axis=0)]
    level = number_text(float(own.mean() - known.mean(axis=0) @ slopes), 4, left)
    pulls = "".join(plus(slope, quote_name(each.name)) for slope, each in zip(slopes, others, strict=True))
    return f"Normal({level}{pulls}, {number_text(left, 4)})"
