"""The kinds of outcome that a regression can describe."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.bases.sampled.priors import Slot, positive
from engine.contract.assumptions import OVERDISPERSION
from engine.contract.settings import Choice
from engine.figures.marks import Values


class Link(NamedTuple):
    """`text` turns a linear predictor into a mean, in a model. `ratio` names the exponential of a slope."""

    scale: str
    text: str
    inverse: Callable[[Values], Values]
    ratio: str = ""


IDENTITY = Link("", "{}", lambda linear: linear)
LOGIT = Link("log odds", "invlogit({})", special.expit, "odds ratio")
LOG = Link("log rate", "exp({})", lambda linear: np.exp(np.minimum(linear, 300)), "rate ratio")

SD = positive("sd", "Spread around the fit", "How far single rows typically lie from the fit (standard deviation).")
DF = positive("df", "Tails", "Degrees of freedom: the fewer, the more outliers are expected.", "Gamma(2, 0.1)")
SHAPE = positive(
    "shape", "Evenness", "The negative binomial's shape: the lower, the more the counts vary.", "LogNormal(1.5, 2)"
)

# Given the expected values, the trials and the draws of the family's own quantities, makes new observations.
Simulator = Callable[[np.random.Generator, Values, Values, Mapping[str, Values]], Values]


class Family(NamedTuple):
    """In `text`, {mean} is the link's mean, and {size} is the trials or the exposure."""

    key: str
    label: str
    method: str
    link: Link
    text: str
    simulate: Simulator
    slots: tuple[Slot, ...] = ()
    size_role: str = ""
    allows_for: tuple[str, ...] = ()  # departures from the plain model


def _poisson(random: np.random.Generator, mean: Values) -> Values:
    return random.poisson(np.minimum(mean, 1e15)).astype(float)


def _binomial(random: np.random.Generator, mean: Values, size: Values, _: Mapping[str, Values]) -> Values:
    return random.binomial(size.astype(np.int64), mean / np.maximum(size, 1)).astype(float)


FAMILIES = {
    family.key: family
    for family in (
        Family(
            "normal",
            "An amount",
            "Linear regression with normal errors",
            IDENTITY,
            "Normal({mean}, sd)",
            lambda random, mean, _, own: random.normal(mean, own["sd"]),
            (SD,),
        ),
        Family(
            "student",
            "Amount with outliers",
            "Linear regression with Student-t errors",
            IDENTITY,
            "StudentT(df, {mean}, sd)",
            lambda random, mean, _, own: mean + own["sd"] * random.standard_t(own["df"], mean.shape),
            (SD, DF),
        ),
        Family("bernoulli", "Yes or no", "Logistic regression", LOGIT, "Bernoulli({mean})", _binomial),
        Family(
            "binomial",
            "Successes in trials",
            "Binomial logistic regression",
            LOGIT,
            "Binomial({size}, {mean})",
            _binomial,
            size_role="trials",
        ),
        Family(
            "poisson",
            "A count",
            "Poisson regression",
            LOG,
            "Poisson({expected})",
            lambda random, mean, _, own: _poisson(random, mean),
            size_role="exposure",
        ),
        Family(
            "negative_binomial",
            "A scattered count",
            "Negative binomial regression",
            LOG,
            "NegativeBinomial({expected}, shape)",
            lambda random, mean, _, own: _poisson(random, random.gamma(own["shape"], mean / own["shape"])),
            (SHAPE,),
            "exposure",
            (OVERDISPERSION.key,),
        ),
    )
}
AUTOMATIC = "auto"
FAMILY = Choice(
    "family",
    "Outcome is",
    {key: family.label for key, family in FAMILIES.items()} | {AUTOMATIC: "Auto"},
    tip="Normal, Student-t, Bernoulli, binomial, Poisson or negative binomial. Auto follows the column.",
)
