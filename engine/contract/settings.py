"""The options of a recipe. Each is declared once, with its default, its limits and its words."""

import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from engine.contract.recipe import Recipe
from engine.errors import InputError, blaming, suggestion
from engine.tables.typed import read_number
from engine.wording.numbers import PERCENT, PLAIN, WHOLE, Unit


def as_number(value: Any, name: str, field: str) -> float:
    """A recipe's value as a finite number. Text is what a field held when it could not be read."""
    if value is None or value == "":
        raise InputError(f"{name} is missing. Enter a number.", field=field)
    if isinstance(value, str):
        try:
            with blaming(field):
                value = read_number(value)
        except InputError as error:
            raise InputError(f"{name}: {error.message}", field=field) from error
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e300:
        raise InputError(f"{name} is {value}, which is not a usable number. Enter one such as 12.5.", field=field)
    return float(value)


@dataclass(frozen=True)
class Setting:
    key: str
    label: str
    _: KW_ONLY
    tip: str = ""
    empty: str = ""  # what its field says when it is left out
    refits: bool = True  # False if it changes only how a finished fit is presented

    @property
    def field(self) -> str:
        return f"options.{self.key}"

    @property
    def _name(self) -> str:
        return f'"{self.label}" ({self.key})'

    def read(self, recipe: Recipe) -> Any:
        """The checked value, or the default."""
        return recipe.options.get(self.key)

    def write(self, recipe: Recipe, value: Any) -> Recipe:
        return recipe.with_value("options", self.key, value)

    def with_columns_renamed(self, recipe: Recipe, rename: Callable[[Any], Any]) -> Recipe:
        """For a setting that names columns."""
        return recipe


@dataclass(frozen=True)
class OptionalNumber(Setting):
    """A number that may be left out. The limits themselves are allowed only if `inclusive`."""

    _: KW_ONLY
    default: float | None = None
    empty: str = "none"
    unit: Unit = PLAIN
    low: float = -math.inf
    high: float = math.inf
    inclusive: bool = True

    def read(self, recipe: Recipe) -> float | None:
        if self.key not in recipe.options:
            return self.default
        value = as_number(recipe.options[self.key], self._name, self.field)
        fits = self.low <= value <= self.high if self.inclusive else self.low < value < self.high
        if not fits or (self.unit.whole and not value.is_integer()):
            raise InputError(f"{self._name} is {self.unit.exact(value)}. Enter {self._allowed()}.", field=self.field)
        return value

    def _allowed(self) -> str:
        kind = "a whole number" if self.unit.whole else "a value"
        low, high = self.unit.exact(self.low), self.unit.exact(self.high)
        if math.isinf(self.low) and math.isinf(self.high):
            return kind
        if math.isinf(self.high):
            return f"{kind} of {low} or more" if self.inclusive else f"{kind} above {low}"
        return f"{kind} from {low} to {high}" if self.inclusive else f"{kind} above {low} and below {high}"


@dataclass(frozen=True)
class Number(OptionalNumber):
    """A number that always has a value."""

    _: KW_ONLY
    default: float = 0.0

    def read(self, recipe: Recipe) -> float:
        value = super().read(recipe)
        return self.default if value is None else value


@dataclass(frozen=True)
class Choice(Setting):
    """`choices` maps each value in a recipe to its words in the window. The first is the default."""

    choices: Mapping[str, str]

    def read(self, recipe: Recipe) -> str:
        value = str(recipe.options.get(self.key, next(iter(self.choices))))
        if value not in self.choices:
            raise InputError(f'{self._name} cannot be "{value}". {suggestion(value, self.choices)}', field=self.field)
        return value


@dataclass(frozen=True)
class Text(Setting):
    def read(self, recipe: Recipe) -> str:
        value = recipe.options.get(self.key, "")
        if not isinstance(value, str):
            raise InputError(f"{self._name} must be text. Put it in quotes.", field=self.field)
        return value


@dataclass(frozen=True)
class DateSetting(Setting):
    """A date in any usual spelling, which its analysis reads."""


@dataclass(frozen=True)
class LabelsSetting(Setting):
    """One label or a list of them, as the cells of a table would hold them."""

    def read(self, recipe: Recipe) -> tuple[str, ...] | None:
        value = recipe.options.get(self.key, [])
        return tuple(str(label) for label in (value if isinstance(value, list | tuple) else [value])) or None


@dataclass(frozen=True)
class Switch(Setting):
    def read(self, recipe: Recipe) -> bool:
        value = recipe.options.get(self.key, False)
        if not isinstance(value, bool):
            raise InputError(f"{self._name} must be true or false, without quotes.", field=self.field)
        return value


@dataclass(frozen=True)
class RangeSetting(Setting):
    """A low and a high end, each typed in a field of its own."""

    def ends(self, recipe: Recipe) -> list[Any]:
        """As they were typed."""
        stated = recipe.options.get(self.key)
        return list(stated) if isinstance(stated, list | tuple) and len(stated) == 2 else ["", ""]

    def with_end(self, recipe: Recipe, place: int, value: Any) -> Recipe:
        ends = self.ends(recipe)
        ends[place] = "" if value is None else value
        return self.write(recipe, None if ends == ["", ""] else ends)


INTERVAL = Number(
    "interval",
    "Ranges cover",
    default=0.95,
    unit=PERCENT,
    low=0,
    high=1,
    inclusive=False,
    refits=False,
    tip="The chance that the truth lies within each range that is reported (the credible interval).",
)
ASSUMPTIONS = Choice(
    "assumptions",
    "Assumptions",
    {"checked": "Checked", "textbook": "Textbook"},
    tip="Checked allows for the ways in which the data depart from the plain model. Textbook takes it at its word.",
)
SAMPLER = Choice(
    "sampler",
    "Method",
    {"auto": "Automatic", "nuts": "MCMC (NUTS)", "metropolis": "MCMC (Metropolis)"},
    tip="Automatic is exact where that is possible. MCMC approximates the answer by random draws.",
)
CHAINS = Number(
    "chains", "Chains", default=4, unit=WHOLE, low=1, tip="Separate runs, whose agreement shows that sampling worked."
)
DRAWS = Number(
    "draws",
    "Draws per chain",
    default=1000,
    unit=WHOLE,
    low=1,
    refits=False,  # the chains continue instead
    tip="At least this many. More are drawn if the answer is not yet reliable.",
)
SEED = Number(
    "seed", "Seed", default=1, unit=WHOLE, low=0, high=2**53, tip="The same seed always gives the same draws."
)
SAMPLING = (SAMPLER, CHAINS, DRAWS, SEED)
