"""Priors that are linked to one source, written each given those before it, so that they keep their dependence."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from engine.bases.sampled.script import plus
from engine.beliefs.distribution import Distribution, number_text
from engine.contract.linked import ALIGNED_DRAWS, Linked
from engine.formulas.parser import quote_name
from engine.wording.numbers import significant

_OUTER_SCORE = 2.326  # of the middle 98% of a normal
_OFF_BY = 0.5  # standard deviations by which the ends of that may miss, for a belief to count as a bell
_LEAST_LEFT = 1e-4  # of its spread; with less, a quantity is only another name for the others
_MOST_LEFT = 0.995  # with more, it has nothing to do with them


def _logit_normal(mean: str, sd: float) -> str:
    """The Beta whose logit has about this mean and sd (Aitchison and Shen, 1980)."""
    weight = number_text(sd**-2, 4)
    return f"Beta(0.5 + {weight} / invlogit(-({mean})), 0.5 + {weight} / invlogit({mean}))"


class _Transform(NamedTuple):
    """Takes a quantity to the whole line. `normal` writes the prior under which it is normal there."""

    apply: Callable[[np.ndarray], np.ndarray]
    written: str
    normal: Callable[[str, float], str]


_TRANSFORMS = {
    (-math.inf, math.inf): _Transform(np.asarray, "{}", lambda mean, sd: f"Normal({mean}, {number_text(sd, 4)})"),
    (0, math.inf): _Transform(np.log, "log({})", lambda mean, sd: f"LogNormal({mean}, {number_text(sd, 4)})"),
    (0, 1): _Transform(logit, "logit({})", _logit_normal),
}


class _Member(NamedTuple):
    """The key of a prior, its unknown as the model writes that once transformed, and its draws likewise."""

    key: str
    term: str
    linked: Linked
    draws: np.ndarray


class JointPriors:
    """The linked priors of one model. Those of a source are jointly normal, after a log or logit where bounded."""

    def __init__(self) -> None:
        self._members: list[_Member] = []

    @property
    def keys(self) -> list[str]:
        """Of the priors whose dependence on each other is kept."""
        return [member.key for member in self._members]

    def text(self, key: str, name: str, linked: Linked, prior: Distribution) -> str:
        """The distribution of the unknown `name`, given those so far. `prior` is what it would be by itself."""
        link, transform = linked.link, _TRANSFORMS.get(prior.support)
        if link.surprise or prior.discrete or not transform or any(each.linked.link == link for each in self._members):
            return prior.text()
        with np.errstate(divide="ignore", invalid="ignore"):
            draws = transform.apply(linked.draws(ALIGNED_DRAWS))
        if not _is_bell(draws):
            return prior.text()
        others = [each for each in self._members if each.linked.link.source == link.source]
        self._members.append(_Member(key, transform.written.format(quote_name(name)), linked, draws))
        given = _given_others(draws, others) if others else None
        return transform.normal(*given) if given else prior.text()


def _is_bell(draws: np.ndarray) -> bool:
    if not np.isfinite(draws).all():
        return False
    gaps = np.quantile(draws, [0.01, 0.99]) - draws.mean() - draws.std() * np.array([-_OUTER_SCORE, _OUTER_SCORE])
    return bool(np.abs(gaps).max() < _OFF_BY * draws.std())


def _given_others(own: np.ndarray, others: Sequence[_Member]) -> tuple[str, float] | None:
    """A formula for its mean once the others are known, and the sd that is left. None if that is of no use."""
    known = np.column_stack([each.draws for each in others])
    scores = (known - known.mean(axis=0)) / known.std(axis=0)
    steps = np.linalg.lstsq(scores, own - own.mean(), rcond=None)[0]
    left = float((own - scores @ steps).std())
    if not _LEAST_LEFT < left / own.std() < _MOST_LEFT:
        return None
    slopes = [significant(each, 7) for each in steps / known.std(axis=0)]
    level = number_text(float(own.mean() - known.mean(axis=0) @ slopes), 4, left)
    pulls = "".join(plus(slope, each.term) for slope, each in zip(slopes, others, strict=True))
    return f"{level}{pulls}", left
