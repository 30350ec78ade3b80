"""The forms in which a prior can be stated. Only this module knows how a recipe stores each.

Values are kept as they were typed. It is `read` that refuses a wrong one.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np

from engine.beliefs.distribution import Distribution
from engine.beliefs.elicit import fit_quantiles, fit_range
from engine.beliefs.families import robust, truncate
from engine.contract.links import Link
from engine.contract.recipe import Recipe
from engine.contract.settings import as_number
from engine.errors import InputError
from engine.formulas.tokens import without_comment
from engine.model.priors import read_joint, read_prior
from engine.wording.chances import quoted
from engine.wording.numbers import PERCENT

if TYPE_CHECKING:
    from engine.contract.linked import Linked
    from engine.inputs.priors import PriorInput

Form = Literal["range", "guess", "distribution"]  # the ways of entering one
SURE = 0.9
_KEYS = {"range": ("low", "high", "sure", "middle", "family"), "guess": ("guess", "weight")}
_OPTIONAL = ("middle", "family")


@dataclass(frozen=True)
class PriorForm(ABC):
    """`text` is empty unless it was given as a line of text."""

    form: ClassVar[Form] = "distribution"
    _: KW_ONLY
    text: str = ""

    @abstractmethod
    def read(self, given: "PriorInput") -> Distribution: ...

    @property
    def typed_in(self) -> Form:
        """The way of entering it in which its faults can be seen."""
        return "distribution" if self.text else self.form

    @property
    def parts(self) -> dict[str, Any]:
        """What was typed, by the name of its field."""
        return {"text": self.text}

    @property
    def approximated(self) -> str:
        """The earlier analysis whose posterior it only approximates, if there is one."""
        return ""

    def joint(self, name: str) -> tuple[float, ...] | None:
        """Its numbers, if it is the prior `name` on several quantities."""
        return None

    def remark(self, given: "PriorInput", prior: Distribution) -> str:
        return ""

    def _field(self, given: "PriorInput", part: str) -> str:
        return given.field if self.text else f"{given.field}.{part}"

    def _possible(self, given: "PriorInput", part: str, name: str) -> float:
        """A part that is a value of the quantity."""
        field = self._field(given, part)
        value = as_number(self.parts.get(part), name, field)
        low, high = given.scale.support
        if not low < value < high:
            write = given.scale.unit.exact
            allowed = f"above {write(low)}" + (f" and below {write(high)}" if high < math.inf else "")
            raise InputError(f"{name} is {write(value)}. Enter a value {allowed}.", field=field)
        return value


@dataclass(frozen=True)
class WrittenPrior(PriorForm):
    """A distribution in the model language."""

    def read(self, given: "PriorInput") -> Distribution:
        return read_prior(self.text, given.scale.support)

    def joint(self, name: str) -> tuple[float, ...] | None:
        return read_joint(self.text, name)


@dataclass(frozen=True)
class EarlierPrior(WrittenPrior):
    """The posterior of the analysis called `source`, as it was when it was carried over."""

    source: str
    approximate: bool

    @property
    def stored(self) -> dict[str, Any]:
        stored = {"earlier": self.source, "distribution": self.text}
        return {**stored, "approximate": True} if self.approximate else stored

    @property
    def approximated(self) -> str:
        return self.source if self.approximate else ""

    def remark(self, given: "PriorInput", prior: Distribution) -> str:
        if self.approximate:
            return f'A close fit to the result of "{self.source}". For an exact answer, add the new observations there.'
        return f'Carried over from "{self.source}".'


def with_surprise(prior: Distribution, link: Link, support: tuple[float, float]) -> Distribution:
    """With the vague part that its link asks for, if any."""
    if not 0 <= link.surprise < 1:
        raise InputError(f"The weight of a surprise is {link.surprise:g}. Enter one from 0 to below 1.")
    if link.surprise and prior.discrete:
        raise InputError("A prior on whole numbers cannot allow for a surprise. Untick that.")
    return robust(prior, link.surprise, support) if link.surprise else prior


@dataclass(frozen=True)
class LinkedPrior(PriorForm):
    """A quantity of another analysis. `follow` gives what the link leads to, once the runner has worked that out."""

    link: Link
    follow: "Callable[[], Linked] | None" = field(default=None, compare=False)

    @property
    def approximated(self) -> str:
        linked = self._linked()
        return "" if linked.distribution is linked.quantity.belief else linked.source.name

    def read(self, given: "PriorInput") -> Distribution:
        linked = self._linked()
        if not given.takes(linked.quantity.belief):
            raise InputError(
                f"{quoted(self.link.quantity)} in {quoted(linked.source.name)} cannot be this prior, which needs an "
                "uncertain quantity that takes the same kind of values. Link to another."
            )
        return with_surprise(truncate(linked.distribution, *given.scale.support), self.link, given.scale.support)

    def _linked(self) -> "Linked":
        if self.follow is None:
            raise InputError("This prior cannot be linked to another analysis. State it in numbers.")
        return self.follow()


@dataclass(frozen=True)
class ScaledDefault(WrittenPrior):
    """`to` names what it was scaled to. `at` has the values of the predictors at which it applies."""

    to: Any
    at: Mapping[str, Any] | None = None

    @property
    def stored(self) -> dict[str, Any]:
        stored = {"scaled": self.text, "to": self.to}
        return stored if self.at is None else {**stored, "at": self.at}

    def remark(self, given: "PriorInput", prior: Distribution) -> str:
        return given.scaled_remark


@dataclass(frozen=True)
class RangePrior(PriorForm):
    form = "range"
    low: Any = None
    high: Any = None
    sure: Any = SURE
    middle: Any = None
    family: Any = None

    @property
    def parts(self) -> dict[str, Any]:
        parts = vars(self) | {"text": self.text or None}
        return {key: value for key, value in parts.items() if value is not None}

    def read(self, given: "PriorInput") -> Distribution:
        low = self._possible(given, "low", "The low end")
        high = self._possible(given, "high", "The high end")
        sure = as_number(self.sure, "How sure you are", self._field(given, "sure"))
        write = given.scale.unit.exact
        if not 0 < sure < 1:
            message = f"You cannot be {PERCENT.exact(sure)} sure. Enter a value above 0% and below 100%, such as 90%."
            raise InputError(message, field=self._field(given, "sure"))
        if low >= high:
            message = f"The range runs from {write(low)} to {write(high)}. Make the high end the greater."
            raise InputError(message, field=self._field(given, "high"))
        family = given.scale.family if self.family is None else str(self.family)
        if self.middle is None:
            return fit_range(family, low, high, sure, given.scale.support)
        middle = self._possible(given, "middle", "The middle value")
        if not low < middle < high:
            message = f"The middle value is {write(middle)}. Put it inside the range, or leave it out."
            raise InputError(message, field=self._field(given, "middle"))
        quantiles = [((1 - sure) / 2, low), (0.5, middle), ((1 + sure) / 2, high)]
        return fit_quantiles(family, quantiles, given.scale.support)

    def remark(self, given: "PriorInput", prior: Distribution) -> str:
        """How the prior misses three values that no member of its family can meet."""
        if self.middle is None:
            return ""
        sure, *asked = (as_number(value, "", given.field) for value in (self.sure, self.low, self.middle, self.high))
        low, high = prior.eti(sure)
        fitted = low, prior.median, high
        if np.abs(np.subtract(fitted, asked)).max() < (high - low) / 50:
            return ""
        low_text, middle_text, high_text = (given.scale.unit.estimate(value, high - low) for value in fitted)
        return f"The nearest fit is {low_text} to {high_text}, around {middle_text}. Another shape may fit better."


@dataclass(frozen=True)
class GuessPrior(PriorForm):
    """A mean, and how many observations it is worth."""

    form = "guess"
    guess: Any
    weight: Any = None

    @property
    def parts(self) -> dict[str, Any]:
        return {"guess": self.guess, "weight": self.weight}

    def read(self, given: "PriorInput") -> Distribution:
        if not given.scale.by_guess:
            raise _wrong_form(given, f"has the keys {', '.join(self.parts)}")
        guess = self._possible(given, "guess", "The guess")
        field = self._field(given, "weight")
        weight = as_number(self.weight, "The weight of the guess", field)
        if weight <= 0:
            raise InputError(f"A guess must be worth more than 0 {given.worth.many}. Raise its weight.", field=field)
        return given.scale.from_guess(guess, weight)


@dataclass(frozen=True)
class KnownValue(PriorForm):
    """No doubt at all, which only a spread allows."""

    value: Any

    @property
    def stored(self) -> Any:
        return self.value if isinstance(self.value, int | float) else {"known": self.value or ""}

    def read(self, given: "PriorInput") -> Distribution:
        raise _wrong_form(given, "is a single value, which leaves nothing to learn")


@dataclass(frozen=True)
class MisspeltPrior(PriorForm):
    """A table whose keys fit no form."""

    form = "range"
    stored: Mapping[str, Any]

    @property
    def parts(self) -> dict[str, Any]:
        return dict(self.stored)

    def read(self, given: "PriorInput") -> Distribution:
        raise _wrong_form(given, f"has the keys {', '.join(self.stored)}")


def _wrong_form(given: "PriorInput", fault: str) -> InputError:
    guess = "or guess and weight; " if given.scale.by_guess else ""
    return InputError(f'The prior "{given.key}" {fault}. Give low, high and sure; {guess}or a distribution in quotes.')


def _follow(recipe: Recipe, link: Link) -> "Linked":
    from engine.contract.linked import follow  # not needed for the first plot

    return follow(recipe, link)


def parse_prior(stored: Any, recipe: Recipe | None = None) -> PriorForm:
    """A link can be read only if its `recipe` is given."""
    if link := Link.of(stored):
        return LinkedPrior(link, partial(_follow, recipe, link) if recipe else None)
    match stored:
        case {"scaled": text}:
            at = stored.get("at")
            return ScaledDefault(stored.get("to"), at if isinstance(at, Mapping) else None, text=str(text))
        case {"earlier": source} if set(stored) <= {"earlier", "distribution", "approximate"}:
            return EarlierPrior(str(source), bool(stored.get("approximate")), text=str(stored.get("distribution", "")))
        case {"known": value}:
            return KnownValue(value)
        case {"guess": _} if set(stored) <= set(_KEYS["guess"]):
            return GuessPrior(**stored)
        case {}:
            return RangePrior(**stored) if set(stored) <= set(_KEYS["range"]) else MisspeltPrior(stored)
        case int() | float():
            return KnownValue(stored, text=str(stored))
    text = str(stored)
    # The ends are numbers as people type them, such as 12% or 1,500, and not formulas.
    low, to, high = " ".join(without_comment(text).split()).partition(" to ")
    return RangePrior(low, high, text=text) if to else WrittenPrior(text=text)


def stored_form(form: Form, parts: Mapping[str, Any]) -> Any:
    """What a recipe holds for the fields of one way of entering a prior. An empty field is kept as empty."""
    if form == "distribution":
        return parts.get("text", "")
    filled = {key: value for key, value in parts.items() if value is not None}
    return {key: filled.get(key, "") for key in _KEYS[form] if key in filled or key not in _OPTIONAL}
