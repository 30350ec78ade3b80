"""A fitted comparison with the user's question: everything that its sentences and tabs are made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.analyses.compare.groups import Group, Split, own_priors
from engine.analyses.compare.inputs import HIGHER_IS_BETTER, ROPE, TOLERANCE
from engine.analyses.compare.kinds import Kind
from engine.beliefs.arrays import Array, lazy
from engine.beliefs.belief import Belief
from engine.beliefs.combined import Difference, Lift
from engine.beliefs.scored import Scored
from engine.contract.claims import Claim
from engine.contract.posterior import Posterior, Quantity
from engine.contract.prior_tests import PriorTest
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.decisions.race import Race, race, race_of_draws
from engine.decisions.verdict import Verdict, verdict
from engine.formulas.keys import Key
from engine.inputs.scaled import Scaled, rescaled
from engine.mcmc.snapshot import Snapshot
from engine.views.summary import Summary
from engine.wording.nouns import capitalised
from engine.wording.numbers import Unit

_LIFT = Unit(percent=True, change=True)
_TOLERATED = 0.01  # of the kind's yardstick


def in_points(written: str) -> str:
    """A difference between percentages is in points, which keeps it from being read as a lift."""
    return written.replace("%", " point" if written == "1%" else " points")


class Comparison(NamedTuple):
    kind: Kind
    split: Split
    groups: Sequence[Group]
    baseline: int

    @property
    def defaults(self) -> list[Scaled]:
        return [group.default for group in self.groups if group.default][:1]


class Learned(NamedTuple):
    """Each group's exact belief, and the same as a table for quick work."""

    beliefs: Sequence[Belief]
    tables: Sequence[Scored]
    method: str


@dataclass(frozen=True, eq=False)
class Compared:
    recipe: Recipe
    problem: Comparison
    learned: Learned
    run: Snapshot | None

    @property
    def kind(self) -> Kind:
        return self.problem.kind

    @property
    def names(self) -> Sequence[str]:
        return self.problem.split.names

    @property
    def baseline(self) -> int:
        return self.problem.baseline

    @property
    def others(self) -> list[int]:
        return [place for place in range(len(self.names)) if place != self.baseline]

    @property
    def interval(self) -> float:
        return INTERVAL.read(self.recipe)

    @property
    def higher_is_better(self) -> bool:
        return HIGHER_IS_BETTER.read(self.recipe)

    @lazy
    def label(self) -> str:
        return self.kind.label(self.recipe)

    def key(self, quantity: str, place: int) -> Key:
        return Key(quantity, (self.names[place],))

    @lazy
    def exact(self) -> dict[Key, Quantity]:
        beliefs, tables, _ = self.learned
        unit = self.kind.unit
        base = self.names[self.baseline]
        quantities = {
            self.key(self.kind.quantity, place): Quantity(f"{capitalised(self.label)}, {name}", beliefs[place], unit)
            for place, name in enumerate(self.names)
        }
        for place in self.others:
            name = self.names[place]
            pair = (tables[place], tables[self.baseline])
            quantities[self.key("difference", place)] = Quantity(
                f"Difference, {name} less {base}", Difference(*pair), unit
            )
            quantities[self.key("lift", place)] = Quantity(f"Lift of {name} over {base}", Lift(*pair), _LIFT)
        return quantities

    @lazy
    def posterior(self) -> Posterior:
        def joint(_: Sequence[Key], count: int, rng: np.random.Generator) -> dict[Key, Array]:
            return self.derived([belief.draws(count, rng) for belief in self.learned.beliefs])

        return Posterior(self.exact, joint).with_draws(self.run)

    @property
    def quantities(self) -> Mapping[Key, Quantity]:
        return self.posterior.marginals

    def derived(self, values: Sequence[Array]) -> dict[Key, Array]:
        """Every quantity, from values of each group's own."""
        found = {self.key(self.kind.quantity, place): each for place, each in enumerate(values)}
        with np.errstate(all="ignore"):
            for place in self.others:
                found[self.key("difference", place)] = values[place] - values[self.baseline]
                found[self.key("lift", place)] = values[place] / values[self.baseline] - 1
        return found

    def summary(self, quantity: str, place: int) -> Summary:
        return Summary(self.quantities[self.key(quantity, place)], self.interval)

    @lazy
    def estimates(self) -> list[Summary]:
        """Of each group's own quantity, labelled with the group's name."""
        own = [self.quantities[self.key(self.kind.quantity, place)].belief for place in range(len(self.names))]
        beliefs = own if self.run else self.learned.tables
        return [
            Summary(Quantity(name, belief, self.kind.unit), self.interval)
            for name, belief in zip(self.names, beliefs, strict=True)
        ]

    @lazy
    def race(self) -> Race:
        if self.run is None:
            return race(self.learned.tables, self.baseline, self.higher_is_better)
        draws = [self.run.draws(str(self.key(self.kind.quantity, place))).ravel() for place in range(len(self.names))]
        found = race_of_draws(np.array(draws), self.baseline, self.higher_is_better)
        endless = any(belief.mean is None for belief in self.learned.beliefs)
        return found._replace(expected_loss=found.expected_loss + (np.inf if endless else 0))

    @lazy
    def challenger(self) -> int:
        """The group other than the baseline that is safest to choose."""
        return next(place for place in self.race.order if place != self.baseline)

    @lazy
    def effect(self) -> str:
        """Which of "lift" and "difference" to lead with. A lift needs a true zero and a baseline well above it."""
        base = self.learned.tables[self.baseline]
        return (
            "lift" if base.support[0] >= 0 and base.quantile(0.001) > (base.mean or base.median) / 8 else "difference"
        )

    @lazy
    def yardstick(self) -> float:
        return self.kind.yardstick(self.problem.groups[self.baseline], self.learned.tables[self.baseline])

    @lazy
    def tolerance(self) -> float:
        stated = TOLERANCE.read(self.recipe)
        return float(f"{_TOLERATED * self.yardstick:.1g}") if stated is None else stated

    def p_rope(self, place: int) -> float | None:
        rope = ROPE.read(self.recipe)
        return None if rope is None else self.quantities[self.key("difference", place)].belief.between(*rope)

    @lazy
    def verdict(self) -> Verdict:
        negligible = (self.p_rope(self.challenger) or 0) >= self.interval
        return verdict(self.race, self.tolerance, (self.baseline, self.challenger) if negligible else ())

    @property
    def unseen(self) -> bool:
        return all(group.observed.likelihood.empty for group in self.problem.groups)

    @property
    def claims(self) -> list[Claim]:
        advice, groups = self.verdict
        return [Claim("best", (self.names[groups[0]],))] if advice == "choose" and not self.unseen else []

    @property
    def prior_tests(self) -> list[PriorTest]:
        stated = own_priors(rescaled(self.recipe), self.kind.priors, self.names)
        return [
            test
            for group, keys in zip(self.problem.groups, stated, strict=True)
            for part in group.parts
            for test in part.kind.prior_tests(part, f"{capitalised(part.kind.label(self.recipe))}, {group.name}", keys)
        ]

    def loss(self, place: int) -> str:
        loss = float(self.race.expected_loss[place])
        least = self.yardstick * 1e-6
        if not np.isfinite(loss):
            return "no limit yet"
        least = min(least, self.tolerance) or least
        unit = self.kind.unit
        return f"under {in_points(unit.exact(least, 1))}" if loss < least else in_points(unit.estimate(loss, loss))

    def values(self) -> dict[Key, float]:
        found = {Key("tolerance"): self.tolerance}
        for place in range(len(self.names)):
            found[self.key("p_best", place)] = float(self.race.p_best[place])
            found[self.key("expected_loss", place)] = float(self.race.expected_loss[place])
        for place in self.others:
            found[self.key("p_beats_baseline", place)] = float(self.race.p_beats[place])
            if (inside := self.p_rope(place)) is not None:
                found[self.key("p_rope", place)] = inside
        return found
