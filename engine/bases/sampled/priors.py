"""The priors of a guided model: the user's own, or defaults that are scaled to the data once and then stay put."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine.bases.sampled.linked_priors import JointPriors
from engine.beliefs.belief import Belief
from engine.beliefs.distribution import Distribution, number_text
from engine.checks.conflict import Surprise
from engine.contract.cards import Card, Input, LinkPlace
from engine.contract.finding import Notice
from engine.contract.linked import follow
from engine.contract.links import Link
from engine.contract.prior_tests import PriorTest, to_default
from engine.contract.recipe import Recipe
from engine.contract.settings import as_number
from engine.errors import InputError
from engine.formulas.parser import quote_name
from engine.inputs.prior_forms import ScaledDefault
from engine.inputs.priors import LEVEL, SPREAD, PriorInput, Scale
from engine.inputs.scaled import Scaled, outgrown_notices, own_priors, rescaled, scaled_default, settle
from engine.wording.chances import quoted
from engine.wording.nouns import ROW, listed

WIDTH = 2.5  # of a default, in standard deviations of the data
_FEWEST_ROWS = 4  # to scale a default to


class Slot(NamedTuple):
    """One prior that can be stated. `fixed` is its default, if that needs no data."""

    key: str
    label: str
    tip: str = ""
    scale: Scale = LEVEL
    fixed: str = ""

    @property
    def input(self) -> PriorInput:
        return PriorInput(self.key, self.scale._replace(default=self.fixed), ROW)

    def typed(self, recipe: Recipe) -> str:
        """The user's own prior as a line of text, if there is one."""
        if self.key not in own_priors(recipe):
            return ""
        stated = self.input.stated(recipe)
        if stated.typed_in == "distribution":
            return stated.text
        try:
            return self.input.read(recipe).text(4)
        except InputError:
            return f"{stated.parts.get('low', '')} to {stated.parts.get('high', '')}"

    def default(self, recipe: Recipe) -> str:
        stated = self.input.stated(recipe)
        if not isinstance(stated, ScaledDefault):
            return self.fixed
        return f"{stated.text} at their means" if stated.at else stated.text


def positive(key: str, label: str, tip: str, fixed: str = "") -> Slot:
    return Slot(key, label, tip, SPREAD, fixed)


@dataclass(frozen=True)
class PriorListInput(Input):
    kind = "prior_list"
    slots: Sequence[Slot]

    def link_places(self, belief: Belief) -> Sequence[LinkPlace]:
        suited = (slot for slot in self.slots if slot.input.takes(belief))
        return [LinkPlace(f"The prior: {slot.label}", slot.input.with_link) for slot in suited]


def priors_card(recipe: Recipe, slots: Sequence[Slot]) -> Card:
    """A prior of the user's that no longer has a place is listed too, so that it can be cleared."""
    known = {slot.key: slot for slot in slots}
    slots = [*known.values(), *(Slot(key, key) for key in own_priors(recipe) if key not in known)]

    def summary(recipe: Recipe) -> str:
        own = [slot.label for slot in slots if slot.key in own_priors(recipe)]
        if not own:
            return "Weak defaults, scaled to the data"
        rest = " Weak defaults for the rest." if len(own) < len(slots) else ""
        return f"Your own for: {listed(own, 4)}.{rest}"

    return Card("Priors", [PriorListInput(slots)], summary)


def wide(spread: float) -> str:
    """`WIDTH` times `spread`, rounded up to three digits."""
    place = 10.0 ** (math.floor(math.log10(WIDTH * spread)) - 2)
    return number_text(math.ceil(WIDTH * spread / place - 1e-9) * place, 3)


def normal_around(center: float, spread: float, family: str = "Normal") -> str:
    return f"{family}({number_text(center, 3, spread)}, {wide(spread)})"


class Used(NamedTuple):
    slot: Slot
    prior: Distribution
    scaled: Scaled | None = None

    @property
    def earlier(self) -> bool:
        """Whether it was scaled to data other than today's."""
        return self.scaled is not None and self.scaled.moved


class Priors:
    """Reads a recipe's priors one by one, and remembers which were used."""

    def __init__(self, recipe: Recipe, rows: int) -> None:
        self._recipe = recipe
        self._own = rescaled(recipe)
        self._rows = rows
        self.used: dict[str, Used] = {}
        self.joint = JointPriors()

    def states(self, key: str) -> bool:
        return key in self._own.priors

    def fixed(self, slot: Slot) -> Distribution:
        self.used[slot.key] = Used(slot, slot.input.read(self._own))
        return self.used[slot.key].prior

    def scaled(self, slot: Slot, to: str, spread: float, default: Callable[[float], str]) -> Distribution:
        """`to` names the columns and the scale that the default follows. If that changes, it is scaled anew."""
        if self.states(slot.key):
            return self.fixed(slot)
        today = default(spread) if self._rows >= _FEWEST_ROWS and 0 < spread < 1e150 else None
        if (scaled := scaled_default(slot.input, self._recipe, to, today)) is None:
            raise InputError(
                f"There are too few different values to scale a default prior for {quoted(slot.label)} ({slot.key}). "
                'Enter a plausible range, such as "10 to 50", or add data.',
                field=f"priors.{slot.key}",
            )
        self.used[slot.key] = Used(slot, scaled.prior, scaled)
        return scaled.prior

    def line(self, key: str, name: str) -> str:
        """Gives the unknown `name` a prior that has been read. A linked one follows those from the same source."""
        prior, link = self.used[key].prior, Link.of(self._own.priors.get(key))
        text = self.joint.text(key, name, follow(self._recipe, link), prior) if link else prior.text()
        return f"{quote_name(name)} ~ {text}"

    def anchors(self, key: str, means: Mapping[str, float]) -> dict[str, float]:
        """Where the default `key` applies: at `means`, or where it did when it was written."""
        scaled = self.used[key].scaled
        if scaled is None:
            return dict(means)
        if (kept := scaled.written.at) is None:
            anchored = scaled._replace(written=replace(scaled.written, at=dict(means)))
            self.used[key] = self.used[key]._replace(scaled=anchored)
            return dict(means)
        return {name: as_number(kept.get(name, 0), f'The place of "{name}"', f"priors.{key}") for name in means}

    def refuse_unused(self, spare: Sequence[str] = ()) -> None:
        for key in self._own.priors:
            if key not in self.used and key not in spare:
                known = listed([f'"{known}"' for known in self.used], 8)
                message = (
                    f'This model has nothing for the prior "{key}" to apply to. Remove it. Its priors are {known}.'
                )
                raise InputError(message, field=f"priors.{key}")

    @property
    def defaults(self) -> list[Scaled]:
        return [used.scaled for used in self.used.values() if used.scaled]

    def settle(self, recipe: Recipe) -> Recipe:
        return settle(recipe, self.defaults)

    @property
    def words(self) -> str:
        priors = listed([f"{used.prior.text(4)} on {key}" for key, used in self.used.items()], 30)
        scaled = [each.key for each in self.defaults]
        anchored = ", and the intercept's applies at the predictors' means" if "intercept" in scaled else ""
        return f"{priors} (defaults are scaled to the data{anchored})" if scaled else priors

    def tests(self, surprises: Mapping[str, Surprise]) -> list[PriorTest]:
        """Of the user's own priors."""
        own = {key: self.used[key] for key in surprises if self.states(key)}
        return [PriorTest(used.slot.label, used.prior, surprises[key], to_default(key)) for key, used in own.items()]

    def notices(self, recipe: Recipe, surprises: Mapping[str, Surprise]) -> list[Notice]:
        """A default that the data contradict is not the user's mistake, and only needs scaling anew."""
        count = sum(surprise.tests for surprise in surprises.values())
        contradicted = [key for key, surprise in surprises.items() if surprise.contradicts(count)]
        return outgrown_notices(recipe, self.defaults, contradicted)
