"""A fitted comparison with the user's question: everything that its sentences and tabs are made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.analyses.compare import direction
from engine.analyses.compare.groups import Group, Split, own_priors
from engine.analyses.compare.inputs import HIGHER_IS_BETTER, ROPE, TOLERANCE
from engine.analyses.compare.kinds import ComparedKind
from engine.beliefs.arrays import Array, lazy
from engine.beliefs.combined import lift_of
from engine.contract.claims import Claim
from engine.contract.posterior import Posterior, Quantity
from engine.contract.prior_tests import PriorTest
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.decisions.evidence import allowing_for, chance_of_luck, convincing
from engine.decisions.race import Race, race_of_draws
from engine.decisions.runners import CorrelatedRunners, IndependentRunners, Runners
from engine.decisions.verdict import Lead, Verdict, lead_in, verdict
from engine.errors import InputError
from engine.estimators.blocks import Blocks
from engine.exact.correlated import with_priors
from engine.exact.default_factor import TTest
from engine.formulas.keys import Key
from engine.inputs.arms import spoken_group
from engine.inputs.scaled import Scaled, rescaled
from engine.mcmc.snapshot import Snapshot
from engine.tables.order import LabelOrder
from engine.views.summary import Summary
from engine.wording.amounts import amount, in_points
from engine.wording.nouns import capitalised
from engine.wording.numbers import LIFT

_TOLERATED = 0.01  # of the kind's yardstick


class Comparison(NamedTuple):
    kind: ComparedKind
    split: Split
    groups: Sequence[Group]
    baseline: int

    @property
    def defaults(self) -> list[Scaled]:
        return [group.default for group in self.groups if group.default][:1]

    @property
    def blocks(self) -> Blocks | None:
        """The pairs or days within which the groups are compared, if any."""
        return self.split.blocked.blocks

    def runners(self, groups: Sequence[Group], places: Sequence[int], blocks: Blocks | None) -> Runners:
        """The beliefs about the groups at `places`. `groups` are all of them, perhaps under other priors."""
        if blocks is None:
            return IndependentRunners([groups[place].belief() for place in places])
        if not blocks.comparable:
            raise InputError("Too few blocks hold more than one group.")
        seen = self.kind.within_blocks(blocks, groups).among(places)
        priors = [self.kind.prior_on_quantity(groups[place]) for place in places]
        return CorrelatedRunners(*with_priors(seen, priors, self.kind.support), self.kind.support)


class Learned(NamedTuple):
    runners: Runners
    method: str


@dataclass(frozen=True, eq=False)
class Compared:
    recipe: Recipe
    problem: Comparison
    learned: Learned
    run: Snapshot | None

    @property
    def kind(self) -> ComparedKind:
        return self.problem.kind

    @property
    def names(self) -> Sequence[str]:
        return self.problem.split.names

    @property
    def baseline(self) -> int:
        return self.problem.baseline

    @property
    def runners(self) -> Runners:
        return self.learned.runners

    @lazy
    def _label_order(self) -> LabelOrder:
        roles = self.problem.split.roles
        return roles.order(roles.column("group"))

    @lazy
    def shown(self) -> list[int]:
        """The groups in their natural order."""
        return self._label_order.indices(self.names)

    @lazy
    def colours(self) -> list[int]:
        return self._label_order.colours(self.names)

    @property
    def others(self) -> list[int]:
        return [place for place in self.shown if place != self.baseline]

    @property
    def interval(self) -> float:
        return INTERVAL.read(self.recipe)

    @property
    def higher_is_better(self) -> bool:
        return HIGHER_IS_BETTER.read(self.recipe)

    @lazy
    def directed(self) -> bool:
        """Whether it is known which way is good."""
        return direction.is_known(self.recipe, self.kind)

    @property
    def degrees(self) -> direction.Degrees:
        return direction.degrees(self.directed)

    @lazy
    def label(self) -> str:
        return self.kind.label(self.recipe)

    def spoken(self, place: int, longest: int = 30) -> str:
        return spoken_group(self.names[place], self.recipe.noun("group", "group").one, longest)

    def key(self, quantity: str, place: int) -> Key:
        return Key(quantity, (self.names[place],))

    @lazy
    def exact(self) -> dict[Key, Quantity]:
        runners = self.runners
        beliefs = runners.beliefs
        unit = self.kind.unit
        base = self.spoken(self.baseline)
        quantities = {
            self.key(self.kind.quantity, place): Quantity(f"{capitalised(self.label)}, {name}", beliefs[place], unit)
            for place, name in enumerate(self.names)
        }
        for place in self.others:
            name = self.spoken(place)
            gap = f"Difference between {name} and {base}"
            difference = runners.difference(place, self.baseline)
            lift = runners.lift(place, self.baseline)
            quantities[self.key("difference", place)] = Quantity(gap, difference, unit)
            quantities[self.key("lift", place)] = Quantity(f"Lift of {name} over {base}", lift, LIFT)
        return quantities

    @lazy
    def posterior(self) -> Posterior:
        def joint(_: Sequence[Key], count: int, rng: np.random.Generator) -> dict[Key, Array]:
            return self.derived(self.runners.draws(count, rng))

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
                found[self.key("lift", place)] = lift_of(values[place], values[self.baseline])
        return found

    def summary(self, quantity: str, place: int) -> Summary:
        return Summary(self.quantities[self.key(quantity, place)], self.interval)

    @lazy
    def estimates(self) -> list[Summary]:
        """Of each group's own quantity, labelled with the group's name."""
        own = [self.quantities[self.key(self.kind.quantity, place)].belief for place in range(len(self.names))]
        beliefs = own if self.run else self.runners.quick
        return [
            Summary(Quantity(name, belief, self.kind.unit), self.interval)
            for name, belief in zip(self.names, beliefs, strict=True)
        ]

    @lazy
    def race(self) -> Race:
        if self.run is None:
            return self.runners.race(self.baseline, self.higher_is_better)
        draws = [self.run.draws(str(self.key(self.kind.quantity, place))).ravel() for place in range(len(self.names))]
        found = race_of_draws(np.array(draws), self.baseline, self.higher_is_better)
        endless = any(belief.mean is None for belief in self.runners.beliefs)
        return found._replace(expected_loss=found.expected_loss + (np.inf if endless else 0))

    @lazy
    def challenger(self) -> int:
        """The group other than the baseline that is safest to choose."""
        return next(place for place in self.race.order if place != self.baseline)

    @lazy
    def effect(self) -> str:
        """Which of "lift" and "difference" to lead with. A lift needs a true zero and a baseline well above it."""
        base = self.runners.quick[self.baseline]
        clear = self.kind.true_zero and base.support[0] >= 0 and base.quantile(0.001) > (base.mean or base.median) / 8
        return "lift" if clear else "difference"

    @lazy
    def yardstick(self) -> float:
        """Of all the groups together, so that neither their order nor the baseline changes it."""
        groups = self.problem.groups
        each = [self.kind.yardstick(group, belief) for group, belief in zip(groups, self.runners.quick, strict=True)]
        sizes = [self.kind.size(group) for group in groups]
        return float(np.average(each, weights=sizes if any(sizes) else None))

    @lazy
    def tolerance(self) -> float:
        stated = TOLERANCE.read(self.recipe)
        return _TOLERATED * self.yardstick if stated is None else stated

    @property
    def typical_gap(self) -> float:
        return self.kind.typical_gap * self.yardstick

    @lazy
    def lead(self) -> Lead:
        return lead_in(self.runners, self.race, self.higher_is_better, self.typical_gap)

    @property
    def beats_baseline(self) -> bool:
        """Whether the leader is really better than the baseline, whatever its other rivals."""
        leader = self.lead.leader
        if leader == self.baseline or self.race.p_beats[leader] <= (1 + self.interval) / 2:
            return False
        log_odds = self.runners.log_odds_apart(leader, self.baseline, self.typical_gap)
        return convincing(allowing_for(log_odds, len(self.others)))

    @property
    def luck(self) -> float:
        return chance_of_luck(self.lead.log_odds)

    @lazy
    def t_test(self) -> TTest | None:
        return self.kind.t_test(self.problem.split, self.baseline)

    def p_rope(self, place: int) -> float | None:
        rope = ROPE.read(self.recipe)
        return None if rope is None else self.quantities[self.key("difference", place)].belief.between(*rope)

    @lazy
    def verdict(self) -> Verdict:
        negligible = (self.p_rope(self.challenger) or 0) >= self.interval
        alike = (self.baseline, self.challenger) if negligible else ()
        return verdict(self.race, self.lead, self.tolerance, self.interval, alike)

    @property
    def unseen(self) -> bool:
        return all(group.observed.likelihood.empty for group in self.problem.groups)

    @property
    def claims(self) -> list[Claim]:
        advice, groups = self.verdict
        return [Claim("best", (self.names[groups[0]],))] if advice == "better" and not self.unseen else []

    @property
    def prior_tests(self) -> list[PriorTest]:
        stated = own_priors(rescaled(self.recipe), self.kind.priors, self.names)
        labels = [capitalised(part.kind.label(self.recipe)) for part in self.problem.groups[0].parts]
        return [
            test
            for group, keys in zip(self.problem.groups, stated, strict=True)
            for part, label in zip(group.parts, labels, strict=True)
            for test in part.kind.prior_tests(part, f"{label}, {group.name}", keys)
        ]

    @property
    def least_loss(self) -> float:
        """Below this, the figure is not worth showing."""
        least = self.yardstick * 1e-6
        return min(least, self.tolerance) or least

    @property
    def measured_in(self) -> str:
        return self.kind.observations.measured_in(self.recipe)

    def loss(self, place: int) -> str:
        loss = float(self.race.expected_loss[place])
        if not np.isfinite(loss):
            return "no limit yet"
        unit = self.kind.unit
        if loss < self.least_loss:
            return f"under {amount(in_points(unit.exact(self.least_loss, 1)), self.measured_in)}"
        return amount(in_points(unit.estimate(loss, loss)), self.measured_in)

    def values(self) -> dict[Key, float]:
        found = {Key("tolerance"): self.tolerance, Key("p_luck"): self.luck}
        if self.t_test is not None:
            found[Key("log_bf_default")] = self.t_test.log_factor()
        for place in range(len(self.names)):
            found[self.key("p_best", place)] = float(self.race.p_best[place])
            found[self.key("expected_loss", place)] = float(self.race.expected_loss[place])
        for place in self.others:
            found[self.key("p_beats_baseline", place)] = float(self.race.p_beats[place])
            if (inside := self.p_rope(place)) is not None:
                found[self.key("p_rope", place)] = inside
        return found
