"""A prior on one quantity. It keeps the form in which it was entered, and can be read back in every other."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.beliefs.approximate import written
from engine.beliefs.belief import Belief
from engine.beliefs.distribution import Family
from engine.beliefs.families import Beta, Distribution, Gamma, InverseGamma, LogNormal, Normal
from engine.contract.cards import Input, LinkPlace
from engine.contract.links import Link
from engine.contract.recipe import Recipe
from engine.contract.settings import as_number
from engine.errors import blaming
from engine.inputs.prior_forms import SURE, EarlierPrior, Form, PriorForm, parse_prior, stored_form
from engine.wording.nouns import Noun, lower_first
from engine.wording.numbers import PERCENT, PLAIN, Unit

LEFT_TO_THE_DATA = "Nothing is assumed, so the answer comes from your data"
_NUMBERS = {"low", "high", "sure", "middle", "guess", "weight"}
_ONE_SD = 0.6827  # of a normal lies within one sd of its mean
_MOSTLY = 0.9  # of a linked belief must be possible for the quantity that it is a prior on


class Scale(NamedTuple):
    """The values that a quantity can take, and how a belief about it trades against observations.

    `weight` is the number of observations that would give a belief this mean and sd. Users are offered that
    trade only if `by_guess`.
    """

    support: tuple[float, float]
    unit: Unit
    family: str
    default: str
    from_guess: Callable[[float, float], Distribution]
    weight: Callable[[float, float], float]
    by_guess: bool = True


PROPORTION = Scale(
    (0, 1),
    PERCENT,
    "Beta",
    "Beta(1, 1)",
    from_guess=lambda guess, weight: Beta(guess * weight, (1 - guess) * weight),
    weight=lambda mean, sd: mean * (1 - mean) / sd / sd - 1,
)
# The flat default needs no units, and unlike 1/rate it still gives an answer after no events at all.
EVENT_RATE = Scale(
    (0, math.inf),
    PLAIN,
    "Gamma",
    "Flat()",
    from_guess=lambda guess, weight: Gamma(guess * weight, weight),
    weight=lambda mean, sd: mean / sd / sd,
)
MEAN_WAIT = Scale(
    (0, math.inf),
    PLAIN,
    "InverseGamma",
    "LogFlat()",
    from_guess=lambda guess, weight: InverseGamma(weight + 1, guess * weight),
    weight=lambda mean, sd: (mean / sd) ** 2 + 1,
)
SPREAD = Scale(
    (0, math.inf),
    PLAIN,
    "LogNormal",
    "LogFlat()",
    from_guess=lambda guess, weight: LogNormal(math.log(guess), 1 / math.sqrt(2 * weight)),
    weight=lambda mean, sd: (mean / sd) ** 2 / 2,
    by_guess=False,
)


def level(spread: float) -> Scale:
    """Of a mean, where single values have an sd of `spread`."""
    return Scale(
        (-math.inf, math.inf),
        PLAIN,
        "Normal",
        "Flat()",
        from_guess=lambda guess, weight: Normal(guess, spread / math.sqrt(weight)),
        weight=lambda _, sd: (spread / sd) ** 2,
        by_guess=False,
    )


LEVEL = level(1)


@dataclass(frozen=True)
class PriorInput(Input):
    """`worth` names the observations in which the prior's weight is counted.

    `title` says what the prior is on, where that needs saying. `short` tells its fields from those of a second prior.
    `scaled_remark` explains a default that was scaled to the data.
    """

    kind = "prior"
    key: str
    scale: Scale
    worth: Noun
    title: str = ""
    short: str = ""
    scaled_remark: str = "A weak default, scaled to the data once."

    @property
    def field(self) -> str:
        return f"priors.{self.key}"

    def stated(self, recipe: Recipe) -> PriorForm:
        return parse_prior(recipe.priors.get(self.key, self.scale.default), recipe)

    def read(self, recipe: Recipe) -> Distribution:
        with blaming(self.field):
            return self.stated(recipe).read(self)

    def takes(self, belief: Belief) -> bool:
        """Whether a belief from another analysis could be this prior."""
        uncertain = belief.proper and not belief.discrete and belief.sd != 0
        return uncertain and belief.between(*self.scale.support) > _MOSTLY

    def is_linked(self, recipe: Recipe) -> bool:
        """Such a prior has no handles, since a drag would break its link."""
        return Link.of(recipe.priors.get(self.key)) is not None

    def with_link(self, recipe: Recipe, link: Link) -> Recipe:
        return recipe.with_value("priors", self.key, link.stored)

    def link_places(self, belief: Belief) -> Sequence[LinkPlace]:
        about = lower_first(self.title) or f"the {self.short or self.key.replace('_', ' ')}"
        return [LinkPlace(f"The prior on {about}", self.with_link)] if self.takes(belief) else ()

    def restated(self, recipe: Recipe, prior: Distribution | None) -> dict[str, Any]:
        """The parts of every form: as typed for the form in use, and worked out from `prior` for the others."""
        parts: dict[str, Any] = {"sure": SURE} | self.stated(recipe).parts
        if prior is None or not prior.proper:
            return parts
        parts |= {key: as_number(parts[key], key, self.field) for key in parts.keys() & _NUMBERS}
        low, high = prior.eti(parts["sure"])
        derived = {"low": _near(low, high - low), "high": _near(high, high - low), "text": prior.text(4)}
        if prior.mean is not None and (weight := self.weight(prior)):
            derived |= {"guess": _near(prior.mean, high - low), "weight": _near(weight, weight)}
        return derived | parts

    def weight(self, prior: Distribution) -> float | None:
        if not (self.scale.by_guess and prior.proper) or prior.mean is None or not prior.sd:
            return None
        weight = self.scale.weight(prior.mean, prior.sd)
        return weight if 0 < weight < math.inf else None

    def worth_words(self, prior: Distribution, unit_error: float | None) -> str:
        """`unit_error` is the standard error from one observation, where the scale does not tell it. It may be NaN."""
        if unit_error is not None and math.isnan(unit_error):
            return f"What it is worth will show once there are {self.worth.many}."
        middle, width = bulk_of(prior)
        if unit_error:
            weight: float | None = (unit_error / width) ** 2
        elif self.scale.by_guess and not isinstance(prior, Family):
            weight = max(self.scale.weight(middle, width), 0)
        else:
            weight = self.weight(prior)
        return f"It is {worth_in_words(weight, self.worth)}." if weight else ""

    def describe(self, prior: Distribution) -> str:
        if not prior.proper:
            return f"{LEFT_TO_THE_DATA}."
        low, high = prior.eti(SURE)
        write = self.scale.unit.estimate
        if prior.mean is not None and (weight := self.weight(prior)):
            return f"It averages {write(prior.mean, high - low)}, and is {worth_in_words(weight, self.worth)}."
        return f"As likely to be above {write(prior.median, high - low)} as below."

    def remark(self, recipe: Recipe, prior: Distribution) -> str:
        """Where the prior came from, or how it misses what was asked for."""
        return self.stated(recipe).remark(self, prior)

    def carried_over(self, recipe: Recipe, source: str, posterior: Belief) -> Recipe:
        stand_in = written(posterior)
        earlier = EarlierPrior(source, approximate=stand_in is not posterior, text=stand_in.text(10))
        return recipe.with_value("priors", self.key, earlier.stored)

    def approximated(self, recipe: Recipe) -> str:
        return self.stated(recipe).approximated

    def write(self, recipe: Recipe, form: Form, parts: Mapping[str, Any]) -> Recipe:
        return recipe.with_value("priors", self.key, stored_form(form, parts))

    def with_end(self, recipe: Recipe, parts: Mapping[str, Any], end: str, value: float) -> Recipe:
        """With one end of the range dragged, but never onto the other end or the edge of what is possible."""
        other = parts["high" if end == "low" else "low"]
        edge = self.scale.support[end == "high"]
        closest = (parts["high"] - parts["low"]) / 100
        if (value >= other - closest) if end == "low" else (value <= other + closest):
            value = _near(other - closest if end == "low" else other + closest, closest)
        elif (value <= edge) if end == "low" else (value >= edge):
            margin = min(abs(other - edge) / 100, abs(parts[end] - edge))
            value = edge + _near(float(np.sign(other - edge)) * margin, margin)
        moved = {**parts, end: value}
        if parts.get("middle") is not None:  # it keeps its place within the range
            share = (parts["middle"] - parts["low"]) / (parts["high"] - parts["low"])
            width = moved["high"] - moved["low"]
            moved["middle"] = _near(moved["low"] + share * width, min(share, 1 - share) * width)
        return self.write(recipe, "range", moved)


def bulk_of(belief: Belief) -> tuple[float, float]:
    """The middle and the half-width of its central two thirds: a mean and an sd that no long tail can sway."""
    low, high = belief.eti(_ONE_SD)
    return (low + high) / 2, (high - low) / 2


def _near(value: float, spread: float) -> float:
    """Rounded to about a hundredth of `spread`, but not so far as to reach 0 or 1."""
    size = min((gap for gap in (abs(spread), abs(value), abs(1 - value)) if gap > 0), default=1.0)
    return round(value, 2 - math.floor(math.log10(size))) if math.isfinite(size) else value


def worth_in_words(weight: float, noun: Noun) -> str:
    """How much data a prior is worth. A small fraction of one observation means nothing to a reader."""
    return f"worth less than one {noun.one}" if weight < 0.95 else f"worth about {noun.counted(weight, 2)}"
