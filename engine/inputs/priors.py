"""A prior on one quantity. It keeps the form in which it was entered, and can be read back in every other."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from engine.beliefs.approximate import written
from engine.beliefs.belief import Belief
from engine.beliefs.elicit import fit_quantiles, fit_range
from engine.beliefs.families import Beta, Distribution, Gamma, InverseGamma, LogNormal, Normal
from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.settings import as_number
from engine.errors import InputError, blaming
from engine.model.priors import read_prior
from engine.wording.nouns import Noun
from engine.wording.numbers import PERCENT, PLAIN, Unit

Form = Literal["range", "guess", "distribution", "earlier"]
SURE = 0.9
_KEYS: dict[Form, tuple[str, ...]] = {
    "range": ("low", "high", "sure", "middle", "family"),
    "guess": ("guess", "weight"),
    "earlier": ("earlier", "distribution", "approximate"),
}
_OPTIONAL = ("middle", "family")
_NUMBERS = {"low", "high", "sure", "middle", "guess", "weight"}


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
    """

    kind = "prior"
    key: str
    scale: Scale
    worth: Noun
    title: str = ""
    short: str = ""

    @property
    def field(self) -> str:
        return f"priors.{self.key}"

    def stated(self, recipe: Recipe) -> Any:
        return recipe.priors.get(self.key, self.scale.default)

    def form(self, recipe: Recipe) -> Form:
        stated = self.stated(recipe)
        if not isinstance(stated, Mapping):
            return "distribution"
        return "earlier" if "earlier" in stated else "guess" if "guess" in stated and self.scale.by_guess else "range"

    def read(self, recipe: Recipe) -> Distribution:
        stated, form = self.stated(recipe), self.form(recipe)
        with blaming(self.field):
            if form == "distribution":
                return read_prior(str(stated), self.scale.support)
            if not set(stated) <= set(_KEYS[form]):
                raise InputError(
                    f'The prior "{self.key}" has the keys {", ".join(stated)}. Give low, high and sure; '
                    f"{'or guess and weight; ' * self.scale.by_guess}or a distribution in quotes."
                )
            if form == "earlier":
                return read_prior(str(stated.get("distribution", "")), self.scale.support)
            if form == "guess":
                return self.scale.from_guess(self._value(stated, "guess", "The guess"), self._weight(stated))
            return self._from_range(stated)

    def _value(self, stated: Mapping[str, Any], key: str, name: str) -> float:
        field = f"{self.field}.{key}"
        value, (low, high), write = as_number(stated.get(key), name, field), self.scale.support, self.scale.unit.exact
        if not low < value < high:
            allowed = f"above {write(low)}" + (f" and below {write(high)}" if high < math.inf else "")
            raise InputError(f"{name} is {write(value)}. Enter a value {allowed}.", field=field)
        return value

    def _weight(self, stated: Mapping[str, Any]) -> float:
        field = f"{self.field}.weight"
        weight = as_number(stated.get("weight"), "The weight of the guess", field)
        if weight <= 0:
            raise InputError(f"A guess must be worth more than 0 {self.worth.many}. Raise its weight.", field=field)
        return weight

    def _from_range(self, stated: Mapping[str, Any]) -> Distribution:
        low, high = self._value(stated, "low", "The low end"), self._value(stated, "high", "The high end")
        sure = as_number(stated.get("sure", SURE), "How sure you are", f"{self.field}.sure")
        if not 0 < sure < 1:
            message = f"You cannot be {PERCENT.exact(sure)} sure. Enter a value above 0% and below 100%, such as 90%."
            raise InputError(message, field=f"{self.field}.sure")
        if low >= high:
            write = self.scale.unit.exact
            message = f"The range runs from {write(low)} to {write(high)}. Make the high end the greater."
            raise InputError(message, field=f"{self.field}.high")
        family = str(stated.get("family", self.scale.family))
        if "middle" not in stated:
            return fit_range(family, low, high, sure, self.scale.support)
        middle = self._value(stated, "middle", "The middle value")
        if not low < middle < high:
            message = f"The middle value is {self.scale.unit.exact(middle)}. Put it inside the range, or leave it out."
            raise InputError(message, field=f"{self.field}.middle")
        quantiles = [((1 - sure) / 2, low), (0.5, middle), ((1 + sure) / 2, high)]
        return fit_quantiles(family, quantiles, self.scale.support)

    def restated(self, recipe: Recipe, prior: Distribution | None) -> dict[str, Any]:
        """The parts of every form: as typed for the form in use, and worked out from `prior` for the others."""
        stated = self.stated(recipe)
        parts: dict[str, Any] = {"sure": SURE}
        parts |= stated if isinstance(stated, Mapping) else {"text": str(stated)}
        if "earlier" in parts:
            parts["text"] = str(parts.get("distribution", ""))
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

    def describe(self, prior: Distribution) -> str:
        if not prior.proper:
            return "No view in advance: the observations alone decide."
        weight = self.weight(prior)
        worth = f", worth about {self.worth.counted(weight, 2)}" if weight else ""
        return f"{prior.text(3)}{worth}."

    def remark(self, recipe: Recipe, prior: Distribution) -> str:
        """Where the prior came from, or how it misses three values that no member of its family can meet."""
        stated, write = self.stated(recipe), self.scale.unit.estimate
        if source := self.approximated(recipe):
            return f'A close fit to the result of "{source}". For an exact answer, add the new observations there.'
        if self.form(recipe) == "earlier":
            return f'Carried over from "{stated["earlier"]}".'
        if self.form(recipe) != "range" or "middle" not in stated:
            return ""
        parts = self.restated(recipe, prior)
        (low, high), middle = prior.eti(parts["sure"]), prior.median
        misses = np.subtract([low, middle, high], [parts[key] for key in ("low", "middle", "high")])
        if np.abs(misses).max() < (high - low) / 50:
            return ""
        low_text, middle_text, high_text = (write(value, high - low) for value in (low, middle, high))
        return f"The nearest fit is {low_text} to {high_text}, around {middle_text}. Another shape may fit better."

    def carried_over(self, recipe: Recipe, source: str, posterior: Belief) -> Recipe:
        stand_in = written(posterior)
        stated: dict[str, Any] = {"earlier": source, "distribution": stand_in.text(10)}
        exact = stand_in is posterior
        return recipe.with_value("priors", self.key, stated if exact else {**stated, "approximate": True})

    def approximated(self, recipe: Recipe) -> str:
        """The earlier analysis whose posterior this prior only approximates, if there is one."""
        stated = self.stated(recipe)
        return str(stated["earlier"]) if self.form(recipe) == "earlier" and stated.get("approximate") else ""

    def write(self, recipe: Recipe, form: Form, parts: Mapping[str, Any]) -> Recipe:
        if form == "distribution":
            return recipe.with_value("priors", self.key, parts.get("text", ""))
        keys = [key for key in _KEYS[form] if key not in _OPTIONAL or parts.get(key) is not None]
        return recipe.with_value("priors", self.key, {key: _blank(parts.get(key)) for key in keys})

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


def _blank(value: Any) -> Any:
    return "" if value is None else value


def _near(value: float, spread: float) -> float:
    """Rounded to about a hundredth of `spread`, but not so far as to reach 0 or 1."""
    size = min((gap for gap in (abs(spread), abs(value), abs(1 - value)) if gap > 0), default=1.0)
    return round(value, 2 - math.floor(math.log10(size))) if math.isfinite(size) else value
