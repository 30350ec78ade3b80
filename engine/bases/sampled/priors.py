"""The priors of a guided model: the user's own, or defaults that are scaled to the data once and then stay put."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

from engine.beliefs.distribution import Distribution, number_text
from engine.contract.cards import Card, Input
from engine.contract.finding import Notice, Offer
from engine.contract.recipe import Recipe
from engine.contract.settings import as_number
from engine.errors import InputError
from engine.inputs.priors import LEVEL, SPREAD, SURE, PriorInput, Scale
from engine.inputs.scaled import OUTGROWN, is_scaled, own_priors, rescaled, with_defaults
from engine.wording.chances import quoted
from engine.wording.nouns import ROW, listed

WIDTH = 2.5  # of a default, in standard deviations of the data
_FEWEST_ROWS = 4  # to scale a default to
_RANGE = re.compile(r"\s*(\S.{0,40}?)\s+to\s+(\S.{0,40}?)\s*")
_CONTRADICTED = 0.002  # the prior's chance of a value as far out as the estimate
_ERRORS = 3  # standard errors either side of an estimate that count as near it
_CUT_OFF = 0.02  # of what a default scaled today allows, that the old one may rule out


class Slot(NamedTuple):
    """One prior that can be stated. `fixed` is its default, if that needs no data."""

    key: str
    label: str
    tip: str = ""
    scale: Scale = LEVEL
    fixed: str = ""


def positive(key: str, label: str, tip: str, fixed: str = "") -> Slot:
    return Slot(key, label, tip, SPREAD, fixed)


@dataclass(frozen=True)
class PriorListInput(Input):
    kind = "prior_list"
    slots: Sequence[Slot]

    def typed(self, recipe: Recipe, slot: Slot) -> str | None:
        """The user's own prior as a line of text."""
        stated = own_priors(recipe).get(slot.key)
        if not isinstance(stated, Mapping):
            return None if stated is None else str(stated)
        try:
            return _read(slot, stated).text(4)
        except InputError:
            return f"{stated.get('low', '')} to {stated.get('high', '')}"

    def default(self, recipe: Recipe, slot: Slot) -> str:
        stated = recipe.priors.get(slot.key)
        if not (stated and is_scaled(stated)):
            return slot.fixed
        return f"{stated['scaled']}{' at their means' * bool(stated.get('at'))}"


def priors_card(recipe: Recipe, slots: Sequence[Slot]) -> Card:
    """A prior of the user's that no longer has a place is listed too, so that it can be cleared."""
    known = {slot.key: slot for slot in slots}
    slots = [*known.values(), *(Slot(key, key) for key in own_priors(recipe) if key not in known)]

    def summary(recipe: Recipe) -> str:
        own = [slot.label for slot in slots if slot.key in own_priors(recipe)]
        if not own:
            return "Weak defaults, scaled to the data"
        return f"Your own for: {listed(own, 4)}." + " Weak defaults for the rest." * (len(own) < len(slots))

    return Card("Priors", [PriorListInput(slots)], summary)


def _read(slot: Slot, stated: Any) -> Distribution:
    return _read_text(slot, stated) if isinstance(stated, str) else _read_form(slot, stated)


@lru_cache(256)
def _read_text(slot: Slot, text: str) -> Distribution:
    ends = _RANGE.fullmatch(text)
    return _read_form(slot, {"low": ends[1], "high": ends[2], "sure": SURE} if ends else text)


def _read_form(slot: Slot, stated: Any) -> Distribution:
    return PriorInput(slot.key, slot.scale, ROW).read(Recipe("", priors={slot.key: stated}))


def wide(spread: float) -> str:
    """`WIDTH` times `spread`, rounded up to three digits."""
    place = 10.0 ** (math.floor(math.log10(WIDTH * spread)) - 2)
    return number_text(math.ceil(WIDTH * spread / place - 1e-9) * place, 3)


def normal_around(center: float, spread: float, family: str = "Normal") -> str:
    return f"{family}({number_text(center, 3, spread)}, {wide(spread)})"


class Used(NamedTuple):
    slot: Slot
    prior: Distribution
    scaled: Mapping[str, Any] | None  # as it is written into the recipe
    earlier: bool = False  # it was scaled to data other than today's
    outgrown: bool = False

    def excludes(self, estimate: float, error: float = 0.0) -> bool:
        """Whether the prior all but rules out everything near `estimate`. That is not so of 0, if it peaks there."""
        prior = self.prior
        if not prior.proper:
            return False
        low, high = estimate - _ERRORS * error, estimate + _ERRORS * error
        below = prior.cdf(high) < _CONTRADICTED and prior.density(high) < prior.density(prior.median) / 10
        return bool(below or prior.sf(low) < _CONTRADICTED)


class Priors:
    """Reads a recipe's priors one by one, and remembers which were used."""

    def __init__(self, recipe: Recipe, rows: int) -> None:
        self._stated, self._own, self._rows = recipe.priors, own_priors(recipe), rows
        self.used: dict[str, Used] = {}

    def states(self, key: str) -> bool:
        return key in self._own

    def fixed(self, slot: Slot) -> Distribution:
        self.used[slot.key] = Used(slot, _read(slot, self._own.get(slot.key, slot.fixed)), None)
        return self.used[slot.key].prior

    def scaled(self, slot: Slot, to: str, spread: float, default: Callable[[float], str]) -> Distribution:
        """`to` names the columns and the scale that the default follows. If that changes, it is scaled anew."""
        if self.states(slot.key):
            return self.fixed(slot)
        kept, fresh = self._kept(slot.key, to), None
        if self._rows >= _FEWEST_ROWS and 0 < spread < 1e150:
            fresh = {"scaled": default(spread), "to": to}
        if (scaled := kept or fresh) is None:
            raise InputError(
                f"There are too few different values to scale a default prior for {quoted(slot.label)} ({slot.key}). "
                'Enter a plausible range, such as "10 to 50", or add data.',
                field=f"priors.{slot.key}",
            )
        prior = _read(slot, str(scaled["scaled"]))
        today = _read(slot, fresh["scaled"]) if fresh else prior
        outgrown = _width(today) > OUTGROWN * _width(prior) or prior.support[0] > today.quantile(_CUT_OFF)
        self.used[slot.key] = Used(slot, prior, scaled, today != prior, outgrown)
        return prior

    def anchors(self, key: str, means: Mapping[str, float]) -> dict[str, float]:
        """Where the default `key` applies: at `means`, or where it did when it was written."""
        used = self.used[key]
        if used.scaled is None:
            return dict(means)
        if not isinstance(kept := used.scaled.get("at"), Mapping):
            self.used[key] = used._replace(scaled={**used.scaled, "at": dict(means)})
            return dict(means)
        return {name: as_number(kept.get(name, 0), f'The place of "{name}"', f"priors.{key}") for name in means}

    def _kept(self, key: str, to: str) -> Mapping[str, Any] | None:
        stated = self._stated.get(key)
        return stated if stated and is_scaled(stated) and stated.get("to") == to else None

    def refuse_unused(self, spare: Sequence[str] = ()) -> None:
        for key in self._own:
            if key not in self.used and key not in spare:
                known = listed([f'"{known}"' for known in self.used], 8)
                message = (
                    f'This model has nothing for the prior "{key}" to apply to. Remove it. Its priors are {known}.'
                )
                raise InputError(message, field=f"priors.{key}")

    @property
    def defaults(self) -> dict[str, Mapping[str, Any]]:
        return {key: used.scaled for key, used in self.used.items() if used.scaled}

    def settle(self, recipe: Recipe) -> Recipe:
        return with_defaults(recipe, self.defaults)

    @property
    def words(self) -> str:
        parts = [f"{used.prior.text(4)} on {key}" for key, used in self.used.items()]
        anchored = ", and the intercept's applies at the predictors' means" * ("intercept" in self.defaults)
        return listed(parts, 30) + f" (defaults are scaled to the data{anchored})" * bool(self.defaults)

    def notices(self, recipe: Recipe, doubted: Collection[str]) -> list[Notice]:
        own = [used.slot.label for key, used in self.used.items() if key in doubted and not used.scaled]
        notices = []
        if own:
            text = f"The data contradict the prior on {listed([*map(quoted, own)])}. Check its units, or widen it."
            notices.append(Notice(text))
        if any(used.outgrown or (used.earlier and key in doubted) for key, used in self.used.items()):
            text = "The default priors were scaled to other data, and do not suit these."
            notices.append(Notice(text, Offer("Reset the defaults", partial(rescaled, recipe))))
        return notices


def _width(prior: Distribution) -> float:
    low, high = prior.eti(0.5) if prior.proper else (0, math.inf)
    return high - low
